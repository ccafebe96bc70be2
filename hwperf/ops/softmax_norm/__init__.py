"""Softmax, RMSNorm and LayerNorm, over each row of a matrix."""

from hwperf.basics.messages import N_
from hwperf.ops.common.operation import Operation, Tutorial
from hwperf.ops.common.problem import TRITON
from hwperf.ops.softmax_norm.model import FAMILIES, RowPredictor, default_block
from hwperf.ops.softmax_norm.problem import RowKernel, Rowwise

TUTORIAL = Tutorial(
    columns={"n": "cols"},
    fixed_sizes={"rows": 4096},
    title_word="softmax",
    dtype="fp32",
    kernel=lambda hw, problem, timer, lookup: RowKernel(
        provider=TRITON, block=default_block(hw, problem)
    ),
    reading=N_(
        "Read as the table of Triton's softmax tutorial, taking the dtype to be {dtype} and the "
        "rows 4,096. A time is 2 × rows × N × an element's bytes over the GB/s."
    ),
)


OPERATION = Operation(
    problem=Rowwise,
    implementation=RowKernel,
    families=FAMILIES,
    predictor=RowPredictor,
    bench="hwperf.ops.softmax_norm.bench:RowBench",
    tutorial=TUTORIAL,
)
