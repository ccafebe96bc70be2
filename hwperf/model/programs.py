"""The time of anyone's Triton kernel, from counts of what its programs do. Read `time_programs`.

A program is what CUDA calls a block, and a core is an SM. `soft` stands for `smooth_max`.
"""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, N, smooth_max
from hwperf.model.constants import KERNEL_CONSTANTS, Constant, Family, Values
from hwperf.model.l2_cache import LINE_BYTES
from hwperf.model.limiter import Limiter
from hwperf.model.power import Activity, Power, throttle
from hwperf.model.streaming import STREAMS, StreamingKernel, StreamingTiming, time_streaming
from hwperf.model.timer import launch_time
from hwperf.model.waves import count_waves
from hwperf.model.work import Work

SCHEDULERS = 4  # in each core; each issues one instruction in a cycle
L1_HIT_CYCLES = 35  # Luo and others, "Benchmarking and dissecting the NVIDIA Hopper GPU" (2024)
_CONSTANTS = {
    "issue_efficiency": Constant(0.92, 0.2, 1),  # the achievable share of the rate of instructions
    "matrix_efficiency": Constant(0.9, 0.05, 1),  # the achievable share of the peak rate
    "l1_line_cycles": Constant(0.8, 0.1, 8),  # L1's time for each cache line of a request
    "l2_line_cycles": Constant(2, 0.2, 20),  # a core's time to exchange one line with L2
    "partial_sector_cycles": Constant(0.026, 1e-3, 1),  # L2's time to merge a partial write
    "unshared_share": Constant(0.6, 0.1, 1),  # of tiles' copies; the rest serve two cores at once
    "skipped_byte_cost": Constant(0.65, 0.01, 2),  # DRAM's time for the unused part of a line
    "spill_cost": Constant(1.15, 0.2, 8),  # the traffic of a spilled byte, in ordinary bytes
    "atomic_cycles": Constant(3.3, 0.2, 100),  # between two atomics on the same addresses
    "l2_latency_cycles": Constant(300, 50, 5e3),
    "dram_latency_cycles": Constant(450, 50, 5e3),  # on top of L2's
    "loads_together": Constant(8, 1, 32),  # the lines of one wait; any miss makes all wait
    "barrier_cycles": Constant(15, 1, 500),
    "tail_cost": Constant(0.8, 0.01, 1),  # what the empty part of the last wave costs
    "core_overlap": Constant(3, 1, 16),  # the `smooth_max` exponent between busy resources
    "latency_overlap": Constant(0.33, 0.01, 4),  # how well waits hide behind other programs' work
}
PROGRAMS = Family(
    name="programs",
    title=N_("traced"),
    constants=KERNEL_CONSTANTS | _CONSTANTS,
    fitted=tuple(_CONSTANTS),
    parent=STREAMS,  # so that the launch and DRAM cost the same as for a vector add on that chip
)


@dataclass(frozen=True, slots=True)
class Placement(Generic[N]):
    """How a launch sits on the chip. Arrays have one entry for each launch."""

    programs: N
    cores: N  # those that can run it
    resident: N  # the programs that one core holds at once
    warps: N  # in each program
    stages: N  # the buffers that its asynchronous copies fill in turn
    longest_share: N  # the length of its longest program, over the mean
    matrix_flops_per_cycle: N  # one core's peak, in the dtype of its dots
    matrix_energy_weight: N  # see `flop_weight`
    back_to_back: N


@dataclass(frozen=True, slots=True)
class Demand(Generic[N]):
    """The cycles for which some work keeps each resource busy. A core's are the busiest core's."""

    issue: N
    special: N
    matrix: N
    shared: N
    l1: N
    port: N  # a core's link to L2
    l2: N
    atomics: N
    dram_bytes: N  # with the extra cost of spills and of scattered accesses
    stalls: N  # one warp's own instructions, barriers and waits for its dots
    waits: N  # one warp's waits for its loads
    copies: N  # one program's waits for its asynchronous copies


@dataclass(frozen=True, slots=True)
class ProgramTiming(Generic[N]):
    """The terms of `time_programs`, which are kept so that `--explain` can print them."""

    demand: Demand[N]
    stream: StreamingTiming[N]
    waves: N
    launch_s: N
    cores_s: N
    memory_s: N
    latency_s: N
    overlap: N
    power: Power[N]
    time_s: N


def integer_lanes(hw: Hardware) -> float:
    """Returns a core's integer operations in a cycle, which is 64 on every GPU since Volta."""
    return min(64, hw.vector.fma_per_clock["fp32"])


def demand_of(hw: Hardware, c: Values, work: Work, on: Placement[Array]) -> Demand[Array]:
    """Turns counts into cycles. The busiest core runs ceil(programs / cores) of the programs.

        issue  = the slowest of: 4 instructions a cycle, the fp32 lanes, the integer lanes,
                 and the fp64 lanes
        l2     = bytes / L2's bandwidth + partial and atomic sectors * partial_sector_cycles
        stalls = the compiler's schedule + barriers + the dots that a warp waits for
        waits  = round trips * (L1's latency + chance of a miss * L2's + likewise DRAM's)
        copies = trips of the loop * (L2's latency + DRAM's) / (stages - 1)

    The rates are those of the CUDA programming guide's table of instruction throughput.
    """
    per_core, warps = np.ceil(on.programs / on.cores), on.programs * on.warps
    share = per_core / on.programs
    lanes, special_lanes = hw.vector.fma_per_clock, hw.exponentials_per_clock / hw.vector.per_core
    rates = [
        work.instructions / SCHEDULERS,
        work.float_instructions * hw.warp_size / lanes["fp32"],
        np.maximum(work.integer_instructions, work.multiply_instructions)
        * hw.warp_size
        / integer_lanes(hw),
        work.double_instructions * hw.warp_size / lanes.get("fp64", 2),
    ]
    matrix = share * work.issued_matrix_flops / (on.matrix_flops_per_cycle * c["matrix_efficiency"])
    spilled_l2_bytes = c["spill_cost"] * work.spill_l2_bytes
    l2_bytes = work.l2_bytes - work.copied_bytes * (1 - c["unshared_share"]) + spilled_l2_bytes
    merging = (work.partial_sectors + work.atomic_sectors) * c["partial_sector_cycles"]

    def miss_chance(lines: Array) -> Array:
        return np.asarray(np.minimum(1, c["loads_together"] * lines / np.maximum(1, work.l1_lines)))

    latency = L1_HIT_CYCLES + miss_chance(work.l2_lines) * c["l2_latency_cycles"]
    latency = latency + miss_chance(work.dram_read_bytes / LINE_BYTES) * c["dram_latency_cycles"]
    stalls = (
        work.stall_cycles
        + work.barriers * c["barrier_cycles"]
        + work.fences * c["l2_latency_cycles"]
    )
    waited_for = np.minimum(1, work.matrix_waits / np.maximum(1, work.matrix_groups))
    copy_latency = c["l2_latency_cycles"] + c["dram_latency_cycles"]
    return Demand(
        issue=share * np.max(rates, axis=0) / c["issue_efficiency"],
        special=share
        * work.special_instructions
        * hw.warp_size
        / special_lanes
        / c["issue_efficiency"],
        matrix=matrix,
        shared=share * (work.shared_cycles + work.conflict_cycles),
        l1=share * (work.l1_lines * c["l1_line_cycles"] + work.spill_bytes / LINE_BYTES),
        port=share * (work.l2_lines + spilled_l2_bytes / LINE_BYTES) * c["l2_line_cycles"],
        l2=l2_bytes / hw.l2.bytes_per_clock + merging,
        atomics=work.queued_atomics * c["atomic_cycles"],
        dram_bytes=work.dram_read_bytes
        + work.dram_write_bytes
        + c["skipped_byte_cost"] * work.skipped_bytes
        + c["spill_cost"] * work.spill_dram_bytes,
        stalls=stalls / warps + matrix / per_core * waited_for,
        waits=work.round_trips / warps * latency,
        copies=work.copy_trips / on.programs * copy_latency / np.maximum(1, on.stages - 1),
    )


def time_programs(
    hw: Hardware, c: Values, work: Work, on: Placement[Array], cap: Values
) -> ProgramTiming[Array]:
    """Estimates a launch's time from how busy each resource is, and how long each program waits.

        time    = launch + soft(pipe_overlap, soft(overlap, busy, latency), dispatch, atomics)
                  + power cap
        busy    = soft(core_overlap, cores, soft(pipe_overlap, dram, l2, port))
        cores   = soft(core_overlap, max(issue, special), matrix, shared + l1)
        latency = waves * (soft(2, stalls + waits, copies) + the first copy)
        waves   = full waves + the last wave, which costs up to a whole one
        overlap = 1 + latency_overlap * (programs on a core)^(1/4)

    One program alone waits and works in turn, so the two nearly add up. The more programs a core
    gets, the more they drift apart, and the more one's work hides another's waits. The launch,
    DRAM and dispatch are those of `time_streaming`, and `cap` has the constants of `throttle`.

    The formula is this project's own. On kernels that were left out of its fit on an H100, it is
    about 10% off (docs/accuracy.md). It knows nothing of warp specialisation or of clusters.
    """
    demand, per_core = demand_of(hw, c, work, on), np.ceil(on.programs / on.cores)
    ones = np.ones_like(on.programs)
    streamed = StreamingKernel(
        moved_bytes=demand.dram_bytes,
        read_bytes=work.dram_read_bytes,
        footprint_bytes=work.least_bytes,
        blocks=on.programs,
        resident=on.resident,
        launches=ones,
        flops=0 * ones,
        back_to_back=on.back_to_back,
        sustained=0 * ones,
    )
    stream = time_streaming(hw, c, streamed)
    full_waves, tail = count_waves(on.programs, on.cores * on.resident)
    filled = np.where(full_waves, tail / (on.cores * on.resident), 1)
    waves = full_waves + filled + c["tail_cost"] * (1 - filled) + on.longest_share - 1
    first_copy = (demand.copies > 0) * (c["l2_latency_cycles"] + c["dram_latency_cycles"])
    alone = smooth_max(2.0, demand.stalls + demand.waits, demand.copies) + first_copy
    latency_s = waves * alone / hw.clock

    issuing = np.maximum(demand.issue, demand.special)
    cores_s = (
        smooth_max(c["core_overlap"], issuing, demand.matrix, demand.shared + demand.l1) / hw.clock
    )
    on_chip_s = smooth_max(c["pipe_overlap"], demand.l2, demand.port) / hw.clock
    memory_s = smooth_max(c["pipe_overlap"], stream.dram_s, on_chip_s)
    overlap = 1 + c["latency_overlap"] * per_core**0.25
    working_s = smooth_max(overlap, smooth_max(c["core_overlap"], cores_s, memory_s), latency_s)
    launch_s = launch_time(c, on.back_to_back)
    activity = Activity(
        matrix_flops=work.issued_matrix_flops * on.matrix_energy_weight,
        vector_flops=work.flops - np.minimum(work.matrix_flops, work.issued_matrix_flops),
        shared_bytes=work.shared_cycles * LINE_BYTES,
        l2_bytes=work.l2_bytes - work.copied_bytes * (1 - c["unshared_share"]),
        dram_bytes=stream.dram_bytes,
        uncapped_s=launch_s
        + smooth_max(c["pipe_overlap"], working_s, stream.dispatch_s, demand.atomics / hw.clock),
        clocked_s=launch_s + np.maximum(cores_s, on_chip_s),
        sustained=0 * ones,
    )
    power = throttle(hw, cap, activity)
    time_s = activity.uncapped_s + power.lost_s
    return ProgramTiming(
        demand, stream, waves, launch_s, cores_s, memory_s, latency_s, overlap, power, time_s
    )


def pipes_s(hw: Hardware, demand: Demand[float]) -> dict[Limiter, float]:
    """Returns the seconds of the resources on the chip, under the names that a user can act on."""
    cycles = {
        Limiter.L2: max(demand.l2, demand.port),
        Limiter.L1: demand.l1,
        Limiter.SHARED: demand.shared,
        Limiter.INSTRUCTIONS: demand.issue,
        Limiter.EXPONENTIALS: demand.special,
        Limiter.MATRIX: demand.matrix,
        Limiter.ATOMICS: demand.atomics,
    }
    return {limiter: each / hw.clock for limiter, each in cycles.items()}
