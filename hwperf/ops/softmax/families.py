"""The constants of Triton's softmax, and of the three kernels that torch chooses among."""

from hwperf.basics.messages import N_
from hwperf.model.constants import KERNEL_CONSTANTS, Constant, Family

_ROW_CONSTANTS = {
    "row_cycles": Constant(1500, 10, 1e5),  # one load and the two reductions of a row
    "element_cycles": Constant(20, 0.1, 2e3),  # a thread's wait for each element that it holds
    "widen_cycles": Constant(10, 0.1, 2e3),  # the same again, for one that is widened to fp32
    "elements_per_clock": Constant(8, 0.25, 256),  # rate at which one core gets through them
}
# The row's constants take the place of these two.
_DERIVED = ("block_cycles", "block_bytes_per_clock")
_CONSTANTS = {
    name: constant for name, constant in KERNEL_CONSTANTS.items() if name not in _DERIVED
} | _ROW_CONSTANTS

FUSED = Family(
    name="softmax", title=N_("Triton softmax"), constants=_CONSTANTS, fitted=tuple(_CONSTANTS)
)


def _torch_family(name: str, title: str, *also_fitted: str) -> Family:
    fitted = (*_ROW_CONSTANTS, "dram_efficiency", "pipe_overlap", *also_fitted)
    return Family(name=name, title=title, constants=_CONSTANTS, fitted=fitted, parent=FUSED)


SHORT_ROWS = _torch_family("softmax-short", N_("short-row softmax"))
MEDIUM_ROWS = _torch_family("softmax-medium", N_("medium-row softmax"))
LONG_ROWS = _torch_family("softmax-long", N_("long-row softmax"), "l2_usable_share")
FAMILIES = (FUSED, SHORT_ROWS, MEDIUM_ROWS, LONG_ROWS)
