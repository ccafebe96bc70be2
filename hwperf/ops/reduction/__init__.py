"""Reductions of a matrix's rows or columns."""

from hwperf.ops.common.operation import Operation
from hwperf.ops.reduction.model import FAMILIES, ReductionPredictor
from hwperf.ops.reduction.problem import Reduction

OPERATION = Operation(
    problem=Reduction,
    families=tuple(FAMILIES.values()),
    predictor=ReductionPredictor,
    bench="hwperf.ops.reduction.bench:ReductionBench",
)
