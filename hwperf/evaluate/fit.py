"""Fitting every family's constants to measurements, and cross-validating the fit."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from hwperf.basics.errors import InputError
from hwperf.basics.groups import grouped
from hwperf.basics.messages import _
from hwperf.calculators.energy.kernel import ENERGY, price
from hwperf.evaluate.borrowing import constants_for, lookup_for
from hwperf.evaluate.calibration import Calibration, Fitted, HeldOut, families
from hwperf.evaluate.compare import Comparison, compare, estimates_for
from hwperf.evaluate.plausibility import check_units
from hwperf.evaluate.score import by_family, scorable
from hwperf.evaluate.solve import Model, solve
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array, vector
from hwperf.model.constants import Basis, Constants, Family, Lookup, Origin, Values
from hwperf.ops.estimating import predictor_for
from hwperf.ops.measurement import Measurement

FOLDS = 4
_MOST_ROWS = 4000  # of one family and timer; more would only slow the fit down


def _model(hw: Hardware, family: Family, rows: Sequence[Measurement], lookup: Lookup) -> Model:
    if family is not ENERGY:
        predictor = predictor_for(rows[0].problem.op)(hw, [row.case for row in rows])
        return lambda values: predictor.settled(values).times_s
    activities = [e.activity() for e in estimates_for(hw, rows, lookup)]

    def joules(values: Values) -> Array:
        return vector(sum(price(hw, values, done)[0].values()) for done in activities if done)

    return lambda values: joules


def _sample(rows: Sequence[Measurement]) -> list[Measurement]:
    draw = random.Random(0).sample
    groups = grouped(rows, lambda row: row.sample.timer).values()
    return [row for group in groups for row in draw(group, min(len(group), _MOST_ROWS))]


def _folds(rows: Sequence[Measurement]) -> list[int]:
    """All the rows of one shape share a fold, so that held-out shapes are truly unseen.

    Energy runs are few, and differ by their kernel rather than by their shape.
    """

    def key(row: Measurement) -> str:
        if row.sample.watts:
            return f"{row.problem} {row.problem.dtype} {row.implementation.configuration}"
        return str(row.problem)

    shapes = sorted({key(row) for row in rows})
    random.Random(0).shuffle(shapes)
    fold = {shape: index % FOLDS for index, shape in enumerate(shapes)}
    return [fold[key(row)] for row in rows]


def _start(hw: Hardware, family: Family, so_far: Calibration) -> Values:
    if family.parent:
        return constants_for(hw, family.parent, so_far).values
    # From below the power cap, a fit has no slope that would lead it there.
    if hw.flop_energy and "flop_energy_j" in family.fitted:
        return family.start_values() | {"flop_energy_j": hw.flop_energy}
    return family.start_values()


def _fit_family(
    hw: Hardware, family: Family, rows: Sequence[Measurement], so_far: Calibration
) -> tuple[dict[str, float], list[Comparison]]:
    """Constants from all the rows, and each row's error under a fit that left its shape out."""
    start, lookup = _start(hw, family, so_far), lookup_for(hw, so_far)

    def fit_to(train: Sequence[Measurement]) -> dict[str, float]:
        train = _sample(train)
        measured = vector(row.sample.outcome or 0 for row in train)
        return solve(_model(hw, family, train, lookup), measured, start, family)

    def lookup_with(fitted: Values) -> Lookup:
        trial = Constants(family, {**start, **fitted}, Origin(Basis.FILE))
        return lambda asked: trial if asked is family else lookup(asked)

    folds, held_out = _folds(rows), []
    for fold in sorted(set(folds)) if len(set(folds)) > 1 else ():
        fitted = fit_to([row for row, f in zip(rows, folds, strict=True) if f != fold])
        unseen = [row for row, f in zip(rows, folds, strict=True) if f == fold]
        held_out += compare(hw, unseen, lookup_with(fitted))
    return fit_to(rows), held_out


def _checks(hw: Hardware, family: Family, rows: Sequence[Comparison]) -> tuple[HeldOut, ...]:
    return tuple(
        HeldOut(
            hardware=hw.name,
            timer=s.timer,
            rows=s.rows_scored,
            mean_abs_error=round(s.mean_abs_error, 4),
            low=max(round(s.low, 4), 1e-4),
            high=max(round(s.high, 4), 1e-4),
        )
        for s in by_family(rows)
        if s.group == family.name
    )


@dataclass(frozen=True)
class Fit:
    calibration: Calibration
    held_out: list[Comparison]


def calibrate(hw: Hardware, rows: Sequence[Measurement], data: Sequence[str]) -> Fit:
    """Fit every family that has rows. `data` names where they came from."""
    compared = scorable(compare(hw, rows, lookup_for(hw)))
    check_units(compared)
    usable = [c for c in compared if c.constants.family is not ENERGY or c.sample.watts]
    groups = grouped(usable, lambda c: c.constants.family)
    calibration = Calibration(
        hardware=hw.name, architecture=hw.architecture, kind=hw.kind, data=tuple(data), families={}
    )
    held_out = []
    for family in (family for family in families().values() if family in groups):
        own = [c.row for c in groups[family]]
        constants, unseen = _fit_family(hw, family, own, calibration)
        published = all(row.sample.source for row in own) or None
        fitted = Fitted(
            constants=constants, held_out=_checks(hw, family, unseen), published=published
        )
        calibration = calibration.with_family(family, fitted)
        held_out += unseen
    if not held_out:
        raise InputError(_("Too little to fit: timed rows of at least two shapes are needed"))
    return Fit(calibration, held_out)


def with_checks(
    calibration: Calibration, other: Hardware, rows: Sequence[Measurement]
) -> Calibration:
    """The calibration with a note of how it does on another chip's rows, which fit nothing."""
    compared = scorable(compare(other, rows, lookup_for(other, calibration)))
    for name, fitted in calibration.families.items():
        family = families()[name]
        held_out = fitted.held_out + _checks(other, family, compared)
        calibration = calibration.with_family(
            family, fitted.model_copy(update={"held_out": held_out})
        )
    return calibration
