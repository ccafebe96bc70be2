"""The constants under which a model comes closest to some measurements."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hwperf.basics.errors import missing_extra
from hwperf.model.arrays import Array
from hwperf.model.constants import Constant, Family, Values

_NOISE = 0.025  # errors above this count in proportion, not squared: the fit minimises mean error
_FEW_ROWS = 30  # too few to tell an outlier from a regime, so squares are minimised instead
# Weights that hold a constant at its start when the rows say little about it.
LOOSE_PULL, FIRM_PULL = 0.03, 0.15
_STEP = 1e-4
_TRIAL_STEPS = 10
_ON_ITS_BOUND = 0.005  # how near counts as on it
_NO_WORSE = 0.005  # share of the error that is given up to keep a constant at its start
# Each of these puts a step in the times, and a fit finds no slope towards a step that is far off.
_OTHER_STARTS = (("l2_usable_share", 1.0), ("energy_scale", 2.0), ("energy_scale", 0.8))

Predict = Callable[[Values], Array]
# Picks each row's best kernel under some values, and returns a function that keeps that choice.
Model = Callable[[Values], Predict]


def is_on_bound(constant: Constant, value: float) -> bool:
    return any(abs(value / limit - 1) < _ON_ITS_BOUND for limit in (constant.low, constant.high))


class _Descent(NamedTuple):
    error: float  # the mean, on the rows
    values: Values


def _descend(
    model: Model,
    measured: Array,
    start: Values,
    family: Family,
    names: Sequence[str],
    *,
    pull: float,
    most_steps: int = 60,
) -> _Descent:
    """Least squares on the logarithms of the constants `names`."""
    try:
        from scipy.optimize import least_squares
    except ImportError:
        raise missing_extra("fit", "scipy") from None
    bounds = np.log([(family.constants[name].low, family.constants[name].high) for name in names]).T
    first = np.clip(np.log([start[name] for name in names]), bounds[0] + 1e-3, bounds[1] - 1e-3)
    units = np.eye(len(names))
    predict = model(start)

    def values(x: Array) -> Values:
        return {**start, **dict(zip(names, np.exp(x).tolist(), strict=True))}

    def residuals(x: Array) -> Array:
        nonlocal predict
        predict = model(values(x))
        return np.concatenate([predict(values(x)) / measured - 1, pull * (x - first)])

    def slopes(x: Array) -> Array:
        base = predict(values(x))
        moved = np.array([predict(values(x + _STEP * unit)) - base for unit in units])
        return np.vstack([(moved / measured / _STEP).T, pull * units])

    loss = "soft_l1" if len(measured) > _FEW_ROWS or pull > LOOSE_PULL else "linear"
    result = least_squares(
        residuals, first, slopes, bounds, loss=loss, f_scale=_NOISE, ftol=1e-4, max_nfev=most_steps
    )
    return _Descent(float(np.abs(result.fun[: len(measured)]).mean()), values(result.x))


def solve(
    model: Model,
    measured: Array,
    start: Values,
    family: Family,
    names: Sequence[str],
    *,
    pull: float = LOOSE_PULL,
) -> dict[str, float]:
    """The constants `names`, but for those that no row can depend on."""
    descend = partial(_descend, model, measured, family=family, pull=pull)
    starts = [start, *({**start, name: value} for name, value in _OTHER_STARTS if name in names)]

    def error_after_a_few_steps(each: Values) -> float:
        return descend(each, names=names, most_steps=_TRIAL_STEPS).error

    promising = min(starts, key=error_after_a_few_steps) if len(starts) > 1 else start
    best, free = descend(promising, names=names), list(names)
    # A constant that the rows say little about can drift to its bound, and mislead on other shapes.
    for name in names:
        if len(free) > 1 and is_on_bound(family.constants[name], best.values[name]):
            rest = [other for other in free if other != name]
            held = descend({**best.values, name: start[name]}, names=rest)
            if held.error < best.error * (1 + _NO_WORSE):
                best, free = held, rest
    found = best.values
    fitted = model(found)(found)
    kept = (name for name in names if _matters(model, found, fitted, family, name))
    return {name: float(f"{found[name]:.4g}") for name in kept}


def _matters(model: Model, values: Values, fitted: Array, family: Family, name: str) -> bool:
    """Whether any value that it may take changes a row of `fitted`.

    Its slope alone does not tell: a power cap that is not reached has none, but a value that is
    borrowed in its place could reach it.
    """
    limits = family.constants[name]
    trials = ({**values, name: extreme} for extreme in (limits.low, limits.high))
    return any(not np.allclose(model(t)(t), fitted, rtol=1e-9, atol=0) for t in trials)
