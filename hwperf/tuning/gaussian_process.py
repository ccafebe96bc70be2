"""A Gaussian process, which corrects samples of a quantity once a few of its values are known.

Two configurations are taken to have similar errors if their samples vary together, and also if
their settings are alike. `condition` holds the formula.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hwperf.model.arrays import Array, vector
from hwperf.tuning.call import KernelCall, is_count, is_order

_PRIOR_WEIGHT = 4  # the assumed size of the errors counts as much as this many observations


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """How much the observations and the samples of one quantity can be trusted."""

    noise: float  # the standard deviation of one observation
    level: float  # the standard deviation of an error that all configurations share
    sample_weight: float = 1.0  # the weight of the samples' own covariance


@dataclass(frozen=True)
class Conditioned:
    """The posterior of one quantity. `spread` is the standard deviation of the remaining error."""

    samples: Array
    covariance: Array  # the covariance of the errors that the samples do not account for
    log_likelihood: float  # how well the prior predicted the observations

    @property
    def spread(self) -> Array:
        return np.asarray(np.sqrt(np.maximum(np.diag(self.covariance), 1e-12)))


def condition(
    samples: Array, unmodelled: Array, known: Mapping[int, float], uncertainty: Uncertainty
) -> Conditioned:
    """Returns the posterior: every sample is moved so that it agrees with the `known` values.

        K = sample_weight * covariance(samples) + unmodelled + level^2
        gain = inverse(K[known, known] + noise^2 * I) @ K[known, all]
        new sample = sample + (observed - sample[known]) @ gain

    This is the conditional mean of a normal distribution, applied to each sample. `unmodelled` is
    the covariance of the errors that the samples do not account for. The update is linear, so it
    misses a cliff between similar configurations unless the samples already show that cliff.
    """
    if not known:
        return Conditioned(samples, unmodelled, 0.0)
    rows, values = list(known), vector(known.values())
    mean = samples.mean(axis=0)
    deviations = samples - mean
    unmodelled = unmodelled + uncertainty.level**2
    noise = uncertainty.noise**2 * np.eye(len(rows))
    modelled = uncertainty.sample_weight * deviations[:, rows].T @ deviations / len(samples)
    known_with_all = modelled + unmodelled[rows]
    among_known = known_with_all[:, rows] + noise
    # gain[i, j] is the share of the error at the i-th known configuration that carries over to j.
    gain = np.linalg.solve(among_known, known_with_all)
    explained = unmodelled[:, rows] @ gain
    among_errors = unmodelled[np.ix_(rows, rows)] + noise
    covariance = unmodelled - explained - explained.T + gain.T @ among_errors @ gain

    # Errors that are larger than expected widen the covariance, as in Student's t-distribution.
    residuals = values - mean[rows]
    surprise = float(residuals @ np.linalg.solve(among_known, residuals))
    weight = _PRIOR_WEIGHT + len(rows)
    deviance = np.linalg.slogdet(among_known)[1] + weight * np.log1p(surprise / _PRIOR_WEIGHT)
    return Conditioned(
        samples=samples + (values - samples[:, rows]) @ gain,
        covariance=covariance * (_PRIOR_WEIGHT + surprise) / weight,
        log_likelihood=-deviance / 2,
    )


def _doublings_apart(call: KernelCall, name: str) -> Array:
    """Returns |log2(a / b)| of a setting for all pairs. Unequal non-integers are 1 apart."""
    values = [settings.get(name) for settings in call.configs]
    if all(map(is_count, values)):
        doublings = np.log2(vector(settings[name] for settings in call.configs))
        return np.asarray(np.abs(doublings[:, None] - doublings))
    written = np.array([repr(value) for value in values])
    return np.where(written[:, None] == written, 0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Correlation:
    """How strongly the errors of two configurations are correlated, given their settings.

        correlation = single_share * mean(exp(-distance / single_scale))
                    + (1 - single_share) * exp(-sum(distance) / combined_scale)

    The mean and the sum run over the settings. Doubling a tile's side is a distance of 1, and the
    last three fields are the distances of doubling the warps, the stages and the group size.
    """

    single_share: float
    single_scale: float
    combined_scale: float
    warps: float
    stages: float
    order: float

    def _weight(self, name: str) -> float:
        if is_order(name):
            return self.order
        return {"num_warps": self.warps, "num_stages": self.stages}.get(name, 1.0)

    def matrix(self, call: KernelCall) -> Array:
        """Returns the correlation of every pair of configurations, from 0 to 1."""
        apart = [self._weight(name) * _doublings_apart(call, name) for name in call.setting_names]
        apart = [each for each in apart if each.any()] or [np.zeros((len(call.configs),) * 2)]
        single = sum(np.exp(-each / self.single_scale) for each in apart) / len(apart)
        combined = np.exp(-sum(apart) / self.combined_scale)
        return np.asarray(self.single_share * single + (1 - self.single_share) * combined)


TIME_CORRELATION = Correlation(
    single_share=0.4, single_scale=3.2, combined_scale=1.9, warps=0.6, stages=0.9, order=0.04
)
RESOURCE_CORRELATION = Correlation(
    single_share=0.65, single_scale=5.0, combined_scale=1.2, warps=2.5, stages=0.05, order=0.002
)
