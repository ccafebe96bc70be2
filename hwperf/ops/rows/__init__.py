"""Softmax, RMSNorm and LayerNorm, over each row of a matrix."""

from hwperf.ops.operation import Operation
from hwperf.ops.rows.families import FAMILIES
from hwperf.ops.rows.model import RowPredictor
from hwperf.ops.rows.problem import RowKernel, Rows
from hwperf.ops.rows.tutorial import TUTORIAL

OPERATION = Operation(
    problem=Rows,
    implementation=RowKernel,
    families=FAMILIES,
    predictor=RowPredictor,
    bench="hwperf.ops.rows.bench:RowBench",
    tutorial=TUTORIAL,
)
