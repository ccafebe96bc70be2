"""Fitting the constants to measurements, and cross-validating the fit."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hwperf.basics.errors import InputError, missing_extra
from hwperf.evaluate.calibration import (
    Calibration,
    Fitted,
    HeldOut,
    constants_for,
    kind_of,
    lookup_for,
    start_values,
)
from hwperf.evaluate.predict import (
    Comparison,
    collective_of,
    compare,
    estimates_for,
    family_of_record,
    measured_of,
)
from hwperf.evaluate.records import Record
from hwperf.evaluate.score import by_family, scorable
from hwperf.hardware.schema import Hardware
from hwperf.model import comm, elementwise, kernel_energy
from hwperf.model.arrays import Array, vector
from hwperf.model.candidates import kernels_for
from hwperf.model.constants import CONSTANTS, FAMILIES, Constants, Lookup, Values
from hwperf.model.matmul import fastest
from hwperf.model.waves import time_kernels

FOLDS = 4
_MOST_ROWS = 4000  # of one family and timer; more would only slow the fit down
_NOISE = 0.025  # errors above this count in proportion, not squared: the fit minimises mean error
_FEW_ROWS = 30  # too few to tell an outlier from a regime, so squares are minimised instead
_PULL = 0.03  # weight that holds a constant at its start when the rows say little about it
_STEP = 1e-4

Predictor = Callable[[Values], Array]
# Picks each row's best kernel under some values, and returns a predictor that keeps that choice.
Model = Callable[[Values], Predictor]


def _model(hw: Hardware, family: str, rows: Sequence[Record], lookup: Lookup) -> Model:
    if family == "elementwise":
        streams = elementwise.streams_of(hw, [row.stream() for row in rows])
        return lambda _: lambda c: elementwise.time_streams(hw, c, streams)["time_s"]
    if family == "collective":
        cases = [collective_of(hw, row) for row in rows]
        return lambda _: lambda c: vector(comm.routes(hw, c, case)[0].time_s for case in cases)
    if family == "energy":
        done = [kernel_energy.activity_of(e) for e in estimates_for(hw, rows, lookup)]  # type: ignore[arg-type]
        return lambda _: (
            lambda c: vector(sum(kernel_energy.price(hw, c, a)[0].values()) for a in done if a)
        )
    candidates = kernels_for(hw, [row.matmul() for row in rows], family)

    def choose(values: Values) -> Predictor:
        best = fastest(hw, values, candidates)
        return lambda c: time_kernels(hw, c, best).time_s[:, 0]

    return choose


def _solve(model: Model, measured: Array, start: Values, names: Sequence[str]) -> dict[str, float]:
    """Least squares on the constants' logarithms. Those that no row depends on are left out."""
    try:
        from scipy.optimize import least_squares
    except ImportError:
        raise missing_extra("fit", "scipy") from None
    bounds = np.log([(CONSTANTS[name].low, CONSTANTS[name].high) for name in names]).T
    first = np.clip(np.log([start[name] for name in names]), bounds[0] + 1e-3, bounds[1] - 1e-3)
    units = np.eye(len(names))
    chosen: list[Predictor] = []

    def values(x: Array) -> Values:
        return {**start, **dict(zip(names, np.exp(x).tolist(), strict=True))}

    def residuals(x: Array) -> Array:
        chosen[:] = [model(values(x))]
        return np.concatenate([chosen[0](values(x)) / measured - 1, _PULL * (x - first)])

    def slopes(x: Array) -> Array:
        base = chosen[0](values(x))
        moved = np.array([chosen[0](values(x + _STEP * unit)) - base for unit in units])
        return np.vstack([(moved / measured / _STEP).T, _PULL * units])

    loss = "soft_l1" if len(measured) > _FEW_ROWS else "linear"
    result = least_squares(
        residuals, first, slopes, bounds, loss=loss, f_scale=_NOISE, ftol=1e-4, max_nfev=60
    )
    residuals(result.x)
    matters = np.abs(slopes(result.x)[: len(measured)]).max(axis=0) > 1e-9
    found = values(result.x)
    return {n: float(f"{found[n]:.4g}") for n, used in zip(names, matters, strict=True) if used}


def _sample(rows: Sequence[Record]) -> list[Record]:
    by_timer: dict[str, list[Record]] = defaultdict(list)
    for row in rows:
        by_timer[row.timer].append(row)
    draw = random.Random(0).sample
    return [r for group in by_timer.values() for r in draw(group, min(len(group), _MOST_ROWS))]


def _folds(rows: Sequence[Record]) -> list[int]:
    """All the rows of one shape share a fold, so that held-out shapes are truly unseen."""

    def key(row: Record) -> str:
        return f"{row.size} {row.dtype} {row.tile}" if row.watts else row.size

    shapes = sorted({key(row) for row in rows})
    random.Random(0).shuffle(shapes)
    fold = {shape: index % FOLDS for index, shape in enumerate(shapes)}
    return [fold[key(row)] for row in rows]


def _fit_family(
    hw: Hardware, family: str, rows: Sequence[Record], so_far: Calibration
) -> tuple[dict[str, float], list[Comparison]]:
    """Constants from all the rows, and each row's error under a fit that left its shape out."""
    parent, names = FAMILIES[family].parent, FAMILIES[family].fitted
    start = constants_for(hw, parent, so_far).values if parent else start_values(family)
    lookup = lookup_for(hw, so_far)

    def solve(train: Sequence[Record]) -> dict[str, float]:
        train = _sample(train)
        measured = vector(measured_of(row) or 0 for row in train)
        return _solve(_model(hw, family, train, lookup), measured, start, names)

    folds, held_out = _folds(rows), []
    for fold in sorted(set(folds)) if len(set(folds)) > 1 else ():
        fitted = solve([row for row, f in zip(rows, folds, strict=True) if f != fold])
        trial = Constants(family, {**start, **fitted}, "cross-validation")
        unseen = [row for row, f in zip(rows, folds, strict=True) if f == fold]
        held_out += compare(hw, unseen, lambda f, t=trial: t if f == family else lookup(f))  # type: ignore[misc]
    return solve(rows), held_out


def _checks(hw: Hardware, rows: Sequence[Comparison]) -> dict[str, list[HeldOut]]:
    checks = defaultdict(list)
    for s in by_family(rows):
        figures = (round(figure, 4) for figure in (s.mean_abs_error, s.low, s.high))
        error, low, high = figures
        checks[s.group].append(
            HeldOut(
                hardware=hw.name,
                timer=s.timer,
                rows=s.rows_scored,
                mean_abs_error=error,
                low=max(low, 1e-4),
                high=max(high, 1e-4),
            )
        )
    return checks


@dataclass(frozen=True)
class Fit:
    calibration: Calibration
    held_out: list[Comparison]


def calibrate(hw: Hardware, records: Sequence[Record], data: Sequence[str]) -> Fit:
    """Fit every family that has rows. `data` names where they came from."""
    by_name: dict[str, list[Record]] = defaultdict(list)
    for row in scorable(compare(hw, records, lookup_for(hw))):
        if row.record.timer != kernel_energy.TIMER or row.record.watts:
            by_name[family_of_record(hw, row.record)].append(row.record)
    calibration = Calibration(
        hardware=hw.name,
        architecture=hw.architecture,
        kind=kind_of(hw),
        families={},
        data=tuple(data),
    )
    held_out = []
    for family in (name for name in FAMILIES if name in by_name):
        constants, unseen = _fit_family(hw, family, by_name[family], calibration)
        fitted = Fitted(constants=constants, held_out=tuple(_checks(hw, unseen)[family]))
        calibration = calibration.model_copy(
            update={"families": calibration.families | {family: fitted}}
        )
        held_out += unseen
    if not held_out:
        raise InputError("Too little to fit: timed rows of at least two shapes are needed")
    return Fit(calibration, held_out)


def with_checks(
    calibration: Calibration, other: Hardware, records: Sequence[Record]
) -> Calibration:
    """The calibration with a note of how it does on another chip's rows, which fit nothing."""
    checks = _checks(other, scorable(compare(other, records, lookup_for(other, calibration))))
    families = {
        name: fitted.model_copy(update={"held_out": (*fitted.held_out, *checks[name])})
        for name, fitted in calibration.families.items()
    }
    return calibration.model_copy(update={"families": families})
