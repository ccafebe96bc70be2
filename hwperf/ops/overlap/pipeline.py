"""One rank's chunks as a pipeline.

The matmul runs in waves of tiles. Before it (all-gather), a wave waits until the chunks that hold
its rows have arrived. After it (reduce-scatter, all-reduce), a chunk leaves once the wave that
holds its last tile is done. The link carries one chunk at a time, each followed by a notify.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from hwperf.basics.keywords import Keyword


class IntervalKind(Keyword):
    COMPUTE = "compute"
    WAIT = "wait"
    TRANSFER = "transfer"
    NOTIFY = "notify"


ON_CORES = (IntervalKind.COMPUTE, IntervalKind.WAIT)
ON_LINK = (IntervalKind.TRANSFER, IntervalKind.NOTIFY)


@dataclass(frozen=True, slots=True)
class Interval:
    """A stretch of one rank's time."""

    kind: IntervalKind
    start_s: float
    end_s: float
    chunk: int | None = None


@dataclass(frozen=True, kw_only=True)
class StageTimes:
    start_s: float  # once the ranks have met
    waves: int
    compute_s: float  # all waves, on the cores that are left and beside the transfers
    transfer_s: float  # one chunk
    notify_s: float

    @property
    def wave_s(self) -> float:
        return self.compute_s / self.waves

    def sending(self, chunk: int, start_s: float) -> list[Interval]:
        sent_s = start_s + self.transfer_s
        return [
            Interval(IntervalKind.TRANSFER, start_s, sent_s, chunk),
            Interval(IntervalKind.NOTIFY, sent_s, sent_s + self.notify_s, chunk),
        ]


def gather_first(pace: StageTimes, first_waves: Sequence[int]) -> list[Interval]:
    """`first_waves[i]` is the first wave that reads chunk i."""
    spans: list[Interval] = []
    link_s, cores_s, done = pace.start_s, pace.start_s, 0
    for chunk, wave in enumerate(first_waves):
        spans += pace.sending(chunk, link_s)
        link_s = spans[-1].end_s
        if wave > done:
            spans.append(
                Interval(IntervalKind.COMPUTE, cores_s, cores_s + (wave - done) * pace.wave_s)
            )
            cores_s, done = spans[-1].end_s, wave
        if link_s > cores_s:
            spans.append(Interval(IntervalKind.WAIT, cores_s, link_s, chunk))
            cores_s = link_s
    return [
        *spans,
        Interval(IntervalKind.COMPUTE, cores_s, cores_s + (pace.waves - done) * pace.wave_s),
    ]


def compute_first(pace: StageTimes, waves_before: Sequence[int]) -> list[Interval]:
    """`waves_before[i]` is how many waves must finish before chunk i can leave."""
    link_s, end_s = pace.start_s, pace.start_s + pace.waves * pace.wave_s
    spans = [Interval(IntervalKind.COMPUTE, pace.start_s, end_s)]
    for chunk, waves in enumerate(waves_before):
        spans += pace.sending(chunk, max(link_s, pace.start_s + waves * pace.wave_s))
        link_s = spans[-1].end_s
    if link_s > end_s:
        spans.append(Interval(IntervalKind.WAIT, end_s, link_s, len(waves_before) - 1))
    return spans
