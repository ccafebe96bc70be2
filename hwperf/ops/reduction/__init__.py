"""Reductions of a matrix's rows or columns."""

from hwperf.ops.bench import Bench
from hwperf.ops.operation import Operation
from hwperf.ops.reduction.model import FAMILIES, ReductionPredictor
from hwperf.ops.reduction.problem import Reduction


def _bench() -> type[Bench]:
    from hwperf.ops.reduction.bench import ReductionBench

    return ReductionBench


OPERATION = Operation(
    problem=Reduction,
    families=tuple(FAMILIES.values()),
    predictor=ReductionPredictor,
    bench=_bench,
)
