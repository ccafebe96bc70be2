"""The same attention, fused and naive."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from hwperf.ops.attention.model import FusedEstimate
from hwperf.ops.attention.naive import NaiveEstimate
from hwperf.ops.attention.problem import NAIVE, AttentionKernel
from hwperf.ops.estimating import estimate_cases

AttentionEstimate = FusedEstimate | NaiveEstimate


class Rivals(NamedTuple):
    """One of the two is the one that was `asked` for."""

    asked: AttentionEstimate
    fused: FusedEstimate
    naive: NaiveEstimate


def rivals_of(estimates: Sequence[AttentionEstimate]) -> list[Rivals]:
    """A naive one is set beside the chip's usual back end."""
    hw, lookup = estimates[0].hardware, estimates[0].constants.others
    assert lookup is not None
    cases = [
        replace(e.case, implementation=NAIVE if isinstance(e, FusedEstimate) else AttentionKernel())
        for e in estimates
    ]
    return [
        Rivals(e, e, other) if isinstance(e, FusedEstimate) else Rivals(e, other, e)
        for e, other in zip(estimates, estimate_cases(hw, cases, lookup), strict=True)
    ]
