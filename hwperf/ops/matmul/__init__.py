"""Matrix products: the vendor library's, and our Triton kernels'."""

from hwperf.ops.bench import Bench
from hwperf.ops.matmul.families import FAMILIES
from hwperf.ops.matmul.model import MatmulPredictor
from hwperf.ops.matmul.plot import panels
from hwperf.ops.matmul.problem import Matmul, MatmulKernel
from hwperf.ops.matmul.tune_view import chosen_table
from hwperf.ops.matmul.tutorial import TUTORIAL
from hwperf.ops.operation import Operation


def _bench() -> type[Bench]:
    from hwperf.ops.matmul.bench import MatmulBench

    return MatmulBench


OPERATION = Operation(
    problem=Matmul,
    implementation=MatmulKernel,
    families=FAMILIES,
    predictor=MatmulPredictor,
    bench=_bench,
    implied_name="matmul",
    tutorial=TUTORIAL,
    panels=panels,
    chosen_table=chosen_table,
)
