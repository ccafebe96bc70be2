"""Matrix products: the vendor library's, and our Triton kernels'."""

from hwperf.ops.matmul.families import FAMILIES
from hwperf.ops.matmul.model import MatmulPredictor
from hwperf.ops.matmul.problem import Matmul, MatmulKernel
from hwperf.ops.matmul.tutorial import TUTORIAL
from hwperf.ops.operation import Operation

OPERATION = Operation(
    problem=Matmul,
    implementation=MatmulKernel,
    families=FAMILIES,
    predictor=MatmulPredictor,
    bench="hwperf.ops.matmul.bench:MatmulBench",
    implied_name="matmul",
    tutorial=TUTORIAL,
)
