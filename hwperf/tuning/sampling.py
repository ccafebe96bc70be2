"""What is not known of a kernel is thrown for, once for each of many guesses.

The ranges that the readings throw in were fitted to the kernels that `benchmarks.tuning` does not
hold out. They need only cover the truth, since the timings then tell which guesses come near it.
"""

from typing import Any

import numpy as np

from hwperf.model.arrays import Array
from hwperf.model.constants import Values

SAMPLES = 192
SEED = 0
# Another kernel's constants against our plain matmul's: their usual ratio, and its spread.
_UNCERTAIN_CONSTANTS = {
    "matrix_efficiency": (0.87, 0.2),
    "warp_mma_efficiency": (0.76, 0.3),
    "shared_efficiency": (0.87, 0.15),
    "l2_efficiency": (1.15, 0.2),
    "load_latency_cycles": (1.0, 0.2),
    "block_cycles": (1.0, 0.5),
    "fill_cost": (0.6, 0.5),
    "spill_cycles": (0.4, 1.0),
    "narrow_load_cycles": (1.0, 0.7),
}


class Sampler:
    """A throw is a column, with a value for each guess. The throws are the same in every run."""

    def __init__(self, purpose: int = 0) -> None:
        """Dice for different purposes fall independently."""
        self._random = np.random.default_rng((SEED, purpose))

    def uniform(self, low: float, high: float) -> Array:
        evenly = (self._random.permutation(SAMPLES)[:, None] + 0.5) / SAMPLES
        return low + (high - low) * evenly

    def bernoulli(self, share: float) -> Array:
        return self.uniform(0, 1) < share

    def lognormal(self, usual: float, spread: float) -> Array:
        """`spread` is the standard deviation of its logarithm."""
        return self._random.lognormal(np.log(usual), spread, (SAMPLES, 1))

    def errors(self, covariance: Array) -> Array:
        """Normal ones, with a column for each configuration."""
        count = len(covariance)
        root = np.linalg.cholesky(covariance + 1e-6 * np.eye(count))
        errors: Array = self._random.standard_normal((SAMPLES, count)) @ root.T
        return errors

    def constants(self, values: Values) -> dict[str, Any]:
        doubted = {
            name: values[name] * self.lognormal(*ratio)
            for name, ratio in _UNCERTAIN_CONSTANTS.items()
        }
        return {**values, **doubted}
