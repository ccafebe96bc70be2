"""Softmax, RMSNorm and LayerNorm, over each row of a matrix."""

from hwperf.ops.bench import Bench
from hwperf.ops.operation import Operation
from hwperf.ops.rows.families import FAMILIES
from hwperf.ops.rows.model import RowPredictor
from hwperf.ops.rows.problem import RowKernel, Rows
from hwperf.ops.rows.tutorial import TUTORIAL


def _bench() -> type[Bench]:
    from hwperf.ops.rows.bench import RowBench

    return RowBench


OPERATION = Operation(
    problem=Rows,
    implementation=RowKernel,
    families=FAMILIES,
    predictor=RowPredictor,
    bench=_bench,
    tutorial=TUTORIAL,
)
