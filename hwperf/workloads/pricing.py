"""Kernels that run one after another for seconds on end, and so share one power cap."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hwperf.basics.groups import grouped
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import each_case, stacked, vector
from hwperf.model.constants import Lookup
from hwperf.model.limiter import Limiter, largest
from hwperf.model.power import Activity, Power, settled_joules, throttle
from hwperf.ops.estimate import CaseEstimate
from hwperf.ops.estimating import estimate_cases
from hwperf.ops.matmul.families import LIBRARY
from hwperf.ops.problem import Case

_SUMMED = ("matrix_flops", "vector_flops", "shared_bytes", "l2_bytes", "dram_bytes", "clocked_s")


@dataclass(frozen=True)
class Line:
    """One case, as often as it runs. `capped_s` is its part of what the power cap adds."""

    estimate: CaseEstimate[Any, Any]
    capped_s: float

    @property
    def case(self) -> Case[Any, Any]:
        return self.estimate.case

    @property
    def time_s(self) -> float:
        return self.case.count * (self.estimate.time_s or 0) + self.capped_s

    @property
    def bound_time_s(self) -> float:
        return self.case.count * self.estimate.bound_time_s

    @property
    def flops(self) -> float:
        return float(self.case.count * self.case.problem.cost().flops)


def time_of(lines: Iterable[Line]) -> float:
    return sum(line.time_s for line in lines)


def limiter_of(lines: Sequence[Line]) -> Limiter:
    """The one that sets the pace for most of their time."""
    by_limiter = grouped(lines, lambda line: line.estimate.limiter)
    return largest({limiter: time_of(own) for limiter, own in by_limiter.items()})


@dataclass(frozen=True)
class Priced:
    lines: Sequence[Line]
    joules: float  # of one chip
    waiting_s: float = 0  # for the host, besides the kernels

    @cached_property
    def time_s(self) -> float:
        return time_of(self.lines) + self.waiting_s

    @property
    def bound_time_s(self) -> float:
        return sum(line.bound_time_s for line in self.lines)

    @property
    def capped_s(self) -> float:
        return sum(line.capped_s for line in self.lines)

    @property
    def band_s(self) -> tuple[float, float]:
        """The sum of the lines' ranges. One that has none counts as it stands."""
        bands = [
            line.estimate.constants.interval(line.time_s, line.case.timer) for line in self.lines
        ]
        low, high = (
            sum(band[end] or line.time_s for band, line in zip(bands, self.lines, strict=True))
            for end in (0, 1)
        )
        return low + self.waiting_s, high + self.waiting_s


def _powers(e: CaseEstimate[Any, Any]) -> list[Power[float]]:
    return [kernel.power for kernel in (e.kernels or [e]) if kernel.power]


def price(
    hw: Hardware,
    cases: Sequence[Case[Any, Any]],
    lookup: Lookup,
    wall_s: float = 0,
    waiting_s: float = 0,
) -> Priced:
    """The cap reacts slowly, so it sees the mean power of all the kernels.

    The chip idles for `waiting_s`, or for what they leave of `wall_s`. What the cap adds is shared
    out by the energy that each spends on the chip.
    """
    estimates = estimate_cases(hw, cases, lookup)
    powers = [(e.case.count, power) for e in estimates for power in _powers(e)]
    apart_s = sum(e.case.count * e.time_s for e in estimates)
    idle_s = max(waiting_s, wall_s - apart_s)
    done = {
        name: sum(count * getattr(power.activity, name) for count, power in powers)
        for name in _SUMMED
    }
    done["clocked_s"] += idle_s
    free_s = apart_s + idle_s - sum(count * power.lost_s for count, power in powers)
    together = stacked([Activity(**done, free_s=free_s, sustained=1)])
    (whole,) = each_case(throttle(hw, lookup(LIBRARY).values, together), 1)
    energies = vector(e.case.count * sum(power.chip_j for power in _powers(e)) for e in estimates)
    added_s = (
        max(0, whole.settled_s - idle_s - apart_s) * energies / np.maximum(energies.sum(), 1e-30)
    )
    lines = [Line(e, capped_s) for e, capped_s in zip(estimates, added_s.tolist(), strict=True)]
    return Priced(lines, float(settled_joules(hw, whole)), waiting_s)
