"""What to expect of every configuration, after trying a few.

The compiler's figures correct the guesses at shared memory and registers. From those the model
works out the times again, and the timings then correct these. All three are held as logarithms.

Of thousands of configurations, the few hundred that are worth weighing against each other.

The correction relates every two of them, and so takes time as the cube of their number.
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
from hwperf.tuning.kernel_model import KernelKind, KernelModel, shares_of_the_best, times_s
from hwperf.tuning.sampling import Sampler

_SHARED = Uncertainty(noise=0.003, level=0.05)
_REGISTERS = Uncertainty(noise=0.002, level=0.1)
_TIMES = Uncertainty(noise=0.024, level=0.2, trust=0.6)
# Standard deviations of what no guess accounts for, for a plain matmul.
_REGISTER_ERROR, _TIME_ERROR = 0.075, 0.07
_SLOW_ERROR = 0.15  # more, for each factor of e by which a configuration seems slower than the best
_HOPELESS = 2.5  # such factors, past which it does not matter how slow
_SHARED_OFFSET = 4096  # bytes that are added before the logarithm, since a kernel may need none
_FEWEST_REGISTERS = 16
_RULE_IS_WRONG = 0.01  # the chance that a configuration launches though it breaks one


@dataclass(frozen=True)
class Outcome:
    """Of trying a configuration. It has no time if it did not launch; the rest may be unknown."""

    time_s: float | None = None
    shared_bytes: int | None = None
    registers: int | None = None
    spills: int | None = None


Seen = Mapping[int, Outcome]  # by the configuration's place in the list


@dataclass(frozen=True)
class Posterior:
    kind: KernelKind
    log_times: Conditioned
    launches: Array  # the chance of it, under each guess
    registers: Array  # that a thread wants, as a mean over the guesses
    log_odds: float  # of the reading


class Prior:
    """All that is known before anything is compiled."""

    def __init__(self, call: KernelCall, models: Sequence[KernelModel]) -> None:
        self.call, self.models = call, models
        self._alike_in_time = TIME_CORRELATION.among(call)
        self._alike_in_resources = RESOURCE_CORRELATION.among(call)
        sampler = Sampler(purpose=1)
        self._shared_errors = sampler.errors(self._alike_in_resources)
        self._register_errors = sampler.errors(self._alike_in_resources)

    def _shared(self, model: KernelModel, seen: Seen) -> Conditioned:
        error = model.shared_error * model.uncertainty
        known = {
            index: np.log(outcome.shared_bytes + _SHARED_OFFSET)
            for index, outcome in seen.items()
            if outcome.shared_bytes is not None
        }
        samples = np.log(model.shared_bytes + _SHARED_OFFSET)
        samples = samples + bool(seen) * error * self._shared_errors
        return condition(samples, error**2 * self._alike_in_resources, known, _SHARED)

    def _registers(self, model: KernelModel, seen: Seen) -> Conditioned:
        """Those that a thread wants, and so with those that it spills."""
        error = _REGISTER_ERROR * model.uncertainty
        known = {
            index: np.log(outcome.registers + (outcome.spills or 0))
            for index, outcome in seen.items()
            if outcome.registers
        }
        samples = np.log(np.maximum(model.registers, _FEWEST_REGISTERS))
        samples = samples + error * self._register_errors
        return condition(samples, error**2 * self._alike_in_resources, known, _REGISTERS)

    def _times(self, model: KernelModel, samples: Array, seen: Seen) -> Conditioned:
        samples = np.minimum(samples, samples.min(axis=1, keepdims=True) + _HOPELESS)
        typical = np.median(samples, axis=0)
        error = _TIME_ERROR * model.uncertainty + _SLOW_ERROR * (typical - typical.min())
        known = {index: np.log(one.time_s) for index, one in seen.items() if one.time_s}
        return condition(samples, np.outer(error, error) * self._alike_in_time, known, _TIMES)

    def posterior(self, model: KernelModel, seen: Seen) -> Posterior:
        shared, registers = self._shared(model, seen), self._registers(model, seen)
        shared_bytes = np.maximum(0, np.round(np.exp(shared.samples)) - _SHARED_OFFSET)
        compiled = [index for index, outcome in seen.items() if outcome.registers]
        is_compiled = np.isin(np.arange(len(self.call.configs)), compiled)
        modelled_s = times_s(model, shared_bytes, np.exp(registers.samples), is_compiled)
        times = self._times(model, np.log(modelled_s), seen)
        fits = shared_bytes <= model.hw.shared.per_block
        evidence = sum(part.log_likelihood for part in (shared, registers, times))
        return Posterior(
            kind=model.kind,
            log_times=times,
            launches=fits * np.where(model.breaks_a_rule, _RULE_IS_WRONG, 1),
            registers=np.exp(registers.samples.mean(axis=0)),
            log_odds=np.log(model.odds) + evidence,
        )


MOST_CONFIGS = 400
_HOPEFUL = 0.9  # a quantile of the guesses


def _optimistic_speed(model: KernelModel) -> Array:
    """Each configuration's share of the best speed, under a guess that favours it."""
    fits = (model.shared_bytes <= model.hw.shared.per_block) & ~np.asarray(model.breaks_a_rule)
    speeds = fits / times_s(model, model.shared_bytes, model.registers, np.array(False))
    return np.asarray(np.quantile(shares_of_the_best(speeds), _HOPEFUL, axis=0))


def prefiltered_prior(
    call: KernelCall, read: Callable[[KernelCall], Sequence[KernelModel]]
) -> tuple[Prior, list[int]]:
    """A prior for some of the configurations, and their places among all."""
    models = read(call)
    if len(call.configs) <= MOST_CONFIGS:
        return Prior(call, models), list(range(len(call.configs)))
    hopes = np.max([_optimistic_speed(model) for model in models], axis=0)
    indices = sorted(np.argsort(-hopes, kind="stable")[:MOST_CONFIGS].tolist())
    fewer = replace(call, configs=[call.configs[index] for index in indices])
    return Prior(fewer, read(fewer)), indices
