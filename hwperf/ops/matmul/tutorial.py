"""Triton's matmul tutorial."""

from hwperf.basics.messages import N_
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Lookup
from hwperf.model.timer import Timer
from hwperf.ops.matmul import tune
from hwperf.ops.matmul.problem import Matmul, MatmulKernel
from hwperf.ops.printout import Tutorial


def _autotuned(hw: Hardware, problem: Matmul, timer: Timer, lookup: Lookup) -> MatmulKernel:
    space = tune.plain_space(hw, problem.dtype, problem.layout)
    return tune.rank_or_refuse(hw, problem, space, timer, lookup)[0].case.implementation


TUTORIAL = Tutorial(
    columns={"m": "m", "n": "n", "k": "k"},
    dtype="fp16",
    layouts={"fp8": "nt"},
    kernel=_autotuned,
    reading=N_(
        "Read as the table of Triton's matmul tutorial, taking the dtype to be {dtype} and the "
        "autotuner's tile to be the model's first pick. A time is 2MNK over the TFLOP/s."
    ),
)
