"""The time of a kernel that streams through its operands, such as a vector add."""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, N, smooth_max
from hwperf.model.constants import KERNEL_CONSTANTS, Family, Values
from hwperf.model.l2_cache import cold_share, flush_bytes
from hwperf.model.limiter import Limiter, largest
from hwperf.model.power import Activity, Power, is_power_limited, throttle
from hwperf.model.timer import ROTATED_COPIES, launch_time

STREAMS = Family(
    name="elementwise",
    title=N_("elementwise"),
    constants=KERNEL_CONSTANTS,
    fitted=tuple(KERNEL_CONSTANTS),
)


@dataclass(frozen=True, slots=True)
class StreamingKernel(Generic[N]):
    """What the model needs to know about a streaming kernel. Arrays have one entry per case."""

    moved_bytes: N  # the bytes read and written, over all passes
    read_bytes: N  # the part of `moved_bytes` that is read
    footprint_bytes: N  # the size of the operands, each counted once
    blocks: N
    resident: N  # the blocks that one core holds at once
    launches: N
    flops: N  # the fp32 FLOPs, which count only towards energy
    back_to_back: N  # whether the timer runs launches back to back
    sustained: N  # whether the timer runs for long enough that the power cap settles


@dataclass(frozen=True, slots=True)
class StreamingTiming(Generic[N]):
    block_cycles: N
    block_bytes_per_clock: N
    cold_share: N
    flush_bytes: N
    dram_bytes: N
    launch_s: N
    dram_s: N
    l2_s: N
    dispatch_s: N
    cores_s: N
    power: Power[N]
    time_s: N

    @property
    def pipes_s(self) -> dict[Limiter, N]:
        """The seconds that each resource needs. These resources all work at the same time."""
        return {
            Limiter.DRAM: self.dram_s,
            Limiter.L2: self.l2_s,
            Limiter.DISPATCH: self.dispatch_s,
            Limiter.CORES: self.cores_s,
        }

    def limiter(self: "StreamingTiming[float]", bound_time_s: float) -> Limiter:
        """Names the limiter. A kernel faster than DRAM's bound is fed by L2, despite its misses."""
        found = largest(self.pipes_s | {Limiter.LAUNCH: self.launch_s})
        if is_power_limited(self.power):
            return Limiter.POWER
        return Limiter.L2 if found is Limiter.DRAM and self.time_s < bound_time_s else found


def time_streaming(
    hw: Hardware, constants: Values, kernel: StreamingKernel[Array]
) -> StreamingTiming[Array]:
    """Estimates the time of a streaming kernel: a launch, and then four resources that overlap.

        time     = launch + soft(pipe_overlap, dram, l2, dispatch, cores) + power cap
        launch   = the timer's cost of a launch + block_cycles / clock, for the first wave
        dram     = (bytes * cold share + flushed bytes) / (DRAM's bandwidth * dram_efficiency)
        l2       = bytes / (L2's bandwidth * l2_efficiency)
        dispatch = blocks * dispatch_cycles / clock
        cores    = (one core's bytes / block_bytes_per_clock + (waves - 1) * block_cycles) / clock

    `soft` is `smooth_max`. The formula is this project's own, fitted to measured kernels. It is
    3 to 4% off for an add on an H100, and about 9% off for reductions (docs/accuracy.md).
    """
    cold = cold_share(hw, constants, kernel.back_to_back, ROTATED_COPIES * kernel.footprint_bytes)
    flushed = flush_bytes(hw, constants, kernel.back_to_back, kernel.read_bytes)
    dram_bytes = kernel.moved_bytes * cold + flushed
    dram_s = dram_bytes / (hw.dram.bandwidth * constants["dram_efficiency"])
    l2_s = kernel.moved_bytes / (hw.l2_bytes_per_s * constants["l2_efficiency"])
    dispatch_s = kernel.blocks * constants["dispatch_cycles"] / hw.clock

    per_core = np.ceil(kernel.blocks / hw.vector_units)
    core_bytes = per_core * kernel.moved_bytes / kernel.blocks
    streaming_cycles = core_bytes / constants["block_bytes_per_clock"]
    waves = np.ceil(per_core / kernel.resident)
    cores_s = (streaming_cycles + (waves - 1) * constants["block_cycles"]) / hw.clock

    first_s = launch_time(constants, kernel.back_to_back)
    timer_s = np.maximum(0, first_s - constants["launch_graph_s"])  # only the first launch pays it
    each_s = first_s + constants["block_cycles"] / hw.clock
    launch_s = kernel.launches * each_s - (kernel.launches - 1) * timer_s
    on_chip_s = smooth_max(constants["pipe_overlap"], l2_s, dispatch_s, cores_s)
    activity = Activity(
        matrix_flops=np.zeros(1),
        vector_flops=kernel.flops,
        shared_bytes=np.zeros(1),
        l2_bytes=kernel.moved_bytes,
        dram_bytes=dram_bytes,
        uncapped_s=launch_s + smooth_max(constants["pipe_overlap"], dram_s, on_chip_s),
        clocked_s=launch_s + on_chip_s,
        sustained=kernel.sustained,
    )
    power = throttle(hw, constants, activity)
    return StreamingTiming(
        block_cycles=np.atleast_1d(constants["block_cycles"]),
        block_bytes_per_clock=np.atleast_1d(constants["block_bytes_per_clock"]),
        cold_share=cold,
        flush_bytes=flushed,
        dram_bytes=dram_bytes,
        launch_s=launch_s,
        dram_s=dram_s,
        l2_s=l2_s,
        dispatch_s=dispatch_s,
        cores_s=cores_s,
        power=power,
        time_s=activity.uncapped_s + power.lost_s,
    )
