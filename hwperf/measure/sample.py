"""What was seen when something ran. This imports no torch."""

from typing import Annotated

from hwperf.basics.schema import Count, Flag, Positive, Schema, Text, choice
from hwperf.model.timer import Timer


class Sample(Schema):
    """`time_s` is a median, or None if nothing was timed."""

    timer: Annotated[Timer, choice("timer", Timer)]
    tried: Count | None = None  # configurations that were timed to choose this one
    correct: Flag | None = None
    time_s: Positive | None = None
    time_p20_s: Positive | None = None
    time_p80_s: Positive | None = None
    watts: Positive | None = None
    idle_watts: Positive | None = None
    clock_hz: Positive | None = None
    source: Text | None = None  # of a figure that others published

    @property
    def joules(self) -> float | None:
        return self.watts and self.time_s and self.watts * self.time_s

    @property
    def net_joules(self) -> float | None:
        """Above what the idle board draws."""
        if not (self.watts and self.idle_watts and self.time_s):
            return None
        return (self.watts - self.idle_watts) * self.time_s

    @property
    def outcome(self) -> float | None:
        """What the model is judged on: joules where power was read, and otherwise seconds.

        A kernel that gave a wrong result may have skipped any amount of its work.
        """
        if self.correct is False:
            return None
        return self.joules if self.watts else self.time_s
