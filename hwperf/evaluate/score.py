"""How far the model is from measurements."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hwperf.basics.groups import grouped
from hwperf.evaluate.compare import Comparison
from hwperf.model.constants import Family


@dataclass(frozen=True)
class Picks:
    """The speed of the model's choice among measured tiles, as a share of the best tile's."""

    shapes: int
    first: float
    best_of_five: float


@dataclass(frozen=True, kw_only=True)
class Score:
    """Errors are fractions of the measurement. `bias` is positive where the model is slow."""

    group: str
    timer: str
    rows_scored: int
    mean_abs_error: float
    median_abs_error: float
    p95_abs_error: float
    bias: float
    low: float
    high: float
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
    """Geometric means, over the problems that were measured with more than five configurations."""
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
