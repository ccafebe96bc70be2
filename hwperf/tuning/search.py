"""The search, which chooses the next configuration to try. It touches neither Triton nor a GPU.

A proposal depends only on the call and the trials so far, so recorded times can test the search.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from time import perf_counter
from typing import Any

import numpy as np

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, load
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, vector
from hwperf.report.result import PrintedResult
from hwperf.tuning.call import KernelCall, Settings
from hwperf.tuning.context import TuningContext
from hwperf.tuning.kernel_kinds import models_of
from hwperf.tuning.kernel_model import KernelKind
from hwperf.tuning.posterior import Outcome, Outcomes, Posterior, Prior, prefiltered_prior

_EXPLORATION = 0.6  # the bonus for an uncertain time, in its standard deviations
_LONG_SHOT = 2.5  # a configuration predicted this many times as slow as the best is tried last
_NEGLIGIBLE = 1e-30
_COMPILE_COST_EXPONENT = 0.5  # a trial is taken to cost registers^0.5
_EVIDENCE_WEIGHT = 0.5  # the odds count less than in full, since no model is exactly right


@dataclass(frozen=True)
class Proposal:
    """A configuration to try, with the time and kind that the likeliest model predicts, if any."""

    index: int
    predicted_s: float | None = None
    kind: KernelKind | None = None


@dataclass(frozen=True)
class Trial:
    proposal: Proposal
    outcome: Outcome


Choose = Callable[[Outcomes], Proposal]
Attempt = Callable[[int], Outcome]  # compiles and times the configuration at an index


def _expected_improvement(posterior: Posterior, best_s: float | None) -> Array:
    """Scores each configuration by how much a trial of it is expected to beat the best time.

        improvement = s * log(1 + exp(log(best time / time) / s)), where s = 0.6 * spread
        score = mean over the samples of (launch chance * improvement) / sqrt(registers)

    The first line is a smooth max(0, log speed-up), which favours uncertain configurations. The
    divisor stands for the time to compile, since more values in a thread mean longer unrolled code.
    A configuration that is predicted to take 2.5 times the best time is tried last.
    This is the project's own form of expected improvement, tuned on `benchmarks.tuning`. It looks
    one trial ahead, and does worst on kernels that resemble none of the modelled kinds.
    """
    samples = posterior.log_times.samples
    if best_s is None:  # with no time to beat, the speed relative to the fastest is the score
        gains = np.exp(samples.min(axis=1, keepdims=True) - samples)
    else:
        softness = _EXPLORATION * posterior.log_times.spread
        gains = softness * np.logaddexp(0, (np.log(best_s) - samples) / softness)
        gains = gains / posterior.registers**_COMPILE_COST_EXPONENT
        is_long_shot = samples.mean(axis=0) > np.log(_LONG_SHOT * best_s)
        gains = np.where(is_long_shot, _NEGLIGIBLE * gains, gains)
    return np.asarray((posterior.launch_chance * gains).mean(axis=0))


def propose(prior: Prior, tried: Outcomes) -> Proposal:
    """Picks the untried configuration with the best score, weighting each model by its odds."""
    posteriors = [prior.posterior(model, tried) for model in prior.models]
    log_odds = _EVIDENCE_WEIGHT * vector(posterior.log_odds for posterior in posteriors)
    best_s = min((outcome.time_s for outcome in tried.values() if outcome.time_s), default=None)
    weights = np.exp(log_odds - log_odds.max())
    scores = weights @ [_expected_improvement(posterior, best_s) for posterior in posteriors]
    scores[list(tried)] = -np.inf
    index, likeliest = int(np.nanargmax(scores)), posteriors[int(log_odds.argmax())]
    predicted_s = float(np.exp(np.median(likeliest.log_times.samples[:, index])))
    return Proposal(index, predicted_s, likeliest.kind)


def propose_without_model(count: int, tried: Outcomes) -> Proposal:
    """Picks the middle of the longest stretch of untried configurations in the list."""
    before, after = max(pairwise([-1, *sorted(tried), count]), key=lambda ends: ends[1] - ends[0])
    return Proposal((before + after) // 2)


def search(choose: Choose, attempt: Attempt, count: int, budget: int) -> list[Trial]:
    """Tries `budget` of `count` configurations, and more only while none has launched."""
    trials: list[Trial] = []
    tried: dict[int, Outcome] = {}
    while len(tried) < count:
        if len(tried) >= budget and any(outcome.time_s is not None for outcome in tried.values()):
            break
        proposal = choose(tried)
        tried[proposal.index] = attempt(proposal.index)
        trials.append(Trial(proposal, tried[proposal.index]))
    return trials


@dataclass(frozen=True, kw_only=True)
class Tuning(PrintedResult):
    """The record of one search: what `hwperf.autotune` tried for one key."""

    kernel: str
    key: Mapping[str, Any]
    hardware: Hardware = field(repr=False)  # the chip that the model assumed
    configs: Sequence[Settings] = field(repr=False)
    trials: Sequence[Trial] = field(repr=False)
    trying_s: float  # the time spent compiling and timing
    wall_s: float  # the whole search's time, including choosing what to try

    @property
    def best(self) -> Trial | None:
        launched = [trial for trial in self.trials if trial.outcome.time_s is not None]
        return min(launched, key=lambda trial: trial.outcome.time_s or 0.0, default=None)

    @property
    def saved_s(self) -> float:
        """The time saved over trying every configuration, if each took as long as a mean trial."""
        return self.trying_s * len(self.configs) / len(self.trials) - self.wall_s


def _chip_for(context: TuningContext, call: KernelCall) -> Hardware:
    try:
        return context.chip_for(call)
    except InputError as error:
        hw = load(DEFAULT_HARDWARE)
        context.warn_once(_("hwperf starts from what would suit {chip}.", chip=hw.name), error)
        return hw


class _Chooser:
    """Proposes configurations with the model, or without it once the model has raised an error."""

    def __init__(self, context: TuningContext, hw: Hardware, call: KernelCall) -> None:
        self.context, self.hw, self.call = context, hw, call
        self.has_failed = False

    @cached_property
    def _prior_and_indices(self) -> tuple[Prior, list[int]]:
        values, hints = self.context.constants(self.hw), self.context.hints
        return prefiltered_prior(self.call, lambda some: models_of(self.hw, values, some, hints))

    def _propose_with_model(self, tried: Outcomes) -> Proposal:
        prior, indices = self._prior_and_indices
        if len(tried) >= len(indices):
            return propose_without_model(len(self.call.configs), tried)
        proposal = propose(prior, {indices.index(index): one for index, one in tried.items()})
        return replace(proposal, index=indices[proposal.index])

    def __call__(self, tried: Outcomes) -> Proposal:
        if not self.has_failed:
            try:
                with np.errstate(all="ignore"):
                    return self._propose_with_model(tried)
            except Exception as error:  # a bug in the model must not stop the user's launch
                self.has_failed = True
                self.context.warn_once(_("hwperf tunes a kernel without its model."), error)
        return propose_without_model(len(self.call.configs), tried)


def tune(
    context: TuningContext,
    call: KernelCall,
    attempt: Attempt,
    *,
    budget: int,
    kernel: str = "",
    key: Sequence[str] = (),
) -> Tuning:
    """Runs a whole search among `call.configs`, and returns its record."""
    started, tries_s = perf_counter(), []

    def timed_attempt(index: int) -> Outcome:
        before = perf_counter()
        outcome = attempt(index)
        tries_s.append(perf_counter() - before)
        return outcome

    hw = _chip_for(context, call)
    trials = search(_Chooser(context, hw, call), timed_attempt, len(call.configs), budget)
    return Tuning(
        kernel=kernel,
        key={name: str(call.arguments[name]) for name in key if name in call.arguments},
        hardware=hw,
        configs=call.configs,
        trials=trials,
        trying_s=sum(tries_s),
        wall_s=perf_counter() - started,
    )
