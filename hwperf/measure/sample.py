"""The result of one measurement. This module does not import torch, so it loads anywhere."""

from typing import Annotated

from hwperf.basics.schema import Count, Flag, Positive, Schema, Text, choice
from hwperf.model.timer import Timer


class Sample(Schema):
    """One measured kernel. `time_s` is the median time, or None if nothing was timed."""

    timer: Annotated[Timer, choice("timer", Timer)]
    tried: Count | None = None  # the number of configurations that were timed to choose this one
    correct: Flag | None = None
    time_s: Positive | None = None
    time_p20_s: Positive | None = None
    time_p80_s: Positive | None = None
    watts: Positive | None = None
    idle_watts: Positive | None = None
    clock_hz: Positive | None = None
    source: Text | None = None  # where the figure came from, if others published it

    @property
    def joules(self) -> float | None:
        return self.watts and self.time_s and self.watts * self.time_s

    @property
    def net_joules(self) -> float | None:
        """The energy of one launch, less what the idle board would have used in that time."""
        if not (self.watts and self.idle_watts and self.time_s):
            return None
        return (self.watts - self.idle_watts) * self.time_s

    @property
    def outcome(self) -> float | None:
        """The figure that the model is scored on: joules if power was read, or else seconds.

        A wrong result gives None, because the kernel may have skipped any amount of its work.
        """
        if self.correct is False:
            return None
        return self.joules if self.watts else self.time_s
