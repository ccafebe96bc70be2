"""Of thousands of configurations, the few hundred that are worth weighing against each other.

The correction relates every two of them, and so takes time as the cube of their number.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hwperf.model.arrays import Array
from hwperf.tuning.belief import Prior
from hwperf.tuning.call import Call
from hwperf.tuning.sketch import Sketch, shares_of_the_best, times_s

MOST_WEIGHED = 400
_HOPEFUL = 0.9  # a quantile of the guesses


def _hope(sketch: Sketch) -> Array:
    """Each configuration's share of the best speed, under a guess that favours it."""
    fits = (sketch.shared_bytes <= sketch.hw.shared.per_block) & ~np.asarray(sketch.breaks_a_rule)
    speeds = fits / times_s(sketch, sketch.shared_bytes, sketch.registers, np.array(False))
    return np.asarray(np.quantile(shares_of_the_best(speeds), _HOPEFUL, axis=0))


def narrowed(call: Call, read: Callable[[Call], Sequence[Sketch]]) -> tuple[Prior, list[int]]:
    """A prior for some of the configurations, and their places among all."""
    sketches = read(call)
    if len(call.configs) <= MOST_WEIGHED:
        return Prior(call, sketches), list(range(len(call.configs)))
    hopes = np.max([_hope(sketch) for sketch in sketches], axis=0)
    places = sorted(np.argsort(-hopes, kind="stable")[:MOST_WEIGHED].tolist())
    fewer = replace(call, configs=[call.configs[place] for place in places])
    return Prior(fewer, read(fewer)), places
