"""Triton's fused softmax tutorial."""

from hwperf.basics.messages import N_
from hwperf.ops.printout import Tutorial
from hwperf.ops.problem import TRITON
from hwperf.ops.rows.model import default_block
from hwperf.ops.rows.problem import RowKernel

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
