"""The time of a fused attention kernel. docs/model.md derives each term.

Arrays have one entry a case. Times are in cycles of the chip's top clock, unless the name ends in
`_s`.
"""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, N, smooth_max
from hwperf.model.constants import Values
from hwperf.model.l2_cache import cold_share, flush_bytes
from hwperf.model.power import Activity, Power, throttle
from hwperf.model.timer import ROTATED_COPIES, launch_time

OVERLAP = 6.0  # exponent between the cores, L2 and DRAM
MASKED_SCORES = 128 * 128  # that `mask_cycles` is for


@dataclass(frozen=True, slots=True)
class AttentionGrid(Generic[N]):
    """A kernel, reduced to what its timing needs."""

    # The whole launch.
    blocks: N
    resident: N  # blocks on one core
    splits: N  # blocks that share one tile of queries
    moved_bytes: N  # each tensor once
    query_bytes: N  # of those, the queries and results
    new_key_bytes: N  # keys and values that helper kernels may pass over
    matrix_flops: N  # its useful work on each unit, weighted for its energy
    vector_flops: N
    flops_per_cycle: N  # of one core
    warp_mma: N  # mma.sync on a chip that has something faster
    back_to_back: N  # whether it is timed back to back
    sustained: N  # and for seconds on end
    # One block.
    steps: N  # on average
    longest: N  # the most steps of any
    masked_scores: N
    edge_bytes: N  # its queries and results
    # One step of one block.
    scores: N
    pair_flops: N  # for each score
    results: N  # elements that it rescales
    step_bytes: N


@dataclass(frozen=True, slots=True)
class StepCycles(Generic[N]):
    """The first three terms compete."""

    matrix: N
    softmax: N
    loading: N
    shared: N  # where other blocks fill its waits
    alone: N
    ends: N  # what a block spends outside its loop


@dataclass(frozen=True, slots=True)
class AttentionTiming(Generic[N]):
    step: StepCycles[N]
    cold_share: N
    dram_s: N  # for all the bytes
    l2_s: N
    full_waves: N  # before the last. Where blocks differ, all the waves, and no whole number
    longest_s: N  # the longest block, by itself
    wave_s: N
    last_s: N  # the last wave, or what the longest blocks add
    launch_s: N
    helpers_s: N
    combine_s: N
    power: Power[N]
    time_s: N


def _step(hw: Hardware, c: Values, x: AttentionGrid[Array]) -> StepCycles[Array]:
    efficiency = np.where(x.warp_mma, c["warp_mma_efficiency"], c["matrix_efficiency"])
    matrix = x.scores * x.pair_flops / (x.flops_per_cycle * efficiency)
    softmax = x.scores / (hw.exponentials_per_clock * c["exponential_efficiency"])
    softmax = softmax + c["rescale_cost"] * x.results / hw.lanes
    loading = x.step_bytes / c["block_bytes_per_clock"]
    shared = smooth_max(OVERLAP, smooth_max(c["softmax_overlap"], matrix, softmax), loading)
    masking = c["mask_cycles"] * x.masked_scores / MASKED_SCORES
    ends = c["block_cycles"] + x.edge_bytes / c["store_bytes_per_clock"] + masking
    return StepCycles(matrix, softmax, loading, shared, shared + c["step_cycles"], ends)


def time_attention(hw: Hardware, c: Values, x: AttentionGrid[Array]) -> AttentionTiming[Array]:
    step, cold = _step(hw, c, x), cold_share(hw, c, x.back_to_back, ROTATED_COPIES * x.moved_bytes)
    dram_bytes = x.moved_bytes * cold + flush_bytes(hw, c, x.back_to_back, x.moved_bytes)
    dram_s = dram_bytes / (hw.dram.bandwidth * c["dram_efficiency"])
    l2_bytes = x.blocks * x.steps * x.step_bytes + x.query_bytes
    l2_s = l2_bytes / (hw.l2_bytes_per_s * c["l2_efficiency"])

    def cores_s(blocks: Array) -> Array:
        each = np.maximum(np.ceil(blocks / hw.cores) * step.shared, step.alone)
        return np.asarray((x.steps * each + step.ends) / hw.clock)

    def wave_s(blocks: Array) -> Array:
        share = blocks / x.blocks
        return smooth_max(OVERLAP, cores_s(blocks), share * l2_s, share * dram_s)

    # Equal blocks run in waves. Unequal ones start whenever a core is free, and so leave no partial
    # wave; but a long one that starts late runs on after the others.
    running, uneven = np.minimum(x.blocks, hw.cores * x.resident), x.steps < x.longest
    full_waves = np.where(uneven, x.blocks / running, np.floor((x.blocks - 1) / running))
    left = np.maximum(1, x.blocks - full_waves * running)
    full_s, longest_s = wave_s(running), (x.longest * step.alone + step.ends) / hw.clock
    late_s = np.where(x.blocks > hw.cores, c["imbalance"] * longest_s, 0)
    last_s = np.where(uneven, np.maximum(late_s, longest_s - full_waves * full_s), wave_s(left))

    launch_s, combine_s = launch_time(c, x.back_to_back), np.where(x.splits > 1, c["combine_s"], 0)
    passed = c["query_passes"] * x.query_bytes + c["key_passes"] * x.new_key_bytes
    helpers_s = passed / hw.dram.bandwidth
    on_chip_s = full_waves * cores_s(running) + np.where(uneven, last_s, cores_s(left))
    activity = Activity(
        matrix_flops=x.matrix_flops,
        vector_flops=x.vector_flops,
        shared_bytes=np.zeros(1),
        l2_bytes=l2_bytes,
        dram_bytes=dram_bytes,
        uncapped_s=launch_s + helpers_s + full_waves * full_s + last_s + combine_s,
        clocked_s=launch_s + on_chip_s,
        sustained=x.sustained,
    )
    power = throttle(hw, c, activity)
    return AttentionTiming(
        step=step,
        cold_share=cold,
        dram_s=dram_s,
        l2_s=l2_s,
        full_waves=full_waves,
        longest_s=longest_s,
        wave_s=full_s,
        last_s=last_s,
        launch_s=launch_s,
        helpers_s=helpers_s,
        combine_s=combine_s,
        power=power,
        time_s=activity.uncapped_s + power.lost_s,
    )
