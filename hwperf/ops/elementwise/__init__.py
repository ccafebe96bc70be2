"""The operation `elementwise`, which stands for any elementwise kernel of torch."""

from hwperf.ops.common.operation import Operation
from hwperf.ops.elementwise.model import FAMILIES, ElementwisePredictor
from hwperf.ops.elementwise.problem import Elementwise

OPERATION = Operation(
    problem=Elementwise,
    families=FAMILIES,
    predictor=ElementwisePredictor,
    bench="hwperf.ops.elementwise.bench:ElementwiseBench",
)
