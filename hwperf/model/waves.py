"""The time of a tiled matmul, wave by wave. docs/model.md derives each term.

Arrays have one row a problem and one column a candidate kernel. Times are in cycles of the chip's
top clock, unless the name ends in `_s`.
"""

from dataclasses import dataclass, fields, replace
from typing import TypeVar

import numpy as np

from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array, cold_share, flush_bytes, launch_time, miss_share, soft_max
from hwperf.model.constants import Values

T = TypeVar("T")
LINE_BYTES = 128
MEMORY_OVERLAP = 4.0  # exponent between DRAM and L2
LATENCY_OVERLAP = 2.0  # between latency and bandwidth: queues grow before a pipe is full


@dataclass(frozen=True)
class Kernels:
    """Problems and the kernels that might run them, reduced to what the timing needs."""

    m: Array
    n: Array
    k: Array
    graph: Array
    in_bytes: Array
    out_bytes: Array
    flops_per_cycle: Array  # of one core
    flop_weight: Array  # energy of a FLOP, relative to a 16-bit matrix FLOP
    bm: Array
    bn: Array
    bk: Array
    steps: Array  # k steps of one block
    stages: Array
    resident: Array  # blocks on one core
    split: Array
    group_m: Array
    load_bytes: Array  # of one block in one step
    straddled_bytes: Array  # fetched beside them, where rows do not start on a cache line
    narrow_loads: Array  # warp-wide loads of under 16 bytes a thread
    shared_bytes: Array  # read and written in one step
    store_bytes: Array  # of one block
    fill_bytes: Array  # that the threads themselves request in the prologue
    spills: Array  # spilled registers x warps
    warp_mma: Array  # mma.sync on a chip that has something faster
    serial: Array  # too few stages to load and multiply at once
    persistent: Array  # a block's epilogue overlaps its next tile's loop
    cut_m: Array  # pieces that each tile of the last wave is cut into, down and across
    cut_n: Array
    grain: Array  # pieces that a tile is cut into to run beside whole ones, in the same wave


@dataclass(frozen=True)
class Wave:
    """Blocks that run at once. The first five terms compete within one k step."""

    matrix: Array
    shared: Array
    l2: Array
    dram: Array
    latency: Array
    per_core: Array  # blocks on the fullest core
    loading: Array  # l2, dram and latency together
    working: Array  # matrix and shared together
    alone: Array  # one block's step with its barrier, which nothing can shorten
    step: Array
    epilogue: Array
    overlap: Array
    total: Array


@dataclass(frozen=True)
class Timing:
    blocks: Array
    full_waves: Array  # before the last one, which is the tail even when it is full
    tail_blocks: Array
    read_bytes: Array
    dram_bytes: Array
    full: Wave
    tail: Wave
    launch_s: Array
    start_s: Array
    waves_s: Array
    tail_s: Array
    split_s: Array
    power_s: Array
    time_s: Array


def take(arrays: T, columns: Array) -> T:
    """One candidate of each row."""
    chosen = {}
    for item in fields(arrays):  # type: ignore[arg-type]
        value = getattr(arrays, item.name)
        wide = value.ndim == 2 and value.shape[1] > 1
        rows = np.arange(len(columns)) if wide and len(value) > 1 else 0
        chosen[item.name] = value[rows, columns][:, None] if wide else value
    return replace(arrays, **chosen)  # type: ignore[type-var]


def _dram_traffic(hw: Hardware, c: Values, x: Kernels, blocks: Array) -> tuple[Array, Array, Array]:
    """Bytes read and written in all, and the share of operands that start in DRAM.

    The blocks of a wave cover a patch of C and share its panels. A's panel is read again by each
    wave of a group, and all of B by each group; those re-reads miss once L2 has lost them.
    """
    tiles_m, tiles_n = np.ceil(x.m / x.bm), np.ceil(x.n / x.bn)
    a, b, out = x.m * x.k * x.in_bytes, x.k * x.n * x.in_bytes, x.m * x.n * x.out_bytes
    at_once = np.minimum(blocks, hw.cores * x.resident) / x.split
    rows = np.minimum(tiles_m, np.maximum(x.group_m, at_once / tiles_n))
    columns = np.clip(at_once / rows, 1, tiles_n)
    panel_a, panel_b = a * rows / tiles_m, b * columns / tiles_n
    cold = cold_share(hw, c, x.graph, a + b + out)
    read = (
        (a + b) * cold
        + a * (tiles_n / columns - 1) * miss_share(hw, c, panel_a + panel_b)
        + b * (tiles_m / rows - 1) * miss_share(hw, c, panel_a + b)
        + flush_bytes(hw, c, x.graph, a + b)
    )
    return read, out * cold, cold


def _wave(
    hw: Hardware, c: Values, x: Kernels, blocks: Array, read: Array, write: Array, last: bool
) -> Wave:
    """`read` is DRAM cycles for one block's step, and `write` for one block's result."""
    per_core, pipe = np.ceil(blocks * x.grain / hw.cores) / x.grain, c["pipe_overlap"]
    efficiency = np.where(x.warp_mma, c["warp_mma_efficiency"], c["matrix_efficiency"])
    matrix = 2 * x.bm * x.bn * x.bk / (x.flops_per_cycle * efficiency)
    shared = x.shared_bytes / (hw.shared.bytes_per_clock * c["shared_efficiency"])
    own = soft_max(pipe, matrix, shared)
    issue = x.spills * c["spill_cycles"] + x.narrow_loads * c["narrow_load_cycles"]
    fetched = x.load_bytes + c["straddle_cost"] * x.straddled_bytes
    l2 = blocks * fetched / (hw.l2.bytes_per_clock * c["l2_efficiency"])
    dram = blocks * read
    latency = c["load_latency_cycles"] / np.maximum(x.stages - 1, 1) + x.serial * own
    loading = soft_max(LATENCY_OVERLAP, soft_max(MEMORY_OVERLAP, dram, l2), latency)
    working, alone = per_core * (own + issue), own + c["step_cycles"]
    step = soft_max(pipe, loading, working, alone)
    storing = per_core * x.store_bytes / c["store_bytes_per_clock"]
    filling = per_core * c["fill_cost"] * x.fill_bytes / hw.shared.bytes_per_clock
    epilogue = soft_max(MEMORY_OVERLAP, storing, blocks * write) + filling + c["block_cycles"]
    # An epilogue hides behind the loop of a neighbouring block, or of the same block's next tile.
    hidden = np.where(x.persistent, float(not last), 1 - 1 / per_core)
    overlap = 1 + (c["epilogue_overlap"] - 1) * hidden
    total = soft_max(overlap, x.steps * step, epilogue)
    return Wave(
        per_core * matrix, per_core * (shared + issue), l2, dram, latency,
        per_core, loading, working, alone, step, epilogue, overlap, total,
    )  # fmt: skip


def _pieces(x: Kernels) -> Kernels:
    """The kernel that runs the last wave: smaller tiles, each loading more for its work."""
    cut = x.cut_m * x.cut_n
    if (cut == 1).all():
        return x
    sides = (x.bm / x.cut_m + x.bn / x.cut_n) / (x.bm + x.bn)
    return replace(
        x, bm=x.bm / x.cut_m, bn=x.bn / x.cut_n, load_bytes=x.load_bytes * sides,
        straddled_bytes=x.straddled_bytes * sides, shared_bytes=x.shared_bytes * sides,
        store_bytes=x.store_bytes / cut,
        stages=np.minimum(x.stages / sides, np.maximum(x.stages, 8)),
    )  # fmt: skip


def _throttling(hw: Hardware, c: Values, x: Kernels, blocks: Array, busy_s: Array) -> Array:
    """Seconds lost to the power cap. Power goes as the clock squared, and short bursts escape."""
    if hw.power is None:
        return np.zeros_like(busy_s)
    energy_j = 2 * x.m * x.n * x.k * x.flop_weight * c["flop_energy_j"]
    energy_j = energy_j + blocks * x.steps * x.load_bytes * c["l2_byte_energy_j"]
    overdraft_s = np.maximum(0, energy_j / hw.power - busy_s)
    capped_s = np.sqrt((busy_s + overdraft_s) * busy_s)
    lost: Array = overdraft_s / (overdraft_s + c["burst_s"]) * (capped_s - busy_s)
    return lost


def time_kernels(hw: Hardware, c: Values, x: Kernels) -> Timing:
    blocks = np.ceil(x.m / x.bm) * np.ceil(x.n / x.bn) * x.split
    slots = hw.cores * x.resident
    full_waves = np.floor((blocks - 1) / slots)
    tail_blocks = np.clip(blocks - full_waves * slots, 1, slots)
    read_bytes, write_bytes, cold = _dram_traffic(hw, c, x, blocks)
    dram_rate = hw.dram.bandwidth * c["dram_efficiency"] / hw.clock
    read = read_bytes / (blocks * x.steps * dram_rate)
    write = write_bytes / (blocks * dram_rate * c["write_efficiency"])
    full = _wave(hw, c, x, slots, read, write, last=False)
    cut = x.cut_m * x.cut_n
    tail = _wave(hw, c, _pieces(x), tail_blocks * cut, read / cut, write / cut, last=True)
    partial_sums = x.split * x.m * x.n * 4 / hw.l2.bytes_per_clock
    split_s = np.where(x.split > 1, c["split_cycles"] + partial_sums, 0) / hw.clock
    start_s = cold * c["first_miss_cycles"] / hw.clock
    waves_s, tail_s = full_waves * full.total / hw.clock, tail.total / hw.clock
    busy_s = start_s + waves_s + tail_s + split_s
    # Constants above 1 (multicast, writes that linger in L2) cannot beat the fastest level.
    once = (x.m + x.n) * x.k * x.in_bytes + x.m * x.n * x.out_bytes
    short_s = np.maximum(0, once / max(hw.l2_bytes_per_s, hw.dram.bandwidth) - busy_s)
    power_s, launch_s = _throttling(hw, c, x, blocks, busy_s + short_s), launch_time(c, x.graph)
    return Timing(
        blocks, full_waves, tail_blocks, read_bytes, read_bytes + write_bytes, full, tail,
        launch_s, start_s + short_s, waves_s, tail_s, split_s, power_s,
        launch_s + busy_s + short_s + power_s,
    )  # fmt: skip
