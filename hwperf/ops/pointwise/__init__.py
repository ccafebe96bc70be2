"""Any elementwise work: the operation `elementwise`."""

from hwperf.ops.bench import Bench
from hwperf.ops.operation import Operation
from hwperf.ops.pointwise.model import FAMILIES, PointwisePredictor
from hwperf.ops.pointwise.problem import Pointwise


def _bench() -> type[Bench]:
    from hwperf.ops.pointwise.bench import PointwiseBench

    return PointwiseBench


OPERATION = Operation(
    problem=Pointwise,
    families=FAMILIES,
    predictor=PointwisePredictor,
    bench=_bench,
)
