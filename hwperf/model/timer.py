"""A time belongs to a timer. docs/measuring.md describes each."""

from typing import TYPE_CHECKING

from hwperf.basics.keywords import Keyword, parse_choice
from hwperf.model.constants import Values

if TYPE_CHECKING:
    from hwperf.model.arrays import Array


class Timer(Keyword):
    COLD = "cold"  # one launch, after an L2 flush
    GRAPH = "graph"  # graph replay, back to back
    SUSTAINED = "sustained"  # for seconds, until the power cap has settled
    STREAM = "stream"  # back-to-back collectives, as nccl-tests times them

    @property
    def back_to_back(self) -> bool:
        return self is not Timer.COLD


SHORT_TIMERS = (Timer.COLD, Timer.GRAPH)
ESTIMATE_TIMERS = (*SHORT_TIMERS, Timer.SUSTAINED)
ROTATED_COPIES = 6  # operand sets that the graph and sustained timers cycle through


def launch_time(c: Values, back_to_back: "Array") -> "Array":
    time_s: Array = back_to_back * c["launch_graph_s"] + (1 - back_to_back) * c["launch_cold_s"]
    return time_s


def read_timer(timer: str) -> Timer:
    return parse_choice(timer, "timer", ESTIMATE_TIMERS)
