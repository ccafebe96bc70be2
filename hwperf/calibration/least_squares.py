"""Finds the constants that bring a model closest to measurements. `_descend` has the objective."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from hwperf.basics.errors import missing_extra
from hwperf.model.arrays import Array
from hwperf.model.constants import Constant, Family, Values

_NOISE = 0.025  # errors above this count linearly, not squared, so outliers matter less
_FEW_ROWS = 30  # this few rows cannot tell an outlier from a real effect, so errors are squared
# These regularisation weights hold a constant near its start when the rows say little about it.
WEAK_PENALTY, STRONG_PENALTY = 0.03, 0.15
_DIFFERENCE_STEP = 1e-4
_TRIAL_STEPS = 10
_BOUND_TOLERANCE = 0.005  # a constant within this share of a bound counts as being on it
_ERROR_TOLERANCE = 0.005  # the error may grow by this share, to keep a constant at its start
# These constants put a cliff in the times, and a distant cliff gives the fit no slope to follow.
_OTHER_STARTS = (("l2_usable_share", 1.0), ("energy_scale", 2.0), ("energy_scale", 0.8))

Predict = Callable[[Values], Array]
# A model picks each row's best kernel under some values, and returns a predictor for that choice.
Model = Callable[[Values], Predict]


def is_on_bound(constant: Constant, value: float) -> bool:
    return any(abs(value / limit - 1) < _BOUND_TOLERANCE for limit in (constant.low, constant.high))


class _Descent(NamedTuple):
    error: float  # the mean absolute relative error on the rows
    values: Values


def _descend(
    model: Model,
    measured: Array,
    start: Values,
    family: Family,
    names: Sequence[str],
    *,
    penalty: float,
    most_steps: int = 60,
) -> _Descent:
    """Minimises this objective over the logarithms of the constants in `names`:

        sum of loss(predicted / measured - 1) + sum of loss(penalty * log(constant / start))

    The first sum is over the rows, and the second over the constants. The loss is SciPy's soft L1:
    a square below 2.5% and linear above, so the fit roughly minimises the mean error. With 30 rows
    or fewer and the weak penalty, it is a plain square. The minimum is local, and a constant that
    no row depends on stays at its start, whatever its true value.
    """
    try:
        from scipy.optimize import least_squares
    except ImportError:
        raise missing_extra("fit", "scipy") from None
    bounds = np.log([(family.constants[name].low, family.constants[name].high) for name in names]).T
    first = np.clip(np.log([start[name] for name in names]), bounds[0] + 1e-3, bounds[1] - 1e-3)
    units = np.eye(len(names))
    predict = model(start)

    def values(logs: Array) -> Values:
        return {**start, **dict(zip(names, np.exp(logs).tolist(), strict=True))}

    def residuals(logs: Array) -> Array:
        nonlocal predict
        predict = model(values(logs))
        return np.concatenate([predict(values(logs)) / measured - 1, penalty * (logs - first)])

    def jacobian(logs: Array) -> Array:
        base = predict(values(logs))
        moved = np.array([predict(values(logs + _DIFFERENCE_STEP * unit)) - base for unit in units])
        return np.vstack([(moved / measured / _DIFFERENCE_STEP).T, penalty * units])

    loss = "soft_l1" if len(measured) > _FEW_ROWS or penalty > WEAK_PENALTY else "linear"
    options = {"loss": loss, "f_scale": _NOISE, "ftol": 1e-4, "max_nfev": most_steps}
    result = least_squares(residuals, first, jacobian, bounds, **options)
    return _Descent(float(np.abs(result.fun[: len(measured)]).mean()), values(result.x))


def solve(
    model: Model,
    measured: Array,
    start: Values,
    family: Family,
    names: Sequence[str],
    *,
    penalty: float = WEAK_PENALTY,
) -> dict[str, float]:
    """Fits the constants in `names`, and returns those that can change some row's prediction."""
    descend = partial(_descend, model, measured, family=family, penalty=penalty)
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
            if held.error < best.error * (1 + _ERROR_TOLERANCE):
                best, free = held, rest
    found = best.values
    fitted = model(found)(found)
    kept = (name for name in names if _matters(model, found, fitted, family, name))
    return {name: float(f"{found[name]:.4g}") for name in kept}


def _matters(model: Model, values: Values, fitted: Array, family: Family, name: str) -> bool:
    """Tells whether moving the constant to either of its limits changes any prediction.

    The slope alone does not tell. A power cap that is never reached gives no slope, but a value
    that is borrowed in place of the constant could reach the cap.
    """
    limits = family.constants[name]
    trials = ({**values, name: extreme} for extreme in (limits.low, limits.high))
    return any(not np.allclose(model(t)(t), fitted, rtol=1e-9, atol=0) for t in trials)
