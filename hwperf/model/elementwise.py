"""The calibrated estimate of a streaming kernel such as a vector add."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hwperf.basics.arithmetic import ceil_div, is_power_of_two, round_up
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array, cold_share, flush_bytes, launch_time, soft_max, vector
from hwperf.model.constants import Constants, Values
from hwperf.model.result import Result

DEFAULT_BLOCK = 1024
TENSORS = 3  # two inputs and an output
_WARPS = 4
_TRITON_MAX_BLOCK = 1 << 20


@dataclass(frozen=True, slots=True)
class Stream:
    """n elements through a kernel. Without a block, torch's own kernel runs it.

    An unfused expression takes several `launches`, and passes over more than three `arrays`.
    """

    n: int
    dtype: str
    block: int | None = None
    timer: str = "cold"
    multibuffer: bool = True
    arrays: int = TENSORS
    launches: int = 1

    @property
    def bytes(self) -> float:
        """What the operation must move, however it is run."""
        return TENSORS * self.n * DTYPE_BYTES[self.dtype]


def buffer_bytes(hw: Hardware, stream: Stream, block: int) -> int:
    """What a block takes of a vector core's buffer."""
    one = round_up(int(np.ceil(block * DTYPE_BYTES[stream.dtype])), hw.shared.granule)
    return TENSORS * (2 if stream.multibuffer else 1) * one


def default_block(hw: Hardware, stream: Stream) -> int:
    """1024, or on an NPU the largest power of two that fits and leaves no vector core idle."""
    if hw.vector_buffer is None:
        return DEFAULT_BLOCK
    # A dtype that the vector unit lacks is widened to fp32 in the buffer.
    size = DTYPE_BYTES[stream.dtype] if stream.dtype in hw.vector.fma_per_clock else 4
    room = hw.vector_buffer.capacity / (TENSORS * (2 if stream.multibuffer else 1) * size)
    share = max(256, stream.n // (hw.cores * hw.vector.per_core))
    return 1 << (max(1, int(min(room, share))).bit_length() - 1)


def grid_limit(hw: Hardware) -> int:
    """The most blocks in a one-dimensional grid."""
    return hw.max_programs or (hw.threads.max_grid[0] if hw.threads else 0)


def obstacles(hw: Hardware, stream: Stream) -> list[str]:
    """What stops a given block from launching as one program a block."""
    if (block := stream.block) is None:
        return []
    found = {
        "buffer": hw.vector_buffer and buffer_bytes(hw, stream, block) > hw.vector_buffer.capacity,
        "grid": ceil_div(stream.n, block) > grid_limit(hw),
        "block": block > _TRITON_MAX_BLOCK or not (hw.is_npu or is_power_of_two(block)),
    }
    return [name for name, broken in found.items() if broken]


def working_launch(hw: Hardware, stream: Stream) -> tuple[int, int]:
    """A block that fits, and its grid. Past the grid limit, a program a core loops over blocks."""
    block = default_block(hw, stream)
    programs = ceil_div(stream.n, block)
    if hw.max_programs and programs > hw.max_programs:
        programs = hw.cores * hw.vector.per_core
    return block, programs


@dataclass(frozen=True)
class Streams:
    """Many streams as arrays."""

    bytes: Array
    footprint_bytes: Array
    blocks: Array
    launches: Array
    graph: Array


def streams_of(hw: Hardware, streams: Sequence[Stream]) -> Streams:
    return Streams(
        vector(s.bytes * s.arrays / TENSORS for s in streams),
        vector(s.bytes for s in streams),
        vector(ceil_div(s.n, s.block or default_block(hw, s)) * s.launches for s in streams),
        vector(s.launches for s in streams),
        vector(s.timer == "graph" for s in streams),
    )


def time_streams(hw: Hardware, c: Values, x: Streams) -> dict[str, Array]:
    """Launch, plus the soft maximum of DRAM, L2, block dispatch and the cores' own pace."""
    cold = cold_share(hw, c, x.graph, x.footprint_bytes)
    dram_bytes = x.bytes * cold + flush_bytes(hw, c, x.graph, x.bytes * 2 / 3)
    cores = hw.cores * hw.vector.per_core
    resident = (
        min(hw.threads.blocks_per_core, hw.threads.warps_per_core / _WARPS) if hw.threads else 1
    )
    per_core = np.ceil(x.blocks / cores)
    core_cycles = per_core * x.bytes / x.blocks / c["block_bytes_per_clock"]
    core_cycles = core_cycles + (np.ceil(per_core / resident) - 1) * c["block_cycles"]
    pipes = {
        "dram_s": dram_bytes / (hw.dram.bandwidth * c["dram_efficiency"]),
        "l2_s": x.bytes / (hw.l2_bytes_per_s * min(1, c["l2_efficiency"])),
        "dispatch_s": x.blocks * c["dispatch_cycles"] / hw.clock,
        "cores_s": core_cycles / hw.clock,
    }
    launch_s = x.launches * (launch_time(c, x.graph) + c["block_cycles"] / hw.clock)
    if (x.launches > 1).any():  # the timer's own cost is paid once
        launch_s -= (x.launches - 1) * np.maximum(0, launch_time(c, x.graph) - c["launch_graph_s"])
    time_s = launch_s + soft_max(c["pipe_overlap"], *pipes.values())
    return pipes | {"dram_bytes": dram_bytes, "launch_s": launch_s, "time_s": time_s}


@dataclass(frozen=True)
class StreamEstimate(Result):
    """`time_s` is None when the block does not fit; `looped_time_s` ignores that."""

    hardware: Hardware = field(repr=False)
    stream: Stream
    constants: Constants = field(repr=False)
    obstacles: tuple[str, ...]
    dram_s: float
    l2_s: float
    dispatch_s: float
    cores_s: float
    dram_bytes: float
    launch_s: float
    looped_time_s: float

    @property
    def fits(self) -> bool:
        return not self.obstacles

    @property
    def time_s(self) -> float | None:
        return self.looped_time_s if self.fits else None

    @property
    def band_s(self) -> tuple[float | None, float | None]:
        return self.constants.interval(self.time_s, self.stream.timer)

    @property
    def bound_time_s(self) -> float:
        return self.stream.bytes / self.hardware.dram.bandwidth

    @property
    def bytes_per_s(self) -> float | None:
        return self.time_s and self.stream.bytes / self.time_s

    @property
    def block(self) -> int:
        return self.stream.block or default_block(self.hardware, self.stream)

    @property
    def blocks(self) -> int:
        return ceil_div(self.stream.n, self.block)

    @property
    def limiter(self) -> str:
        if self.obstacles:
            return "does not fit"
        costs = {
            name: getattr(self, f"{name}_s")
            for name in ("dram", "l2", "dispatch", "cores", "launch")
        }
        return max(costs, key=costs.__getitem__)


def estimate_streams(
    hw: Hardware, streams: Sequence[Stream], constants: Constants
) -> list[StreamEstimate]:
    terms = time_streams(hw, constants.values, streams_of(hw, streams))
    return [
        StreamEstimate(hw, stream, constants, tuple(obstacles(hw, stream)), *times)
        for stream, times in zip(streams, np.array(list(terms.values())).T.tolist(), strict=True)
    ]
