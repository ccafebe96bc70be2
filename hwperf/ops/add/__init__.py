"""Elementwise operations on two vectors: `add` and `gate`."""

from hwperf.basics.messages import N_
from hwperf.ops.add.model import ADD, AddPredictor
from hwperf.ops.add.problem import AddKernel, VectorAdd
from hwperf.ops.common.operation import Operation, Tutorial
from hwperf.ops.common.problem import TRITON

TUTORIAL = Tutorial(
    columns={"size": "n"},
    dtype="fp32",
    kernel=lambda hw, problem, timer, lookup: AddKernel(provider=TRITON, block=1024),
    reading=N_(
        "Read as the table of Triton's vector-add tutorial, taking the dtype to be {dtype} and the "
        "block 1,024. A time is 3 × size × an element's bytes over the GB/s."
    ),
)


OPERATION = Operation(
    problem=VectorAdd,
    implementation=AddKernel,
    families=(ADD,),
    predictor=AddPredictor,
    bench="hwperf.ops.add.bench:AddBench",
    implied_name="add",
    tutorial=TUTORIAL,
    compared_from=1 << 24,
)
