"""What to expect of every configuration, after trying a few.

The compiler's figures correct the guesses at shared memory and registers. From those the model
works out the times again, and the timings then correct these. All three are held as logarithms.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hwperf.model.arrays import Array
from hwperf.tuning.call import Call
from hwperf.tuning.correction import Corrected, Doubts, correct
from hwperf.tuning.dice import Dice
from hwperf.tuning.likeness import IN_RESOURCES, IN_TIME
from hwperf.tuning.sketch import Reading, Sketch, times_s

_SHARED = Doubts(noise=0.003, level=0.05)
_REGISTERS = Doubts(noise=0.002, level=0.1)
_TIMES = Doubts(noise=0.024, level=0.2, trust=0.6)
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
class Belief:
    reading: Reading
    log_times: Corrected
    launches: Array  # the chance of it, under each guess
    registers: Array  # that a thread wants, as a mean over the guesses
    log_odds: float  # of the reading


class Prior:
    """All that is known before anything is compiled."""

    def __init__(self, call: Call, sketches: Sequence[Sketch]) -> None:
        self.call, self.sketches = call, sketches
        self._alike_in_time = IN_TIME.among(call)
        self._alike_in_resources = IN_RESOURCES.among(call)
        dice = Dice(purpose=1)
        self._shared_errors = dice.errors(self._alike_in_resources)
        self._register_errors = dice.errors(self._alike_in_resources)

    def _shared(self, sketch: Sketch, seen: Seen) -> Corrected:
        error = sketch.shared_error * sketch.doubt
        known = {
            place: np.log(outcome.shared_bytes + _SHARED_OFFSET)
            for place, outcome in seen.items()
            if outcome.shared_bytes is not None
        }
        guesses = np.log(sketch.shared_bytes + _SHARED_OFFSET)
        guesses = guesses + bool(seen) * error * self._shared_errors
        return correct(guesses, error**2 * self._alike_in_resources, known, _SHARED)

    def _registers(self, sketch: Sketch, seen: Seen) -> Corrected:
        """Those that a thread wants, and so with those that it spills."""
        error = _REGISTER_ERROR * sketch.doubt
        known = {
            place: np.log(outcome.registers + (outcome.spills or 0))
            for place, outcome in seen.items()
            if outcome.registers
        }
        guesses = np.log(np.maximum(sketch.registers, _FEWEST_REGISTERS))
        guesses = guesses + error * self._register_errors
        return correct(guesses, error**2 * self._alike_in_resources, known, _REGISTERS)

    def _times(self, sketch: Sketch, guesses: Array, seen: Seen) -> Corrected:
        guesses = np.minimum(guesses, guesses.min(axis=1, keepdims=True) + _HOPELESS)
        typical = np.median(guesses, axis=0)
        error = _TIME_ERROR * sketch.doubt + _SLOW_ERROR * (typical - typical.min())
        known = {place: np.log(one.time_s) for place, one in seen.items() if one.time_s}
        return correct(guesses, np.outer(error, error) * self._alike_in_time, known, _TIMES)

    def belief(self, sketch: Sketch, seen: Seen) -> Belief:
        shared, registers = self._shared(sketch, seen), self._registers(sketch, seen)
        shared_bytes = np.maximum(0, np.round(np.exp(shared.guesses)) - _SHARED_OFFSET)
        compiled = [place for place, outcome in seen.items() if outcome.registers]
        is_compiled = np.isin(np.arange(len(self.call.configs)), compiled)
        modelled_s = times_s(sketch, shared_bytes, np.exp(registers.guesses), is_compiled)
        times = self._times(sketch, np.log(modelled_s), seen)
        fits = shared_bytes <= sketch.hw.shared.per_block
        evidence = sum(part.log_likelihood for part in (shared, registers, times))
        return Belief(
            reading=sketch.reading,
            log_times=times,
            launches=fits * np.where(sketch.breaks_a_rule, _RULE_IS_WRONG, 1),
            registers=np.exp(registers.guesses.mean(axis=0)),
            log_odds=np.log(sketch.odds) + evidence,
        )
