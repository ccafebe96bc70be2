"""Which configuration to try next. Nothing here touches Triton or a device."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hwperf.model.arrays import Array, vector
from hwperf.tuning.belief import Belief, Outcome, Prior, Seen
from hwperf.tuning.sketch import Reading

_EXPLORING = 0.6  # times a time's spread: how far the hope goes that it beats what is guessed
_LONG_SHOT = 2.5  # times the best so far, from which a configuration is left to the very last
_NEXT_TO_NOTHING = 1e-30
_THRIFT = 0.5  # the power of its registers by which a try is taken to cost
_EVIDENCE_COUNTS = 0.5  # less than in full, since none of the readings is exactly right


@dataclass(frozen=True)
class Proposal:
    """The prediction is that of the likeliest reading. Without a model there is neither."""

    place: int
    predicted_s: float | None = None
    reading: Reading | None = None


@dataclass(frozen=True)
class Trial:
    proposal: Proposal
    outcome: Outcome


def _promise(belief: Belief, best_s: float | None) -> Array:
    """The gain to expect from trying each configuration."""
    guesses = belief.log_times.guesses
    if best_s is None:
        gains = np.exp(guesses.min(axis=1, keepdims=True) - guesses)  # its share of the best speed
    else:
        # A soft max(0, x) of how much faster it is than the best so far.
        softness = _EXPLORING * belief.log_times.spread
        gains = softness * np.logaddexp(0, (np.log(best_s) - guesses) / softness)
        # The more values a thread holds, the longer its unrolled code takes to compile.
        gains = gains / belief.registers**_THRIFT
        is_long_shot = guesses.mean(axis=0) > np.log(_LONG_SHOT * best_s)
        gains = np.where(is_long_shot, _NEXT_TO_NOTHING * gains, gains)
    promise: Array = (belief.launches * gains).mean(axis=0)
    return promise


def propose(prior: Prior, seen: Seen) -> Proposal:
    """It depends on nothing but its arguments."""
    beliefs = [prior.belief(sketch, seen) for sketch in prior.sketches]
    log_odds = _EVIDENCE_COUNTS * vector(belief.log_odds for belief in beliefs)
    best_s = min((outcome.time_s for outcome in seen.values() if outcome.time_s), default=None)
    promise = np.exp(log_odds - log_odds.max()) @ [_promise(one, best_s) for one in beliefs]
    promise[list(seen)] = -np.inf
    place, likeliest = int(np.nanargmax(promise)), beliefs[int(log_odds.argmax())]
    predicted_s = float(np.exp(np.median(likeliest.log_times.guesses[:, place])))
    return Proposal(place, predicted_s, likeliest.reading)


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
        seen[proposal.place] = attempt(proposal.place)
        trials.append(Trial(proposal, seen[proposal.place]))
    return trials


def winner(trials: Sequence[Trial]) -> Trial | None:
    launched = [trial for trial in trials if trial.outcome.time_s is not None]
    return min(launched, key=lambda trial: trial.outcome.time_s or 0.0, default=None)
