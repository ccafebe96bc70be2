"""The time of a tiled kernel, wave by wave. docs/model.md derives each term.

A kernel is a grid of blocks. Each block loops over steps that load and multiply, and then stores
its result. An operation says what one step does; what the blocks compute is not known here.

Arrays have one row a problem and one column a candidate kernel. Times are in cycles of the chip's
top clock, unless the name ends in `_s`.
"""

from dataclasses import dataclass, replace
from typing import Generic

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, N, smooth_max
from hwperf.model.constants import KERNEL_CONSTANTS, Constant, Values
from hwperf.model.limiter import Limiter, largest
from hwperf.model.power import (
    POWER_CAP_CONSTANTS,
    WARP_MMA_WEIGHT,
    Activity,
    Power,
    is_power_limited,
    throttle,
)
from hwperf.model.timer import launch_time

MEMORY_OVERLAP = 4.0  # exponent between DRAM and L2
LATENCY_OVERLAP = 2.0  # between latency and bandwidth: queues grow before a pipe is full
WAVE_CONSTANTS = {
    **KERNEL_CONSTANTS,
    **POWER_CAP_CONSTANTS,
    "multicast_share": Constant(0.2, 1e-3, 0.95, optional=True),  # of loads that a neighbour makes
    "straddle_cost": Constant(0.4, 0.01, 4),  # of the unused part of a straddled cache line
    "narrow_load_cycles": Constant(1, 0.01, 100),  # per 32 loads narrower than 16 bytes
    "matrix_efficiency": Constant(0.9, 0.05, 1),  # share of the multiplying unit's rate
    "warp_mma_efficiency": Constant(0.5, 0.05, 1),  # the same for mma.sync on a wgmma chip
    "shared_efficiency": Constant(0.95, 0.1, 1),  # share of shared-memory bandwidth
    "load_latency_cycles": Constant(1000, 50, 2e4),  # from requesting a stage to using it
    "first_miss_cycles": Constant(400, 1, 2e4, optional=True),  # wait for DRAM's first bytes
    "step_cycles": Constant(100, 1, 5e3, optional=True),  # barrier and loop cost of a step
    "fill_cost": Constant(1, 0.01, 8),  # of each stage's worth of prologue loads
    "store_bytes_per_clock": Constant(24, 1, 128),  # rate at which one core stores its result
    "spill_cycles": Constant(5, 0.1, 100),  # a step, for each spilled register of a warp
    "split_cycles": Constant(4000, 50, 1e5),  # fixed cost of adding up partial sums
    "epilogue_overlap": Constant(1.3, 1, 8),  # exponent between a main loop and an epilogue
}


@dataclass(frozen=True, slots=True)
class Grid(Generic[N]):
    """A kernel, reduced to what its timing needs."""

    # The whole launch.
    blocks: N
    resident: N  # blocks on one core
    back_to_back: N  # whether it is timed back to back
    sustained: N  # and for seconds on end
    flops_per_cycle: N  # of one core
    matrix_flops: N  # its useful work on each unit, weighted for its energy
    vector_flops: N
    partial_sum_bytes: N  # that a second pass adds up, where blocks share an output
    # One block.
    steps: N
    stages: N
    store_bytes: N
    fill_bytes: N  # that the threads themselves request in the prologue
    persistent: N  # its epilogue overlaps the loop of its next tile
    # One step of one block.
    step_flops: N
    load_bytes: N
    common_share: N  # of those, that a neighbouring block needs too
    straddled_bytes: N  # fetched beside them, where rows do not start on a cache line
    narrow_loads: N  # warp-wide loads of under 16 bytes a thread
    converting: N  # cycles to widen or transpose operands on their way to the matrix unit
    shared_bytes: N  # that the instructions must read
    shared_traffic_bytes: N  # all reads and writes, for their energy
    spills: N  # spilled registers x warps
    warp_mma: N  # mma.sync on a chip that has something faster
    serial: N  # too few stages to load and multiply at once
    # Blocks that are left over may be cut into pieces, so that more cores have work.
    pieces_after: N  # for each block of the last wave
    piece_load_share: N  # what one of those loads, over what a whole block does
    pieces_beside: N  # for each block that runs beside whole ones, in the same wave


@dataclass(frozen=True, slots=True)
class Traffic(Generic[N]):
    """What crosses DRAM. It depends on how blocks share operands, which the operation knows."""

    read_bytes: N
    write_bytes: N
    cold_share: N  # of the operands, that start in DRAM


@dataclass(frozen=True, slots=True)
class Wave(Generic[N]):
    """Blocks that run at once. The first five terms compete within one step."""

    matrix: N
    shared: N
    l2: N
    dram: N
    latency: N
    issue: N  # of spills, narrow loads and conversions, which `shared` includes
    per_core: N  # blocks on the fullest core
    loading: N  # l2, dram and latency together
    busy: N  # matrix and shared together
    one_block: N  # a single block's step with its barrier, which nothing can shorten
    step: N
    storing: N  # the results, from the core to L2
    writing: N  # those that L2 cannot hold, to DRAM
    epilogue: N
    overlap: N
    total: N
    on_chip: N  # the most that anything but DRAM needs

    @property
    def pipes(self) -> dict[Limiter, N]:
        return {
            Limiter.MATRIX: self.matrix,
            Limiter.SHARED: self.shared,
            Limiter.L2: self.l2,
            Limiter.DRAM: self.dram,
            Limiter.LATENCY: self.latency,
        }


@dataclass(frozen=True, slots=True)
class WaveTiming(Generic[N]):
    full_waves: N  # before the last one, which is the tail even when it is full
    tail_blocks: N
    traffic: Traffic[N]
    full: Wave[N]
    tail: Wave[N]
    launch_s: N
    start_s: N
    waves_s: N
    tail_s: N
    drain_s: N  # what DRAM needs beyond the waves
    split_s: N
    power: Power[N]
    time_s: N

    @property
    def power_s(self) -> N:
        return self.power.lost_s


def fetched_bytes(c: Values, x: Grid[N]) -> N:
    """What one step of one block takes from L2. A load that is multicast serves its neighbours."""
    wanted = x.load_bytes + c["straddle_cost"] * x.straddled_bytes
    return wanted * (1 - c["multicast_share"] * x.common_share)


def held_bytes(hw: Hardware, c: Values) -> float:
    """The results that can wait in L2."""
    return hw.l2.capacity * min(1, c["l2_usable_share"])


def _wave(
    hw: Hardware, c: Values, x: Grid[Array], blocks: Array, *, read: Array, write: Array, last: bool
) -> Wave[Array]:
    """`read` is DRAM cycles for one block's step, and `write` for one block's result."""
    per_core = np.ceil(blocks * x.pieces_beside / hw.cores) / x.pieces_beside
    efficiency = np.where(x.warp_mma, c["warp_mma_efficiency"], c["matrix_efficiency"])
    matrix = x.step_flops / (x.flops_per_cycle * efficiency)
    shared = x.shared_bytes / (hw.shared.bytes_per_clock * c["shared_efficiency"])
    multiplying = np.maximum(matrix, shared)
    issue = x.spills * c["spill_cycles"] + x.narrow_loads * c["narrow_load_cycles"]
    issue = issue + x.converting

    l2 = blocks * fetched_bytes(c, x) / (hw.l2.bytes_per_clock * c["l2_efficiency"])
    dram = blocks * read
    latency = c["load_latency_cycles"] / np.maximum(x.stages - 1, 1)
    latency = latency + np.where(x.serial, multiplying, 0)
    loading = smooth_max(LATENCY_OVERLAP, smooth_max(MEMORY_OVERLAP, dram, l2), latency)
    busy, one_block = per_core * (multiplying + issue), multiplying + c["step_cycles"]
    computing = np.maximum(busy, one_block)
    step = smooth_max(c["pipe_overlap"], loading, computing)

    storing = per_core * x.store_bytes / c["store_bytes_per_clock"]
    filling = per_core * c["fill_cost"] * x.fill_bytes / hw.shared.bytes_per_clock
    # L2 takes in as much of a wave's results as it can hold, and drains them during the next.
    writing = write * np.maximum(0, blocks - held_bytes(hw, c) / x.store_bytes)
    epilogue = smooth_max(MEMORY_OVERLAP, storing, writing) + filling + c["block_cycles"]
    # An epilogue hides behind the loop of a neighbouring block, or of the same block's next tile.
    hidden = np.where(x.persistent, 0.0 if last else 1.0, 1 - 1 / per_core)
    overlap = 1 + (c["epilogue_overlap"] - 1) * hidden
    return Wave(
        matrix=per_core * matrix,
        shared=per_core * (shared + issue),
        l2=l2,
        dram=dram,
        latency=latency,
        issue=per_core * issue,
        per_core=per_core,
        loading=loading,
        busy=busy,
        one_block=one_block,
        step=step,
        storing=storing,
        writing=writing,
        epilogue=epilogue,
        overlap=overlap,
        total=smooth_max(overlap, x.steps * step, epilogue),
        on_chip=np.maximum(x.steps * np.maximum(computing, np.maximum(l2, latency)), storing),
    )


def _pieces(x: Grid[N]) -> Grid[N]:
    """The kernel that runs the last wave: smaller blocks, each loading more for its work."""
    if np.all(x.pieces_after == 1):
        return x
    share = x.piece_load_share
    return replace(
        x,
        step_flops=x.step_flops / x.pieces_after,
        load_bytes=x.load_bytes * share,
        straddled_bytes=x.straddled_bytes * share,
        shared_bytes=x.shared_bytes * share,
        store_bytes=x.store_bytes / x.pieces_after,
        stages=np.minimum(x.stages / share, np.maximum(x.stages, 8)),
    )


def time_waves(
    hw: Hardware, c: Values, x: Grid[Array], traffic: Traffic[Array]
) -> WaveTiming[Array]:
    slots = hw.cores * x.resident
    full_waves = np.floor((x.blocks - 1) / slots)
    tail_blocks = np.clip(x.blocks - full_waves * slots, 1, slots)
    dram_rate = hw.dram.bandwidth * c["dram_efficiency"] / hw.clock
    read = traffic.read_bytes / (x.blocks * x.steps * dram_rate)
    write = traffic.write_bytes / (x.blocks * dram_rate)
    full = _wave(hw, c, x, slots, read=read, write=write, last=False)
    cut = x.pieces_after
    tail = _wave(
        hw, c, _pieces(x), tail_blocks * cut, read=read / cut, write=write / cut, last=True
    )

    summing = c["split_cycles"] + x.partial_sum_bytes / hw.l2.bytes_per_clock
    split_s = np.where(x.partial_sum_bytes > 0, summing, 0) / hw.clock
    start_s = traffic.cold_share * c["first_miss_cycles"] / hw.clock
    waves_s, tail_s = full_waves * full.total / hw.clock, tail.total / hw.clock
    busy_s = start_s + waves_s + tail_s + split_s
    # However the waves overlap, every byte must cross DRAM's bus.
    dram_bytes = traffic.read_bytes + traffic.write_bytes
    drain_s = np.maximum(0, dram_bytes / (dram_rate * hw.clock) - busy_s)
    launch_s = launch_time(c, x.back_to_back)
    steps = x.blocks * x.steps
    activity = Activity(
        matrix_flops=x.matrix_flops * np.where(x.warp_mma, WARP_MMA_WEIGHT, 1),
        vector_flops=x.vector_flops,
        shared_bytes=steps * x.shared_traffic_bytes,
        l2_bytes=steps * fetched_bytes(c, x) + x.blocks * x.store_bytes,
        dram_bytes=dram_bytes,
        uncapped_s=launch_s + busy_s + drain_s,
        clocked_s=launch_s + (full_waves * full.on_chip + tail.on_chip) / hw.clock,
        sustained=x.sustained,
    )
    power = throttle(hw, c, activity)
    return WaveTiming(
        full_waves=full_waves,
        tail_blocks=tail_blocks,
        traffic=traffic,
        full=full,
        tail=tail,
        launch_s=launch_s,
        start_s=start_s,
        waves_s=waves_s,
        tail_s=tail_s,
        drain_s=drain_s,
        split_s=split_s,
        power=power,
        time_s=activity.uncapped_s + power.lost_s,
    )


def main_wave(timing: WaveTiming[float]) -> Wave[float]:
    """The wave that takes most of the time."""
    return timing.full if timing.full_waves else timing.tail


def main_grid(grid: Grid[float], timing: WaveTiming[float]) -> Grid[float]:
    """The kernel that runs that wave."""
    return grid if timing.full_waves else _pieces(grid)


def wave_limiter(grid: Grid[float], timing: WaveTiming[float]) -> Limiter:
    wave, tiled_s = main_wave(timing), timing.waves_s + timing.tail_s
    loop_share = grid.steps * wave.step / (grid.steps * wave.step + wave.epilogue)
    if is_power_limited(timing.power):
        return Limiter.POWER
    if timing.drain_s > 0 and tiled_s + timing.drain_s > timing.launch_s:
        return Limiter.DRAM
    costs = {
        largest(wave.pipes): tiled_s * loop_share,
        Limiter.EPILOGUE: tiled_s * (1 - loop_share),
        Limiter.LAUNCH: timing.launch_s + timing.start_s,
        Limiter.SPLIT_K: timing.split_s,
    }
    return largest(costs)
