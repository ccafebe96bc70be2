"""A depthwise convolution adds up no channels, so it has no matmul: threads loop over the taps."""

from hwperf.basics.arithmetic import ceil_div
from hwperf.hardware.schema import Hardware
from hwperf.ops.conv.families import DEPTHWISE
from hwperf.ops.conv.problem import Conv, ConvCase, ImageLayout
from hwperf.ops.paced import BlockPlan, PacedPredictor, launched
from hwperf.ops.problem import Implementation

_THREADS = 256
_RESULTS_EACH = 4
# What finding a result's place costs, in taps: torch's own kernel divides its way there.
_INDEXING = {ImageLayout.NCHW: 12, ImageLayout.NHWC: 0}


class DepthwisePredictor(PacedPredictor[Conv, Implementation]):
    @staticmethod
    def plan_for(hw: Hardware, case: ConvCase) -> BlockPlan:
        p = case.problem
        results = p.pixels * p.out_channels
        return BlockPlan(
            family=DEPTHWISE[p.layout],
            blocks=launched(hw, ceil_div(results, _THREADS * _RESULTS_EACH)),
            threads=_THREADS,
            steps=_RESULTS_EACH * p.taps,
            elements=results * (p.taps + _INDEXING[p.layout]),
            read_bytes=p.read_image_bytes,
        )
