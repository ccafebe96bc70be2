"""Elementwise operations on two vectors: `add` and `gate`."""

from hwperf.ops.elementwise.model import ELEMENTWISE, ElementwisePredictor
from hwperf.ops.elementwise.problem import Elementwise, ElementwiseKernel
from hwperf.ops.elementwise.tutorial import TUTORIAL
from hwperf.ops.operation import Operation

OPERATION = Operation(
    problem=Elementwise,
    implementation=ElementwiseKernel,
    families=(ELEMENTWISE,),
    predictor=ElementwisePredictor,
    bench="hwperf.ops.elementwise.bench:ElementwiseBench",
    implied_name="add",
    tutorial=TUTORIAL,
    steady_from=1 << 24,
)
