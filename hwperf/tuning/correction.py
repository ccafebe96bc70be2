"""Correcting many guesses at a quantity, once it is known for a few configurations.

This is a Gaussian process. Two configurations are taken to be wrong in the same way where the
guesses move together, and also where their settings are alike.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from hwperf.model.arrays import Array, vector

_PRIOR_WEIGHT = 4  # in observations: what the doubts are worth against the errors that are seen


@dataclass(frozen=True, kw_only=True)
class Doubts:
    """`noise` and `level` are standard deviations."""

    noise: float  # of an observation
    level: float  # of an error that all configurations share
    trust: float = 1.0  # in the way that the guesses move together


@dataclass(frozen=True)
class Corrected:
    guesses: Array
    covariance: Array  # of what no guess accounts for
    log_likelihood: float  # of the observations, had the guesses been right

    @property
    def spread(self) -> Array:
        return np.asarray(np.sqrt(np.maximum(np.diag(self.covariance), 1e-12)))


def correct(
    guesses: Array, unmodelled: Array, known: Mapping[int, float], doubts: Doubts
) -> Corrected:
    """`unmodelled` is the covariance of the errors that no guess accounts for."""
    if not known:
        return Corrected(guesses, unmodelled, 0.0)
    at, values = list(known), vector(known.values())
    mean = guesses.mean(axis=0)
    deviations = guesses - mean
    unmodelled = unmodelled + doubts.level**2
    known_with_all = doubts.trust * deviations[:, at].T @ deviations / len(guesses) + unmodelled[at]
    among_known = known_with_all[:, at] + doubts.noise**2 * np.eye(len(at))
    # gain[i, j] is the share of an error at the i-th known configuration that j is taken to have.
    gain = np.linalg.solve(among_known, known_with_all)
    explained = unmodelled[:, at] @ gain
    among_errors = unmodelled[np.ix_(at, at)] + doubts.noise**2 * np.eye(len(at))
    covariance = unmodelled - explained - explained.T + gain.T @ among_errors @ gain

    # Errors that are larger than expected widen the doubt, as in Student's t-distribution.
    missed = values - mean[at]
    surprise = float(missed @ np.linalg.solve(among_known, missed))
    weight = _PRIOR_WEIGHT + len(at)
    unlikely = np.linalg.slogdet(among_known)[1] + weight * np.log1p(surprise / _PRIOR_WEIGHT)
    return Corrected(
        guesses=guesses + (values - guesses[:, at]) @ gain,
        covariance=covariance * (_PRIOR_WEIGHT + surprise) / weight,
        log_likelihood=-unlikely / 2,
    )
