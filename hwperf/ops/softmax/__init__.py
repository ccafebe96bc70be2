"""Softmax over each row of a matrix."""

from hwperf.ops.bench import Bench
from hwperf.ops.operation import Operation
from hwperf.ops.softmax.families import FAMILIES
from hwperf.ops.softmax.model import SoftmaxPredictor
from hwperf.ops.softmax.problem import Softmax, SoftmaxKernel
from hwperf.ops.softmax.tutorial import TUTORIAL


def _bench() -> type[Bench]:
    from hwperf.ops.softmax.bench import SoftmaxBench

    return SoftmaxBench


OPERATION = Operation(
    problem=Softmax,
    implementation=SoftmaxKernel,
    families=FAMILIES,
    predictor=SoftmaxPredictor,
    bench=_bench,
    tutorial=TUTORIAL,
)
