"""Convolutions, as implicit matmuls or depthwise."""

from hwperf.ops.bench import Bench
from hwperf.ops.conv.depthwise import DepthwisePredictor
from hwperf.ops.conv.families import DEPTHWISE, FAMILIES
from hwperf.ops.conv.model import ConvPredictor
from hwperf.ops.conv.problem import Conv
from hwperf.ops.operation import Operation


def _bench() -> type[Bench]:
    from hwperf.ops.conv.bench import ConvBench

    return ConvBench


OPERATION = Operation(
    problem=Conv,
    families=FAMILIES,
    predictor=ConvPredictor,
    other_predictors=dict.fromkeys(DEPTHWISE.values(), DepthwisePredictor),
    implied_name="conv",
    bench=_bench,
)
