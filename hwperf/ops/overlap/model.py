"""Overlaps a collective with a matmul, and finds the best counts of chunks and of copying cores."""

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


# To say that a chunk is ready, a rank sets a flag on its peer. NCCL's Simple protocol does too.
NOTIFY_S = {Scope.INTRA_NODE: NVLINK_SIMPLE_HOP_S, Scope.INTER_NODE: NETWORK_HOP_S[Protocol.SIMPLE]}
CORE_COPY_BYTES_PER_S = 20e9  # one core drives one NCCL channel, tuned for about 20 GB/s
_CHUNK_COUNTS = (1, 2, 3, 4, 6, 7, 8, 12, 14, 16, 24, 28, 32, 48, 64)


def exchanged_bytes(pattern: OverlapPattern, problem: Matmul) -> float:
    """Returns the size of the collective's buffer: the gathered A, or the partial C."""
    if pattern is OverlapPattern.ALL_GATHER_GEMM:
        return problem.m * problem.k * problem.element_bytes
    return problem.m * problem.n * output_bytes(problem.dtype)


@dataclass(frozen=True)
class Schedule:
    """The timeline that results from one number of chunks and one number of copying cores."""

    chunks: int
    comm_cores: int
    stages: StageTimes
    spans: Sequence[Interval] = field(repr=False)

    @cached_property
    def time_s(self) -> float:
        return max(span.end_s for span in self.spans)


@dataclass(frozen=True, kw_only=True)
class Overlap(Result):
    """An overlapped matmul and collective, with the best chunks and copying cores if not given."""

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
        """The collective's time without its latency, which the fused kernel's signals replace."""
        fastest_s = min(route.bandwidth_s for route in self.comm.routes)
        return fastest_s * (self.comm_time_s / self.comm.time_s)

    @cached_property
    def alternatives(self) -> list[Schedule]:
        """The best schedule for each number of chunks."""
        counts = [n for n in _CHUNK_COUNTS if n <= self.matmul.problem.m]
        cores = _core_counts(self) if self.given_comm_cores is None else [self.given_comm_cores]
        return [
            min((_schedule(self, chunks, count) for count in cores), key=lambda plan: plan.time_s)
            for chunks in ([self.given_chunks] if self.given_chunks else counts)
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
        """The time beyond the matmul alone: the communication that the overlap fails to hide."""
        return self.time_s - self.compute_time_s

    @property
    def speedup(self) -> float:
        return self.serial_time_s / self.time_s

    @property
    def scope(self) -> Scope:
        return Scope.INTER_NODE if self.comm.problem.node_count > 1 else Scope.INTRA_NODE

    def peer(self, rank: int, chunk: int) -> int | None:
        """Returns the first rank that a chunk is exchanged with, or None if it goes to all.

        Each rank starts at its neighbour, so that no two talk to the same peer at once.
        """
        ranks = self.comm.problem.ranks
        if self.pattern is OverlapPattern.GEMM_ALL_REDUCE or self.plan.chunks < ranks - 1:
            return None
        return (rank + 1 + chunk * (ranks - 1) // self.plan.chunks) % ranks


def _stage_times(overlap: Overlap, chunks: int, comm_cores: int, slots: int) -> StageTimes:
    """Returns the times of the pipeline's stages, which `pipeline` lays out to find the waits.

        compute = (matmul - launch) * cores / (cores - copying cores)
                + DRAM load * 2 * bus bytes / bandwidth
        transfer = max(wire time, bus bytes / (copying cores * 20 GB/s)) / chunks
        time = launch + barrier + compute + waits for the link

    The transfers slow the matmul only as far as it keeps DRAM busy (its DRAM load, from 0 to 1).
    This is the project's own derivation, with nothing fitted. It misses the published runs in
    docs/communication.md by -41% to +21%, and does worst on all-gathers on Ascend.
    """
    hw, matmul, comm = overlap.hardware, overlap.matmul, overlap.comm
    collective, wire_s = comm.problem, overlap.wire_s
    busy_s = (overlap.compute_time_s - matmul.timing.launch_s) * hw.cores / (hw.cores - comm_cores)
    dram_load = min(1.0, matmul.dram_bytes / hw.dram.bandwidth / busy_s)
    if comm_cores:
        wire_s = max(wire_s, collective.bus_bytes / (comm_cores * CORE_COPY_BYTES_PER_S))
    return StageTimes(
        # The ranks wait for each other before they reuse a buffer. That costs one latency.
        start_s=matmul.timing.launch_s + min(route.latency_s for route in comm.routes),
        waves=ceil_div(matmul.blocks, slots),
        compute_s=busy_s + dram_load * 2 * collective.bus_bytes / hw.dram.bandwidth,
        transfer_s=wire_s / chunks,
        notify_s=collective.passes * NOTIFY_S[overlap.scope],
    )


def _schedule(overlap: Overlap, chunks: int, comm_cores: int) -> Schedule:
    """Works out which wave needs or finishes each chunk, and lays out the pipeline."""
    blocks, ranks = overlap.matmul.blocks, overlap.comm.problem.ranks
    slots = (overlap.hardware.cores - comm_cores) * int(overlap.matmul.grid.resident)
    stages = _stage_times(overlap, chunks, comm_cores, slots)
    # A rank's own rows need no transfer: they go first in a gather and last in a scatter.
    remote = 1 if overlap.pattern is OverlapPattern.GEMM_ALL_REDUCE else (ranks - 1) / ranks
    waves_each = blocks * remote / chunks / slots
    if overlap.pattern is OverlapPattern.ALL_GATHER_GEMM:
        own_waves = blocks * (1 - remote) / slots
        last_wave = stages.waves - 1
        first_waves = [min(last_wave, int(own_waves + i * waves_each)) for i in range(chunks)]
        return Schedule(chunks, comm_cores, stages, gather_first(stages, first_waves))
    waves_before = [max(1, math.ceil((i + 1) * waves_each - 1e-9)) for i in range(chunks)]
    return Schedule(chunks, comm_cores, stages, compute_first(stages, waves_before))


def _core_counts(overlap: Overlap) -> list[int]:
    """Lists counts of copying cores to try, up to what fills the link; [0] if vector cores copy."""
    hw = overlap.hardware
    if hw.has_vector_cores or hw.cores == 1:
        return [0]
    filling = math.ceil(overlap.comm.problem.bus_bytes / overlap.wire_s / CORE_COPY_BYTES_PER_S)
    return sorted({max(1, min(hw.cores // 2, filling) * eighths // 8) for eighths in range(1, 9)})
