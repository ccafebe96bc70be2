"""The time of kernels that run back to back for seconds, and so share one power cap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import each_case, stacked, vector
from hwperf.model.constants import Lookup
from hwperf.model.power import Activity, Power, settled_joules, throttle
from hwperf.ops.common.estimate import CaseEstimate, Term, Total, time_of
from hwperf.ops.common.predictor import estimate_cases
from hwperf.ops.common.problem import Case
from hwperf.ops.matmul.families import LIBRARY

_ADDITIVE = ("matrix_flops", "vector_flops", "shared_bytes", "l2_bytes", "dram_bytes", "clocked_s")


@dataclass(frozen=True, kw_only=True)
class SustainedTotal(Total):
    """A total whose kernels share one power cap, and may have to wait for the host."""

    joules: float  # the energy that one chip uses
    waiting_s: float = 0  # the time for which the chip waits for the host

    @cached_property
    def time_s(self) -> float:
        return time_of(self.terms) + self.waiting_s

    @property
    def capped_s(self) -> float:
        return sum(term.capped_s for term in self.terms)

    @property
    def band_s(self) -> tuple[float, float]:
        low, high = (end + self.waiting_s if end else self.time_s for end in super().band_s)
        return low, high


def _powers(e: CaseEstimate[Any, Any]) -> list[Power[float]]:
    return [kernel.power for kernel in (e.kernels or [e]) if kernel.power]


def estimate_sustained(
    hw: Hardware,
    cases: Sequence[Case[Any, Any]],
    lookup: Lookup,
    wall_s: float = 0,
    waiting_s: float = 0,
) -> SustainedTotal:
    return sustain(hw, estimate_cases(hw, cases, lookup), lookup, wall_s, waiting_s)


def sustain(
    hw: Hardware,
    estimates: Sequence[CaseEstimate[Any, Any]],
    lookup: Lookup,
    wall_s: float = 0,
    waiting_s: float = 0,
) -> SustainedTotal:
    """Estimates a long run of kernels, including the time that their shared power cap adds.

    The cap reacts slowly, so it sees the mean power of the run. The kernels' FLOPs, bytes and times
    are therefore added up and throttled as one kernel (see `hwperf.model.power.throttle`).

        added time = max(0, throttled time of the run - idle time - sum of the kernels' estimates)
        a kernel's part of it = added time * the kernel's on-chip energy / all on-chip energy

    The chip idles for `waiting_s`, or for the part of `wall_s` that the kernels leave if that is
    longer. This is hwperf's own model. It overestimates a run too short for the cap to settle.
    """
    powers = [(e.case.count, power) for e in estimates for power in _powers(e)]
    kernels_s = sum(e.case.count * (e.time_s or 0) for e in estimates)
    idle_s = max(waiting_s, wall_s - kernels_s)
    activity = {
        name: sum(count * getattr(power.activity, name) for count, power in powers)
        for name in _ADDITIVE
    }
    activity["clocked_s"] += idle_s
    uncapped_s = kernels_s + idle_s - sum(count * power.lost_s for count, power in powers)
    as_one_kernel = stacked([Activity(**activity, uncapped_s=uncapped_s, sustained=1)])
    (run_power,) = each_case(throttle(hw, lookup(LIBRARY).values, as_one_kernel), 1)
    chip_j = vector(e.case.count * sum(power.chip_j for power in _powers(e)) for e in estimates)
    added_s = (
        max(0, run_power.settled_s - idle_s - kernels_s) * chip_j / np.maximum(chip_j.sum(), 1e-30)
    )
    terms = tuple(map(Term, estimates, (e.case.count for e in estimates), added_s.tolist()))
    joules = float(settled_joules(hw, run_power))
    return SustainedTotal(hardware=hw, summed=terms, joules=joules, waiting_s=waiting_s)
