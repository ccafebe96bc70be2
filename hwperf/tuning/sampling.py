"""Samples the kernel's unknown properties at random.

The ranges in `kernel_kinds` were fitted to the kernels that `benchmarks.tuning` does not hold out.
They need only cover the truth, since the measured times then correct the samples.
"""

from typing import Any

import numpy as np

from hwperf.model.arrays import Array
from hwperf.model.constants import Values

SAMPLES = 192
SEED = 0
# An unknown kernel's constant is our own matmul's times a factor with this median and sigma.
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
    """Draws columns of random numbers, with one row for each sample. Every run draws the same."""

    def __init__(self, stream: int = 0) -> None:
        """Seeds the generator. Samplers of different streams are independent."""
        self._random = np.random.default_rng((SEED, stream))

    def uniform(self, low: float, high: float) -> Array:
        """Returns evenly spaced values in random order, which cover the range without gaps."""
        evenly = (self._random.permutation(SAMPLES)[:, None] + 0.5) / SAMPLES
        return low + (high - low) * evenly

    def bernoulli(self, probability: float) -> Array:
        return self.uniform(0, 1) < probability

    def lognormal(self, median: float, sigma: float) -> Array:
        """Returns positive values whose logarithm has the standard deviation `sigma`."""
        return self._random.lognormal(np.log(median), sigma, (SAMPLES, 1))

    def errors(self, covariance: Array) -> Array:
        """Returns correlated normal errors, with one column for each configuration."""
        count = len(covariance)
        root = np.linalg.cholesky(covariance + 1e-6 * np.eye(count))
        errors: Array = self._random.standard_normal((SAMPLES, count)) @ root.T
        return errors

    def constants(self, values: Values) -> dict[str, Any]:
        """Returns the fitted constants, with each uncertain one replaced by samples around it."""
        sampled = {
            name: values[name] * self.lognormal(*ratio)
            for name, ratio in _UNCERTAIN_CONSTANTS.items()
        }
        return {**values, **sampled}
