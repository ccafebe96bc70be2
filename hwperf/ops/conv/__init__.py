"""The convolution, which runs as an implicit matmul or, if it is depthwise, as a stream."""

from hwperf.ops.common.operation import Operation
from hwperf.ops.conv.model import DEPTHWISE, FAMILIES, ConvPredictor, DepthwisePredictor
from hwperf.ops.conv.problem import Conv

OPERATION = Operation(
    problem=Conv,
    families=FAMILIES,
    predictor=ConvPredictor,
    other_predictors=dict.fromkeys(DEPTHWISE.values(), DepthwisePredictor),
    implied_name="conv",
    bench="hwperf.ops.conv.bench:ConvBench",
)
