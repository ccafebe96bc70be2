"""The ways to time a kernel. Each gives a different time, as docs/measuring.md describes."""

from typing import TYPE_CHECKING

from hwperf.basics.keywords import Keyword, parse_choice
from hwperf.model.constants import Values

if TYPE_CHECKING:
    from hwperf.model.arrays import Array


class Timer(Keyword):
    COLD = "cold"  # one launch, after L2 has been flushed
    GRAPH = "graph"  # launches back to back, replayed from a CUDA graph
    SUSTAINED = "sustained"  # launches back to back for seconds, so the power cap settles
    STREAM = "stream"  # collectives back to back, as nccl-tests times them

    @property
    def back_to_back(self) -> bool:
        return self is not Timer.COLD


SHORT_TIMERS = (Timer.COLD, Timer.GRAPH)
ESTIMATE_TIMERS = (*SHORT_TIMERS, Timer.SUSTAINED)
ROTATED_COPIES = 6  # the copies of the operands that the graph and sustained timers cycle through


def launch_time(constants: Values, back_to_back: "Array") -> "Array":
    """Returns the fixed cost of one launch in seconds, which depends on the timer."""
    graph_s, cold_s = constants["launch_graph_s"], constants["launch_cold_s"]
    time_s: Array = back_to_back * graph_s + (1 - back_to_back) * cold_s
    return time_s


def read_timer(timer: str) -> Timer:
    return parse_choice(timer, "timer", ESTIMATE_TIMERS)
