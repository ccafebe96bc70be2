"""Fusing a collective with a matmul: the best count of chunks, and of cores that copy them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.dtypes import output_bytes
from hwperf.basics.keywords import Keyword
from hwperf.hardware.spec import Hardware
from hwperf.ops.collective.model import CommEstimate
from hwperf.ops.collective.routes import NETWORK_HOP_S, NVLINK_SIMPLE_HOP_S, Protocol
from hwperf.ops.matmul.model import MatmulEstimate
from hwperf.ops.matmul.problem import Matmul
from hwperf.ops.overlap.pattern import OverlapPattern
from hwperf.ops.overlap.pipeline import Interval, StageTimes, compute_first, gather_first
from hwperf.report.result import Result


class Scope(Keyword):
    INTRA_NODE = "intra_node"
    INTER_NODE = "inter_node"


# A notify is a fence and a remote flag write, which is what a hop of NCCL's Simple protocol costs.
NOTIFY_S = {Scope.INTRA_NODE: NVLINK_SIMPLE_HOP_S, Scope.INTER_NODE: NETWORK_HOP_S[Protocol.SIMPLE]}
CORE_COPY_BYTES_PER_S = 20e9  # one core drives one NCCL channel, tuned for about 20 GB/s
_CHUNK_COUNTS = (1, 2, 3, 4, 6, 7, 8, 12, 14, 16, 24, 28, 32, 48, 64)


def exchanged_bytes(pattern: OverlapPattern, problem: Matmul) -> float:
    """The collective's buffer: the gathered A, or the partial C."""
    if pattern is OverlapPattern.ALL_GATHER_GEMM:
        return problem.m * problem.k * problem.element_bytes
    return problem.m * problem.n * output_bytes(problem.dtype)


@dataclass(frozen=True)
class Schedule:
    """One choice of chunks and communication cores, and how it plays out."""

    chunks: int
    comm_cores: int
    pace: StageTimes
    spans: Sequence[Interval] = field(repr=False)

    @cached_property
    def time_s(self) -> float:
        return max(span.end_s for span in self.spans)


@dataclass(frozen=True, kw_only=True)
class Overlap(Result):
    """The best plan, over whichever of the chunks and the communication cores is not given."""

    pattern: OverlapPattern
    matmul: MatmulEstimate = field(repr=False)
    comm: CommEstimate = field(repr=False)
    measured_comm_time_s: float | None = None
    given_chunks: int | None = None
    given_comm_cores: int | None = None

    @property
    def hardware(self) -> Hardware:
        return self.matmul.hardware

    @property
    def compute_time_s(self) -> float:
        return self.matmul.timing.time_s

    @property
    def comm_time_s(self) -> float:
        return self.measured_comm_time_s or self.comm.time_s

    @property
    def wire_s(self) -> float:
        """Signals replace the library's protocol, but not the time that the bytes take."""
        fastest_s = min(route.bandwidth_s for route in self.comm.routes)
        return fastest_s * (self.comm_time_s / self.comm.time_s)

    @cached_property
    def alternatives(self) -> list[Schedule]:
        """The best plan at each count of chunks."""
        usual = [n for n in _CHUNK_COUNTS if n <= self.matmul.problem.m]
        cores = _core_counts(self) if self.given_comm_cores is None else [self.given_comm_cores]
        return [
            min((_plan(self, chunks, count) for count in cores), key=lambda plan: plan.time_s)
            for chunks in ([self.given_chunks] if self.given_chunks else usual)
        ]

    @cached_property
    def plan(self) -> Schedule:
        return min(self.alternatives, key=lambda plan: plan.time_s)

    @property
    def time_s(self) -> float:
        return self.plan.time_s

    @property
    def serial_time_s(self) -> float:
        return self.compute_time_s + self.comm_time_s

    @property
    def exposed_time_s(self) -> float:
        return self.time_s - self.compute_time_s

    @property
    def speedup(self) -> float:
        return self.serial_time_s / self.time_s

    @property
    def scope(self) -> Scope:
        return Scope.INTER_NODE if self.comm.problem.node_count > 1 else Scope.INTRA_NODE

    def peer(self, rank: int, chunk: int) -> int | None:
        """The first rank that a chunk is exchanged with; None if it goes to all of them.

        Each rank starts at its neighbour, so that no two talk to the same peer at once.
        """
        ranks = self.comm.problem.ranks
        if self.pattern is OverlapPattern.GEMM_ALL_REDUCE or self.plan.chunks < ranks - 1:
            return None
        return (rank + 1 + chunk * (ranks - 1) // self.plan.chunks) % ranks


def _pace(x: Overlap, chunks: int, comm_cores: int, slots: int) -> StageTimes:
    hw, matmul, collective, wire_s = x.hardware, x.matmul, x.comm.problem, x.wire_s
    # Work spreads over fewer cores, and the transfers take their share of DRAM's time.
    busy_s = (x.compute_time_s - matmul.timing.launch_s) * hw.cores / (hw.cores - comm_cores)
    dram_load = min(1.0, matmul.dram_bytes / hw.dram.bandwidth / busy_s)
    if comm_cores:
        wire_s = max(wire_s, collective.bus_bytes / (comm_cores * CORE_COPY_BYTES_PER_S))
    return StageTimes(
        # Symmetric buffers are reused, so the ranks first meet at a barrier: an empty collective.
        start_s=matmul.timing.launch_s + min(route.latency_s for route in x.comm.routes),
        waves=ceil_div(matmul.blocks, slots),
        compute_s=busy_s + dram_load * 2 * collective.bus_bytes / hw.dram.bandwidth,
        transfer_s=wire_s / chunks,
        notify_s=collective.passes * NOTIFY_S[x.scope],
    )


def _plan(x: Overlap, chunks: int, comm_cores: int) -> Schedule:
    blocks, ranks = x.matmul.blocks, x.comm.problem.ranks
    slots = (x.hardware.cores - comm_cores) * int(x.matmul.grid.resident)
    pace = _pace(x, chunks, comm_cores, slots)
    # A rank's own rows need no transfer: they go first in a gather and last in a scatter.
    remote = 1 if x.pattern is OverlapPattern.GEMM_ALL_REDUCE else (ranks - 1) / ranks
    waves_each = blocks * remote / chunks / slots
    if x.pattern is OverlapPattern.ALL_GATHER_GEMM:
        own_waves = blocks * (1 - remote) / slots
        first_waves = [min(pace.waves - 1, int(own_waves + i * waves_each)) for i in range(chunks)]
        return Schedule(chunks, comm_cores, pace, gather_first(pace, first_waves))
    waves_before = [max(1, math.ceil((i + 1) * waves_each - 1e-9)) for i in range(chunks)]
    return Schedule(chunks, comm_cores, pace, compute_first(pace, waves_before))


def _core_counts(x: Overlap) -> list[int]:
    """Up to as many cores as fill the link. Vector cores of their own can copy at no cost."""
    hw = x.hardware
    if hw.has_vector_cores or hw.cores == 1:
        return [0]
    filling = math.ceil(x.comm.problem.bus_bytes / x.wire_s / CORE_COPY_BYTES_PER_S)
    return sorted({max(1, min(hw.cores // 2, filling) * eighths // 8) for eighths in range(1, 9)})
