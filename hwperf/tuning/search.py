"""Which configuration to try next. Nothing here touches Triton or a device."""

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
from hwperf.tuning.posterior import Outcome, Posterior, Prior, Seen, prefiltered_prior

_EXPLORING = 0.6  # times a time's spread: how far the hope goes that it beats what is guessed
_LONG_SHOT = 2.5  # times the best so far, from which a configuration is left to the very last
_NEXT_TO_NOTHING = 1e-30
_THRIFT = 0.5  # the power of its registers by which a try is taken to cost
_EVIDENCE_COUNTS = 0.5  # less than in full, since none of the readings is exactly right


@dataclass(frozen=True)
class Proposal:
    """The prediction is that of the likeliest reading. Without a model there is neither."""

    index: int
    predicted_s: float | None = None
    kind: KernelKind | None = None


@dataclass(frozen=True)
class Trial:
    proposal: Proposal
    outcome: Outcome


def _expected_gain(posterior: Posterior, best_s: float | None) -> Array:
    """The gain to expect from trying each configuration."""
    samples = posterior.log_times.samples
    if best_s is None:
        gains = np.exp(samples.min(axis=1, keepdims=True) - samples)  # its share of the best speed
    else:
        # A soft max(0, x) of how much faster it is than the best so far.
        softness = _EXPLORING * posterior.log_times.spread
        gains = softness * np.logaddexp(0, (np.log(best_s) - samples) / softness)
        # The more values a thread holds, the longer its unrolled code takes to compile.
        gains = gains / posterior.registers**_THRIFT
        is_long_shot = samples.mean(axis=0) > np.log(_LONG_SHOT * best_s)
        gains = np.where(is_long_shot, _NEXT_TO_NOTHING * gains, gains)
    gain: Array = (posterior.launches * gains).mean(axis=0)
    return gain


def propose(prior: Prior, seen: Seen) -> Proposal:
    """It depends on nothing but its arguments."""
    posteriors = [prior.posterior(model, seen) for model in prior.models]
    log_odds = _EVIDENCE_COUNTS * vector(posterior.log_odds for posterior in posteriors)
    best_s = min((outcome.time_s for outcome in seen.values() if outcome.time_s), default=None)
    gain = np.exp(log_odds - log_odds.max()) @ [_expected_gain(one, best_s) for one in posteriors]
    gain[list(seen)] = -np.inf
    index, likeliest = int(np.nanargmax(gain)), posteriors[int(log_odds.argmax())]
    predicted_s = float(np.exp(np.median(likeliest.log_times.samples[:, index])))
    return Proposal(index, predicted_s, likeliest.kind)


def spread_out(count: int, seen: Seen) -> Proposal:
    """Without a model: the middle of the longest stretch of the list that is untried."""
    before, after = max(pairwise([-1, *sorted(seen), count]), key=lambda ends: ends[1] - ends[0])
    return Proposal((before + after) // 2)


def search(
    choose: Callable[[Seen], Proposal], attempt: Callable[[int], Outcome], count: int, budget: int
) -> list[Trial]:
    """Try `budget` of `count` configurations, and more only while none has launched."""
    trials: list[Trial] = []
    seen: dict[int, Outcome] = {}
    while len(seen) < count:
        if len(seen) >= budget and any(outcome.time_s is not None for outcome in seen.values()):
            break
        proposal = choose(seen)
        seen[proposal.index] = attempt(proposal.index)
        trials.append(Trial(proposal, seen[proposal.index]))
    return trials


def winner(trials: Sequence[Trial]) -> Trial | None:
    launched = [trial for trial in trials if trial.outcome.time_s is not None]
    return min(launched, key=lambda trial: trial.outcome.time_s or 0.0, default=None)


@dataclass(frozen=True, kw_only=True)
class Tuning(PrintedResult):
    """What `hwperf.autotune` tried for one key."""

    kernel: str
    key: Mapping[str, Any]
    hardware: Hardware = field(repr=False)  # that the model took it to run on
    configs: Sequence[Settings] = field(repr=False)
    trials: Sequence[Trial] = field(repr=False)
    trying_s: float  # compiling and timing
    wall_s: float  # with the choosing

    @property
    def best(self) -> Trial | None:
        return winner(self.trials)

    @property
    def saved_s(self) -> float:
        """An estimate: as if each of the others would have taken as long as a mean try."""
        return self.trying_s * len(self.configs) / len(self.trials) - self.wall_s


def _chip_for(context: TuningContext, call: KernelCall) -> Hardware:
    try:
        return context.chip_for(call)
    except InputError as error:
        hw = load(DEFAULT_HARDWARE)
        context.warn_once(_("hwperf starts from what would suit {chip}.", chip=hw.name), error)
        return hw


class _Chooser:
    """It proposes by the model, and without it should that fail."""

    def __init__(self, context: TuningContext, hw: Hardware, call: KernelCall) -> None:
        self.context, self.hw, self.call = context, hw, call
        self.has_failed = False

    @cached_property
    def _weighed(self) -> tuple[Prior, list[int]]:
        values, hints = self.context.constants(self.hw), self.context.hints
        return prefiltered_prior(self.call, lambda some: models_of(self.hw, values, some, hints))

    def _by_the_model(self, seen: Seen) -> Proposal:
        prior, indices = self._weighed
        if len(seen) >= len(indices):
            return spread_out(len(self.call.configs), seen)
        proposal = propose(prior, {indices.index(index): one for index, one in seen.items()})
        return replace(proposal, index=indices[proposal.index])

    def __call__(self, seen: Seen) -> Proposal:
        if not self.has_failed:
            try:
                with np.errstate(all="ignore"):
                    return self._by_the_model(seen)
            except Exception as error:  # whatever went wrong here, the launch need not
                self.has_failed = True
                self.context.warn_once(_("hwperf tunes a kernel without its model."), error)
        return spread_out(len(self.call.configs), seen)


def tune(
    context: TuningContext,
    call: KernelCall,
    attempt: Callable[[int], Outcome],
    *,
    budget: int,
    kernel: str = "",
    key: Sequence[str] = (),
) -> Tuning:
    """`attempt` compiles and times the configuration at a place of `call.configs`."""
    started, tries_s = perf_counter(), []

    def clocked(index: int) -> Outcome:
        before = perf_counter()
        outcome = attempt(index)
        tries_s.append(perf_counter() - before)
        return outcome

    hw = _chip_for(context, call)
    trials = search(_Chooser(context, hw, call), clocked, len(call.configs), budget)
    return Tuning(
        kernel=kernel,
        key={name: str(call.arguments[name]) for name in key if name in call.arguments},
        hardware=hw,
        configs=call.configs,
        trials=trials,
        trying_s=sum(tries_s),
        wall_s=perf_counter() - started,
    )
