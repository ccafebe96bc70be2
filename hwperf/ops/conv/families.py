"""The constants of the library's convolutions, and of torch's depthwise ones."""

from hwperf.basics.messages import N_
from hwperf.model.constants import Constant, Family
from hwperf.model.waves import WAVE_CONSTANTS
from hwperf.ops.conv.problem import ImageLayout
from hwperf.ops.elementwise.model import ELEMENTWISE
from hwperf.ops.matmul.families import LIBRARY
from hwperf.ops.paced import PACE_CONSTANTS, PACED_CONSTANTS

_TRANSPOSING = {
    "transpose_launch_s": Constant(2e-6, 1e-8, 1e-4),  # each of the three kernels
    "transpose_cycles": Constant(400, 1, 1e5),  # that a core takes for 32 x 32 elements
}
_CONSTANTS = WAVE_CONSTANTS | _TRANSPOSING
_OF_THE_PRODUCT = (
    "launch_cold_s", "launch_graph_s", "matrix_efficiency", "l2_efficiency", "load_latency_cycles",
    "step_cycles", "block_cycles", "store_bytes_per_clock", "split_cycles", "pipe_overlap",
    "epilogue_overlap",
)  # fmt: skip
IMPLICIT = Family(
    name="conv",
    title=N_("convolution"),
    constants=_CONSTANTS,
    fitted=(*_OF_THE_PRODUCT, *_TRANSPOSING),
    parent=LIBRARY,
)
ONE_BY_ONE = Family(
    name="conv-1x1",
    title=N_("1x1 convolution"),
    constants=_CONSTANTS,
    fitted=("launch_cold_s", "launch_graph_s", "block_cycles"),
    parent=LIBRARY,
)


def _depthwise(name: str, title: str) -> Family:
    fitted = (*PACE_CONSTANTS, "launch_cold_s", "launch_graph_s", "pipe_overlap")
    return Family(
        name=name, title=title, constants=PACED_CONSTANTS, fitted=fitted, parent=ELEMENTWISE
    )


DEPTHWISE = {
    ImageLayout.NCHW: _depthwise("depthwise-nchw", N_("NCHW depthwise")),
    ImageLayout.NHWC: _depthwise("depthwise-nhwc", N_("NHWC depthwise")),
}
FAMILIES = (IMPLICIT, ONE_BY_ONE, *DEPTHWISE.values())
