"""Any elementwise work: the operation `elementwise`."""

from hwperf.ops.operation import Operation
from hwperf.ops.pointwise.model import FAMILIES, PointwisePredictor
from hwperf.ops.pointwise.problem import Pointwise

OPERATION = Operation(
    problem=Pointwise,
    families=FAMILIES,
    predictor=PointwisePredictor,
    bench="hwperf.ops.pointwise.bench:PointwiseBench",
)
