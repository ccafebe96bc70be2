"""How far the model is from measurements."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hwperf.evaluate.predict import Comparison


@dataclass(frozen=True)
class Picks:
    """The speed of the model's choice among measured tiles, as a share of the best tile's."""

    shapes: int
    first: float
    best_of_five: float


@dataclass(frozen=True)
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
    timed = [
        row.bound_time_s / row.measured for row in rows if row.measured and not row.record.watts
    ]
    low, high = np.quantile(1 / (1 + errors), [0.05, 0.95]).tolist()
    return Score(
        group, timer, len(rows), float(np.abs(errors).mean()), float(np.median(np.abs(errors))),
        float(np.quantile(np.abs(errors), 0.95)), float(errors.mean()), low, high,
        float(np.abs(np.array(timed) - 1).mean()) if timed else None,
    )  # fmt: skip


def scorable(rows: Sequence[Comparison]) -> list[Comparison]:
    return [row for row in rows if row.error is not None]


def by_family(rows: Sequence[Comparison]) -> list[Score]:
    groups: dict[tuple[str, str], list[Comparison]] = defaultdict(list)
    for row in rows:
        groups[row.constants.family, row.record.timer].append(row)
    return [score(members, *key) for key, members in groups.items()]


def picks(rows: Sequence[Comparison], family: str) -> Picks | None:
    """Geometric means, over the shapes that were measured with more than five tiles."""
    shapes: dict[tuple[object, ...], list[tuple[float, float]]] = defaultdict(list)
    for row in rows:
        if row.constants.family == family and row.predicted and row.measured:
            r = row.record
            shapes[r.size, r.dtype, r.layout, r.timer].append((row.predicted, row.measured))
    ranked = [
        [time for _, time in sorted(s, key=lambda p: p[0])] for s in shapes.values() if len(s) > 5
    ]
    if not ranked:
        return None
    first, five = (
        float(np.exp(np.mean([np.log(min(times) / min(times[:top])) for times in ranked])))
        for top in (1, 5)
    )
    return Picks(len(ranked), first, five)
