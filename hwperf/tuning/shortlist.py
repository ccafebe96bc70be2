"""A few configurations to time, chosen before any is compiled.

The fastest few under one guess would be much alike, and wrong together. These are chosen so that
under every guess one of them is fast.
"""

import numpy as np

from hwperf.model.arrays import Array
from hwperf.tuning.belief import Belief, Prior
from hwperf.tuning.call import Call, is_order
from hwperf.tuning.dice import Dice
from hwperf.tuning.sketch import shares_of_the_best

_ERRORS_A_GUESS = 8
_HOPELESS_CHANCE = 0.1  # to launch
_SAFE_SHARE = 0.6  # of the shared memory that a block may have
_TIE_BREAK = 1e-6


def _speeds(belief: Belief) -> Array:
    """Under each guess, with each of several errors."""
    dice, times = Dice(purpose=2), belief.log_times
    wrong = (times.guesses + dice.errors(times.covariance) for _each in range(_ERRORS_A_GUESS))
    return np.vstack([belief.launches * np.exp(-log_times) for log_times in wrong])


def _choices(call: Call) -> Array:
    """Configurations that differ only in the order of their blocks are one choice."""
    names = [name for name in call.setting_names if not is_order(name)]
    return np.array([repr([settings.get(name) for name in names]) for settings in call.configs])


def _preferring(is_open: Array, is_preferred: Array) -> Array:
    both: Array = is_open & is_preferred
    return both if both.any() else is_open


def shortlist(prior: Prior, count: int) -> list[int]:
    """The places of up to `count` configurations that may fit. The likeliest to win is first."""
    sketch = prior.sketches[0]
    belief = prior.belief(sketch, {})
    shares, choices = shares_of_the_best(_speeds(belief)), _choices(prior.call)
    chance_to_fit = belief.launches.mean(axis=0)
    # One at least has to launch, even if the kernel loads more than the model sees.
    room = sketch.hw.shared.per_block * (_SAFE_SHARE if count > 1 else 1)
    is_safe = np.quantile(sketch.shared_bytes, 0.9, axis=0) <= room
    is_left = chance_to_fit > _HOPELESS_CHANCE
    chosen: list[int] = []
    reached = np.zeros((len(shares), 1))  # the share of the best speed, by those chosen
    while len(chosen) < count and is_left.any():
        is_open = _preferring(is_left, ~np.isin(choices, choices[chosen]))
        if len(chosen) == count - 1 and not is_safe[chosen].any():
            is_open = _preferring(is_open, is_safe)
        with_it = np.maximum(shares, reached).mean(axis=0) + _TIE_BREAK * shares.mean(axis=0)
        chosen.append(int(np.where(is_open, with_it, -1).argmax()))
        reached = np.maximum(reached, shares[:, chosen[-1:]])
        is_left[chosen[-1]] = False
    return chosen
