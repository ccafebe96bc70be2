"""Compares the model with measurements: row by row, and as a score over many rows."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hwperf.basics.groups import grouped
from hwperf.hardware.spec import Hardware
from hwperf.measure.sample import Sample
from hwperf.model.constants import Constants, Family, Lookup
from hwperf.model.power import ENERGY, settled_joules
from hwperf.model.timer import Timer
from hwperf.ops.common.estimate import CaseEstimate
from hwperf.ops.common.measurement import Measurement
from hwperf.ops.common.predictor import estimate_cases
from hwperf.ops.common.problem import Problem


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """A measured row beside its estimate and its bound. A row with watts is scored on joules."""

    row: Measurement
    constants: Constants
    predicted_time_s: float | None
    bound_time_s: float
    peak_rate: float  # the datasheet's peak, in the unit of the problem's RATE
    predicted_joules: float | None = None

    @property
    def problem(self) -> Problem:
        return self.row.problem

    @property
    def sample(self) -> Sample:
        return self.row.sample

    @property
    def work(self) -> float:
        """The FLOPs or the bytes, whichever the operation's speed is quoted in."""
        return self.problem.RATE.work(self.problem.cost())

    def rate(self, time_s: float | None) -> float | None:
        return time_s and self.work / time_s

    def per_work(self, joules: float | None) -> float | None:
        return joules and joules / self.work

    @property
    def peak_fraction(self) -> float | None:
        return self.rate(self.sample.time_s and self.sample.time_s * self.peak_rate)

    @property
    def measured(self) -> float | None:
        return self.sample.outcome

    @property
    def predicted(self) -> float | None:
        return self.predicted_joules if self.sample.watts else self.predicted_time_s

    @property
    def error(self) -> float | None:
        return self.predicted / self.measured - 1 if self.predicted and self.measured else None


def estimates_for(
    hw: Hardware, rows: Sequence[Measurement], lookup: Lookup
) -> list[CaseEstimate[Any, Any]]:
    for problem_type, dtype in {(type(row.problem), row.problem.dtype) for row in rows}:
        problem_type.dtype_on(hw, dtype)  # raises InputError if the chip lacks the dtype
    return estimate_cases(hw, [row.case for row in rows], lookup)


def _compare(row: Measurement, e: CaseEstimate[Any, Any], lookup: Lookup) -> Comparison:
    constants, joules = e.constants, None
    if row.sample.timer is Timer.SUSTAINED and e.power:
        constants = lookup(ENERGY) if row.sample.watts else constants
        joules = float(settled_joules(e.hardware, e.power))
    return Comparison(
        row=row,
        constants=constants,
        predicted_time_s=e.launched_time_s,
        bound_time_s=e.bound_time_s,
        peak_rate=e.peak_rate,
        predicted_joules=joules,
    )


def compare(hw: Hardware, rows: Sequence[Measurement], lookup: Lookup) -> list[Comparison]:
    estimates = estimates_for(hw, rows, lookup)
    return [_compare(row, e, lookup) for row, e in zip(rows, estimates, strict=True)]


@dataclass(frozen=True)
class Picks:
    """How fast the model's first tile and the best of its first five are, relative to the best."""

    shapes: int
    first: float
    best_of_five: float


@dataclass(frozen=True, kw_only=True)
class Score:
    """Errors relative to the measurements. `bias` is positive where estimates are too long."""

    group: str
    timer: str
    rows_scored: int
    mean_abs_error: float
    median_abs_error: float
    p95_abs_error: float
    bias: float
    low: float  # the 5th percentile of measured / predicted
    high: float  # the 95th percentile of measured / predicted
    datasheet_mean_abs_error: float | None


def score(rows: Sequence[Comparison], group: str = "all", timer: str = "") -> Score:
    errors = np.array([row.error for row in rows], float)
    bounds = [
        row.bound_time_s / row.measured for row in rows if row.measured and not row.sample.watts
    ]
    low, high = np.quantile(1 / (1 + errors), [0.05, 0.95]).tolist()
    return Score(
        group=group,
        timer=timer,
        rows_scored=len(rows),
        mean_abs_error=float(np.abs(errors).mean()),
        median_abs_error=float(np.median(np.abs(errors))),
        p95_abs_error=float(np.quantile(np.abs(errors), 0.95)),
        bias=float(errors.mean()),
        low=low,
        high=high,
        datasheet_mean_abs_error=float(np.abs(np.array(bounds) - 1).mean()) if bounds else None,
    )


def scorable(rows: Sequence[Comparison]) -> list[Comparison]:
    return [row for row in rows if row.error is not None]


def by_family(rows: Sequence[Comparison]) -> list[Score]:
    groups = grouped(rows, lambda row: (row.constants.family.name, row.sample.timer))
    return [score(members, family, timer) for (family, timer), members in groups.items()]


def picks(rows: Sequence[Comparison], family: Family) -> Picks | None:
    """Scores the ranking of tiles, as geometric means over the problems with more than five."""
    own = [row for row in scorable(rows) if row.constants.family is family]
    rankings = [
        [row.measured or 0 for row in sorted(tried, key=lambda row: row.predicted or 0)]
        for tried in grouped(own, lambda row: (row.problem, row.sample.timer)).values()
        if len(tried) > 5
    ]
    if not rankings:
        return None
    first, five = (
        statistics.geometric_mean(min(times) / min(times[:top]) for times in rankings)
        for top in (1, 5)
    )
    return Picks(len(rankings), first, five)
