"""Convolutions, as implicit matmuls or depthwise."""

from hwperf.ops.conv.depthwise import DepthwisePredictor
from hwperf.ops.conv.families import DEPTHWISE, FAMILIES
from hwperf.ops.conv.model import ConvPredictor
from hwperf.ops.conv.problem import Conv
from hwperf.ops.operation import Operation

OPERATION = Operation(
    problem=Conv,
    families=FAMILIES,
    predictor=ConvPredictor,
    other_predictors=dict.fromkeys(DEPTHWISE.values(), DepthwisePredictor),
    implied_name="conv",
    bench="hwperf.ops.conv.bench:ConvBench",
)
