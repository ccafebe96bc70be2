"""Fusing a collective with a matmul: each rank's chunks as a pipeline.

The matmul runs in waves of tiles. Before it (all-gather), a wave waits until the chunks that hold
its rows have arrived. After it (reduce-scatter, all-reduce), a chunk leaves once the wave that
holds its last tile is done. The link carries one chunk at a time, each followed by a notify.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.dtypes import DTYPE_BYTES, output_bytes
from hwperf.hardware.schema import Hardware
from hwperf.model.comm import NETWORK_HOP_S, NVLINK_SIMPLE_HOP_S, CommEstimate
from hwperf.model.config import Matmul
from hwperf.model.matmul import MatmulEstimate, Schedule
from hwperf.model.result import Result

PATTERNS = {
    "all-gather-gemm": "all-gather",
    "gemm-reduce-scatter": "reduce-scatter",
    "gemm-all-reduce": "all-reduce",
}
# A notify is a fence and a remote flag write, which is what a hop of NCCL's Simple protocol costs.
NOTIFY_S = {"intra_node": NVLINK_SIMPLE_HOP_S, "inter_node": NETWORK_HOP_S["Simple"]}
CORE_COPY_BYTES_PER_S = 20e9  # one core drives one NCCL channel, tuned for about 20 GB/s
_CHUNK_COUNTS = (1, 2, 3, 4, 6, 7, 8, 12, 14, 16, 24, 28, 32, 48, 64)


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one rank's time: `compute` or `wait` on its cores, `transfer` or `notify`."""

    kind: str
    start_s: float
    end_s: float
    chunk: int | None = None


@dataclass(frozen=True)
class Plan:
    """One choice of chunks and communication cores, and how it plays out."""

    chunks: int
    comm_cores: int
    waves: int
    compute_s: float  # all waves, on the cores that are left and beside the transfers
    transfer_s: float  # one chunk
    notify_s: float
    spans: tuple[Span, ...] = field(repr=False)

    @cached_property
    def time_s(self) -> float:
        return max(span.end_s for span in self.spans)


@dataclass(frozen=True)
class Overlap(Result):
    hardware: Hardware = field(repr=False)
    pattern: str
    matmul: MatmulEstimate = field(repr=False)
    comm: CommEstimate = field(repr=False)
    compute_time_s: float
    comm_time_s: float
    comm_measured: bool
    plan: Plan
    alternatives: tuple[Plan, ...] = field(repr=False)  # the best at each chunk count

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
    def scope(self) -> str:
        return _scope(self.comm)

    def peer(self, rank: int, chunk: int) -> int | None:
        """The first rank that a chunk is exchanged with; None if it goes to all of them.

        Each rank starts at its neighbour, so that no two talk to the same peer at once.
        """
        ranks = self.comm.collective.ranks
        if self.pattern == "gemm-all-reduce" or (self.plan.chunks < ranks - 1):
            return None
        return (rank + 1 + chunk * (ranks - 1) // self.plan.chunks) % ranks


def _scope(comm: CommEstimate) -> str:
    return "inter_node" if comm.collective.nodes > 1 else "intra_node"


def exchanged_bytes(pattern: str, problem: Matmul) -> float:
    """The collective's buffer: the gathered A, or the partial C."""
    if pattern == "all-gather-gemm":
        return problem.m * problem.k * DTYPE_BYTES[problem.dtype]
    return problem.m * problem.n * output_bytes(problem.dtype)


def _gather_first(
    start_s: float, wave_s: float, waves: int, marks: list[int], transfer_s: float, notify_s: float
) -> list[Span]:
    """`marks[i]` is the first wave that reads chunk i."""
    spans, link, cores, done = [], start_s, start_s, 0
    for chunk, wave in enumerate(marks):
        spans.append(Span("transfer", link, link + transfer_s, chunk))
        spans.append(Span("notify", link + transfer_s, link := link + transfer_s + notify_s, chunk))
        if wave > done:
            spans.append(Span("compute", cores, cores := cores + (wave - done) * wave_s))
            done = wave
        if link > cores:
            spans.append(Span("wait", cores, cores := link, chunk))
    return [*spans, Span("compute", cores, cores + (waves - done) * wave_s)]


def _compute_first(
    start_s: float, wave_s: float, waves: int, marks: list[int], transfer_s: float, notify_s: float
) -> list[Span]:
    """`marks[i]` is how many waves must finish before chunk i can leave."""
    end_s = start_s + waves * wave_s
    spans, link = [Span("compute", start_s, end_s)], start_s
    for chunk, wave in enumerate(marks):
        link = max(link, start_s + wave * wave_s)
        spans.append(Span("transfer", link, link + transfer_s, chunk))
        spans.append(Span("notify", link + transfer_s, link := link + transfer_s + notify_s, chunk))
    return spans + ([Span("wait", end_s, link, len(marks) - 1)] if link > end_s else [])


def _plan(
    pattern: str, s: Schedule, comm: CommEstimate, wire_s: float, chunks: int, comm_cores: int
) -> Plan:
    hw, x = comm.hardware, comm.collective
    slots = (hw.cores - comm_cores) * s.resident
    waves = ceil_div(s.blocks, slots)
    # Work spreads over fewer cores, and the transfers take their share of DRAM's time.
    busy_s = (s.time_s - s.launch_s) * hw.cores / (hw.cores - comm_cores)
    wire_bytes = x.bus_bytes
    dram_load = min(1.0, s.dram_bytes / hw.dram.bandwidth / busy_s)
    compute_s = busy_s + dram_load * 2 * wire_bytes / hw.dram.bandwidth
    if comm_cores:
        wire_s = max(wire_s, wire_bytes / (comm_cores * CORE_COPY_BYTES_PER_S))
    transfer_s, notify_s = wire_s / chunks, x.passes * NOTIFY_S[_scope(comm)]
    # A rank's own rows need no transfer: they go first in a gather and last in a scatter.
    remote = 1 if pattern == "gemm-all-reduce" else (x.ranks - 1) / x.ranks
    per_chunk = s.blocks * remote / chunks / slots
    if pattern == "all-gather-gemm":
        own = s.blocks * (1 - remote) / slots
        marks = [min(waves - 1, int(own + i * per_chunk)) for i in range(chunks)]
        play = _gather_first
    else:
        marks = [max(1, math.ceil((i + 1) * per_chunk - 1e-9)) for i in range(chunks)]
        play = _compute_first
    # Symmetric buffers are reused, so the ranks first meet at a barrier: an empty collective.
    start_s = s.launch_s + min(route.latency_s for route in (comm.route, *comm.alternatives))
    spans = play(start_s, compute_s / waves, waves, marks, transfer_s, notify_s)
    return Plan(chunks, comm_cores, waves, compute_s, transfer_s, notify_s, tuple(spans))


def _core_counts(hw: Hardware, comm: CommEstimate, wire_s: float) -> list[int]:
    """Up to as many cores as fill the link. An NPU's vector cores copy while its cubes multiply."""
    if hw.is_npu or hw.cores == 1:
        return [0]
    x = comm.collective
    enough = min(hw.cores // 2, math.ceil(x.bus_bytes / wire_s / CORE_COPY_BYTES_PER_S))
    return sorted({max(1, enough * eighths // 8) for eighths in range(1, 9)})


def overlap(
    pattern: str,
    matmul: MatmulEstimate,
    comm: CommEstimate,
    comm_time_s: float | None = None,
    chunks: int | None = None,
    comm_cores: int | None = None,
) -> Overlap:
    """The best plan, over whichever of `chunks` and `comm_cores` is not given."""
    hw, s = matmul.hardware, matmul.schedule
    assert s is not None  # the library always has a kernel that fits
    # Signals replace the library's protocol, but not the time that the bytes take.
    fastest = min(route.bandwidth_s for route in (comm.route, *comm.alternatives))
    wire_s = fastest * (comm_time_s / comm.time_s if comm_time_s else 1)
    counts = [chunks] if chunks else [n for n in _CHUNK_COUNTS if n <= matmul.problem.m]
    cores = _core_counts(hw, comm, wire_s) if comm_cores is None else [comm_cores]
    plans = tuple(
        min((_plan(pattern, s, comm, wire_s, n, c) for c in cores), key=lambda plan: plan.time_s)
        for n in counts
    )
    return Overlap(
        hw, pattern, matmul, comm, s.time_s, comm_time_s or comm.time_s, comm_time_s is not None,
        min(plans, key=lambda plan: plan.time_s), plans,
    )  # fmt: skip
