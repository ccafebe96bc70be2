"""The prior and the posterior: what to expect of every configuration, before and after some trials.

The compiler's figures correct the samples of shared memory and registers. From those the model
estimates the times again, and the measured times then correct these. All three are logarithms.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hwperf.model.arrays import Array
from hwperf.tuning.call import KernelCall
from hwperf.tuning.gaussian_process import (
    RESOURCE_CORRELATION,
    TIME_CORRELATION,
    Conditioned,
    Uncertainty,
    condition,
)
from hwperf.tuning.kernel_model import KernelKind, KernelModel, relative_speeds, times_s
from hwperf.tuning.sampling import Sampler

_SHARED = Uncertainty(noise=0.003, level=0.05)
_REGISTERS = Uncertainty(noise=0.002, level=0.1)
_TIMES = Uncertainty(noise=0.024, level=0.2, sample_weight=0.6)
# The standard deviations of the errors that the samples do not account for, for a plain matmul.
_REGISTER_ERROR, _TIME_ERROR = 0.075, 0.07
_SLOW_ERROR = 0.15  # the time's error grows by this much times log(time / best time)
_MOST_LOG_SLOWDOWN = 2.5  # a configuration counts as at most e^2.5 times as slow as the best
_SHARED_OFFSET = 4096  # bytes added before taking the logarithm, since a kernel may need none
_FEWEST_REGISTERS = 16
_RULE_IS_WRONG = 0.01  # the chance that a configuration launches although it breaks a rule
MOST_CONFIGS = 400  # the Gaussian process takes time as the cube of the number of configurations
_OPTIMISTIC_QUANTILE = 0.9


@dataclass(frozen=True)
class Outcome:
    """The result of one trial. `time_s` is None if the launch failed; the rest may be unknown."""

    time_s: float | None = None
    shared_bytes: int | None = None
    registers: int | None = None
    spills: int | None = None


Outcomes = Mapping[int, Outcome]  # the trials so far, by the configuration's index


@dataclass(frozen=True)
class Posterior:
    """What one model predicts for every configuration, given the trials so far."""

    kind: KernelKind
    log_times: Conditioned
    launch_chance: Array  # the probability that each configuration launches, in each sample
    registers: Array  # the registers that a thread needs, averaged over the samples
    log_odds: float  # the log of the prior odds, plus the log likelihood of the trials


class Prior:
    """What is assumed of a kernel before anything is compiled: one model for each likely kind."""

    def __init__(self, call: KernelCall, models: Sequence[KernelModel]) -> None:
        self.call, self.models = call, models
        self._time_correlation = TIME_CORRELATION.matrix(call)
        self._resource_correlation = RESOURCE_CORRELATION.matrix(call)
        sampler = Sampler(stream=1)
        self._shared_errors = sampler.errors(self._resource_correlation)
        self._register_errors = sampler.errors(self._resource_correlation)

    def _shared(self, model: KernelModel, tried: Outcomes) -> Conditioned:
        error = model.shared_error * model.uncertainty
        known = {
            index: np.log(outcome.shared_bytes + _SHARED_OFFSET)
            for index, outcome in tried.items()
            if outcome.shared_bytes is not None
        }
        samples = np.log(model.shared_bytes + _SHARED_OFFSET)
        samples = samples + bool(tried) * error * self._shared_errors
        return condition(samples, error**2 * self._resource_correlation, known, _SHARED)

    def _registers(self, model: KernelModel, tried: Outcomes) -> Conditioned:
        """Conditions the registers that a thread needs, counting those that it spills."""
        error = _REGISTER_ERROR * model.uncertainty
        known = {
            index: np.log(outcome.registers + (outcome.spills or 0))
            for index, outcome in tried.items()
            if outcome.registers
        }
        samples = np.log(np.maximum(model.registers, _FEWEST_REGISTERS))
        samples = samples + error * self._register_errors
        return condition(samples, error**2 * self._resource_correlation, known, _REGISTERS)

    def _times(self, model: KernelModel, samples: Array, tried: Outcomes) -> Conditioned:
        samples = np.minimum(samples, samples.min(axis=1, keepdims=True) + _MOST_LOG_SLOWDOWN)
        typical = np.median(samples, axis=0)
        error = _TIME_ERROR * model.uncertainty + _SLOW_ERROR * (typical - typical.min())
        known = {index: np.log(one.time_s) for index, one in tried.items() if one.time_s}
        return condition(samples, np.outer(error, error) * self._time_correlation, known, _TIMES)

    def posterior(self, model: KernelModel, tried: Outcomes) -> Posterior:
        """Conditions one model on the trials: first its resources, and then its times."""
        shared, registers = self._shared(model, tried), self._registers(model, tried)
        shared_bytes = np.maximum(0, np.round(np.exp(shared.samples)) - _SHARED_OFFSET)
        compiled = [index for index, outcome in tried.items() if outcome.registers]
        is_compiled = np.isin(np.arange(len(self.call.configs)), compiled)
        modelled_s = times_s(model, shared_bytes, np.exp(registers.samples), is_compiled)
        times = self._times(model, np.log(modelled_s), tried)
        fits = shared_bytes <= model.hw.shared.per_block
        evidence = sum(part.log_likelihood for part in (shared, registers, times))
        return Posterior(
            kind=model.kind,
            log_times=times,
            launch_chance=fits * np.where(model.breaks_a_rule, _RULE_IS_WRONG, 1),
            registers=np.exp(registers.samples.mean(axis=0)),
            log_odds=np.log(model.prior_odds) + evidence,
        )


def _optimistic_speed(model: KernelModel) -> Array:
    """Returns each configuration's speed relative to the best, in a sample that favours it."""
    fits = (model.shared_bytes <= model.hw.shared.per_block) & ~np.asarray(model.breaks_a_rule)
    speeds = fits / times_s(model, model.shared_bytes, model.registers, np.array(False))
    return np.asarray(np.quantile(relative_speeds(speeds), _OPTIMISTIC_QUANTILE, axis=0))


def prefiltered_prior(
    call: KernelCall, build_models: Callable[[KernelCall], Sequence[KernelModel]]
) -> tuple[Prior, list[int]]:
    """Returns a prior over the `MOST_CONFIGS` most promising configurations, and their indices."""
    models = build_models(call)
    if len(call.configs) <= MOST_CONFIGS:
        return Prior(call, models), list(range(len(call.configs)))
    speeds = np.max([_optimistic_speed(model) for model in models], axis=0)
    indices = sorted(np.argsort(-speeds, kind="stable")[:MOST_CONFIGS].tolist())
    fewer = replace(call, configs=[call.configs[index] for index in indices])
    return Prior(fewer, build_models(fewer)), indices
