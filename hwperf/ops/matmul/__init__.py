"""The matmul, as the vendor library or our Triton kernels run it. Start reading at model.py."""

from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Lookup
from hwperf.model.timer import Timer
from hwperf.ops.common.operation import Operation, Tutorial
from hwperf.ops.matmul.families import FAMILIES
from hwperf.ops.matmul.model import MatmulPredictor
from hwperf.ops.matmul.problem import Matmul, MatmulKernel
from hwperf.ops.matmul.tune import plain_space, rank_or_refuse


def _autotuned(hw: Hardware, problem: Matmul, timer: Timer, lookup: Lookup) -> MatmulKernel:
    """Returns the tile that the model ranks first, as a guess at the autotuner's choice."""
    space = plain_space(hw, problem.dtype, problem.layout)
    return rank_or_refuse(hw, problem, space, timer, lookup)[0].case.implementation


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


OPERATION = Operation(
    problem=Matmul,
    implementation=MatmulKernel,
    families=FAMILIES,
    predictor=MatmulPredictor,
    bench="hwperf.ops.matmul.bench:MatmulBench",
    implied_name="matmul",
    tutorial=TUTORIAL,
)
