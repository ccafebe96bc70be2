"""Correcting many guesses at a quantity, once it is known for a few configurations.

This is a Gaussian process. Two configurations are taken to be wrong in the same way where the
guesses move together, and also where their settings are alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hwperf.model.arrays import Array, vector
from hwperf.tuning.call import KernelCall, is_count, is_order

_PRIOR_WEIGHT = 4  # in observations: what the doubts are worth against the errors that are seen


@dataclass(frozen=True, kw_only=True)
class Uncertainty:
    """`noise` and `level` are standard deviations."""

    noise: float  # of an observation
    level: float  # of an error that all configurations share
    trust: float = 1.0  # in the way that the guesses move together


@dataclass(frozen=True)
class Conditioned:
    samples: Array
    covariance: Array  # of what no guess accounts for
    log_likelihood: float  # of the observations, had the guesses been right

    @property
    def spread(self) -> Array:
        return np.asarray(np.sqrt(np.maximum(np.diag(self.covariance), 1e-12)))


def condition(
    samples: Array, unmodelled: Array, known: Mapping[int, float], uncertainty: Uncertainty
) -> Conditioned:
    """`unmodelled` is the covariance of the errors that no guess accounts for."""
    if not known:
        return Conditioned(samples, unmodelled, 0.0)
    at, values = list(known), vector(known.values())
    mean = samples.mean(axis=0)
    deviations = samples - mean
    unmodelled = unmodelled + uncertainty.level**2
    known_with_all = (
        uncertainty.trust * deviations[:, at].T @ deviations / len(samples) + unmodelled[at]
    )
    among_known = known_with_all[:, at] + uncertainty.noise**2 * np.eye(len(at))
    # gain[i, j] is the share of an error at the i-th known configuration that j is taken to have.
    gain = np.linalg.solve(among_known, known_with_all)
    explained = unmodelled[:, at] @ gain
    among_errors = unmodelled[np.ix_(at, at)] + uncertainty.noise**2 * np.eye(len(at))
    covariance = unmodelled - explained - explained.T + gain.T @ among_errors @ gain

    # Errors that are larger than expected widen the doubt, as in Student's t-distribution.
    missed = values - mean[at]
    surprise = float(missed @ np.linalg.solve(among_known, missed))
    weight = _PRIOR_WEIGHT + len(at)
    unlikely = np.linalg.slogdet(among_known)[1] + weight * np.log1p(surprise / _PRIOR_WEIGHT)
    return Conditioned(
        samples=samples + (values - samples[:, at]) @ gain,
        covariance=covariance * (_PRIOR_WEIGHT + surprise) / weight,
        log_likelihood=-unlikely / 2,
    )


def _doublings_apart(call: KernelCall, name: str) -> Array:
    """Values that are no counts are all one apart."""
    values = [settings.get(name) for settings in call.configs]
    if all(map(is_count, values)):
        doublings = np.log2(vector(settings[name] for settings in call.configs))
        return np.asarray(np.abs(doublings[:, None] - doublings))
    written = np.array([repr(value) for value in values])
    return np.where(written[:, None] == written, 0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Correlation:
    """Part of an error belongs to single settings, and the rest to their combination.

    Either fades with distance, to 1/e over its reach. A doubling of a tile's side is a distance
    of 1, and the last three fields are the distances of other doublings.
    """

    single_share: float
    single_reach: float
    combined_reach: float
    warps: float
    stages: float
    order: float

    def _weight(self, name: str) -> float:
        if is_order(name):
            return self.order
        return {"num_warps": self.warps, "num_stages": self.stages}.get(name, 1.0)

    def among(self, call: KernelCall) -> Array:
        """For each two configurations, from 1 for the same to 0 for nothing in common."""
        apart = [self._weight(name) * _doublings_apart(call, name) for name in call.setting_names]
        apart = [each for each in apart if each.any()] or [np.zeros((len(call.configs),) * 2)]
        single = sum(np.exp(-each / self.single_reach) for each in apart) / len(apart)
        combined = np.exp(-sum(apart) / self.combined_reach)
        return np.asarray(self.single_share * single + (1 - self.single_share) * combined)


TIME_CORRELATION = Correlation(
    single_share=0.4, single_reach=3.2, combined_reach=1.9, warps=0.6, stages=0.9, order=0.04
)
RESOURCE_CORRELATION = Correlation(
    single_share=0.65, single_reach=5.0, combined_reach=1.2, warps=2.5, stages=0.05, order=0.002
)
