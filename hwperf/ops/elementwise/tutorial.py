"""Triton's vector-add tutorial."""

from hwperf.basics.messages import N_
from hwperf.ops.elementwise.problem import ElementwiseKernel
from hwperf.ops.printout import Tutorial
from hwperf.ops.problem import TRITON

TUTORIAL = Tutorial(
    columns={"size": "n"},
    dtype="fp32",
    kernel=lambda hw, problem, timer, lookup: ElementwiseKernel(provider=TRITON, block=1024),
    reading=N_(
        "Read as the table of Triton's vector-add tutorial, taking the dtype to be {dtype} and the "
        "block 1,024. A time is 3 × size × an element's bytes over the GB/s."
    ),
)
