"""The time of a kernel that streams its operands through once. Arrays have one entry a case."""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, N, smooth_max
from hwperf.model.constants import Values
from hwperf.model.l2_cache import cold_share, flush_bytes
from hwperf.model.limiter import Limiter, largest
from hwperf.model.power import Activity, Power, is_power_limited, throttle
from hwperf.model.timer import ROTATED_COPIES, launch_time


@dataclass(frozen=True, slots=True)
class StreamingKernel(Generic[N]):
    moved_bytes: N  # in all its passes
    read_bytes: N  # of those
    footprint_bytes: N  # each operand once
    blocks: N
    resident: N  # blocks on one core
    launches: N
    flops: N  # in fp32, for their energy
    back_to_back: N  # whether it is timed back to back
    sustained: N  # and for seconds on end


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
        """These run at the same time."""
        return {
            Limiter.DRAM: self.dram_s,
            Limiter.L2: self.l2_s,
            Limiter.DISPATCH: self.dispatch_s,
            Limiter.CORES: self.cores_s,
        }

    def limiter(self: "StreamingTiming[float]", bound_time_s: float) -> Limiter:
        """A kernel that beats DRAM's bound is fed by L2, though its few misses take the longest."""
        found = largest(self.pipes_s | {Limiter.LAUNCH: self.launch_s})
        if is_power_limited(self.power):
            return Limiter.POWER
        return Limiter.L2 if found is Limiter.DRAM and self.time_s < bound_time_s else found


def time_streaming(hw: Hardware, c: Values, x: StreamingKernel[Array]) -> StreamingTiming[Array]:
    """Launch, plus the soft maximum of DRAM, L2, block dispatch and the cores' own pace."""
    cold = cold_share(hw, c, x.back_to_back, ROTATED_COPIES * x.footprint_bytes)
    flushed = flush_bytes(hw, c, x.back_to_back, x.read_bytes)
    dram_bytes = x.moved_bytes * cold + flushed
    dram_s = dram_bytes / (hw.dram.bandwidth * c["dram_efficiency"])
    l2_s = x.moved_bytes / (hw.l2_bytes_per_s * c["l2_efficiency"])
    dispatch_s = x.blocks * c["dispatch_cycles"] / hw.clock

    per_core = np.ceil(x.blocks / hw.vector_units)
    streaming = per_core * x.moved_bytes / x.blocks / c["block_bytes_per_clock"]
    cores_s = (streaming + (np.ceil(per_core / x.resident) - 1) * c["block_cycles"]) / hw.clock

    first_s = launch_time(c, x.back_to_back)
    timer_s = np.maximum(0, first_s - c["launch_graph_s"])  # which further launches do not pay
    launch_s = x.launches * (first_s + c["block_cycles"] / hw.clock) - (x.launches - 1) * timer_s
    on_chip_s = smooth_max(c["pipe_overlap"], l2_s, dispatch_s, cores_s)
    activity = Activity(
        matrix_flops=np.zeros(1),
        vector_flops=x.flops,
        shared_bytes=np.zeros(1),
        l2_bytes=x.moved_bytes,
        dram_bytes=dram_bytes,
        uncapped_s=launch_s + smooth_max(c["pipe_overlap"], dram_s, on_chip_s),
        clocked_s=launch_s + on_chip_s,
        sustained=x.sustained,
    )
    power = throttle(hw, c, activity)
    return StreamingTiming(
        block_cycles=np.atleast_1d(c["block_cycles"]),
        block_bytes_per_clock=np.atleast_1d(c["block_bytes_per_clock"]),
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
