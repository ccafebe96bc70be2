"""The constants of our Triton row kernels, and of those that torch chooses among."""

from hwperf.basics.messages import N_
from hwperf.model.constants import Family
from hwperf.ops.elementwise.model import ELEMENTWISE
from hwperf.ops.paced import PACE_CONSTANTS, PACED_CONSTANTS

FUSED = Family(
    name="softmax",
    title=N_("Triton softmax"),
    constants=PACED_CONSTANTS,
    fitted=tuple(PACED_CONSTANTS),
    stand_in=ELEMENTWISE,
)


def _variant(name: str, title: str, *also_fitted: str) -> Family:
    fitted = (*PACE_CONSTANTS, "dram_efficiency", "pipe_overlap", *also_fitted)
    return Family(name=name, title=title, constants=PACED_CONSTANTS, fitted=fitted, parent=FUSED)


SHORT_ROWS = _variant("softmax-short", N_("short-row softmax"))
MEDIUM_ROWS = _variant("softmax-medium", N_("medium-row softmax"))
LONG_ROWS = _variant("softmax-long", N_("long-row softmax"), "l2_usable_share")
FUSED_NORM = _variant("norm-triton", N_("Triton norm"))
_OF_NORMS = ("l2_usable_share", "launch_cold_s", "launch_graph_s", "dirty_share")
TORCH_NORMS = {
    "rmsnorm": _variant("rmsnorm", N_("RMSNorm"), *_OF_NORMS),
    "layernorm": _variant("layernorm", N_("LayerNorm"), *_OF_NORMS),
}
FAMILIES = (FUSED, SHORT_ROWS, MEDIUM_ROWS, LONG_ROWS, FUSED_NORM, *TORCH_NORMS.values())
