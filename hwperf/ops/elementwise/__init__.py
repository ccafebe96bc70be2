"""Elementwise operations on two vectors: `add` and `gate`."""

from hwperf.ops.bench import Bench
from hwperf.ops.elementwise.model import ELEMENTWISE, ElementwisePredictor
from hwperf.ops.elementwise.plot import panels
from hwperf.ops.elementwise.problem import Elementwise, ElementwiseKernel
from hwperf.ops.elementwise.tutorial import TUTORIAL
from hwperf.ops.operation import Operation


def _bench() -> type[Bench]:
    from hwperf.ops.elementwise.bench import ElementwiseBench

    return ElementwiseBench


OPERATION = Operation(
    problem=Elementwise,
    implementation=ElementwiseKernel,
    families=(ELEMENTWISE,),
    predictor=ElementwisePredictor,
    bench=_bench,
    implied_name="add",
    tutorial=TUTORIAL,
    panels=panels,
    steady_from=1 << 24,
)
