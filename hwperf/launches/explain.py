"""The steps that `hwperf run --explain` prints. They follow `model.programs.time_programs`."""

import math

from hwperf.basics.messages import _
from hwperf.calculators.energy.explain import add_power_cap
from hwperf.launches.model import KernelEstimate, values_for
from hwperf.model.programs import L1_HIT_CYCLES, SCHEDULERS, integer_lanes
from hwperf.report.derivation import Derivation


def _start(e: KernelEstimate) -> Derivation:
    """Declares the counts, the chip's figures and the constants, and derives the bound."""
    hw, work, roofline = e.hardware, e.trace.work, e.problem.roofline(e.hardware)
    w = Derivation(
        _("The bound of {kernel}", kernel=e.kernel), **values_for(hw, e.constants.values)
    )
    w.given(
        **{
            name: (count, "B" if name.endswith("bytes") else "")
            for name, count in vars(work).items()
        }
    )
    w.given(programs=e.programs, cores=e.placement.cores, resident=e.placement.resident)
    w.given(clock=(hw.clock, "Hz"), bandwidth=(hw.dram.bandwidth, "B/s"), warp_size=hw.warp_size)
    w.given(flops=(roofline.cost.flops, "FLOP"), peak=(roofline.peak.flops_per_s, "FLOP/s"))
    w.step("bound", "max(flops / peak, least_bytes / bandwidth)", e.bound_time_s, "s")
    return w


def _cores(w: Derivation, e: KernelEstimate) -> None:
    hw, demand, units = e.hardware, e.timing.demand, e.hardware.vector.per_core
    per_core = math.ceil(e.programs / e.placement.cores)
    w.step("per_core", "ceil(programs / cores)", per_core)
    w.step("share", "per_core / programs", per_core / e.programs)
    w.given(
        lanes=hw.lanes / units,
        integer_lanes=integer_lanes(hw),
        double_lanes=hw.vector.fma_per_clock.get("fp64", 2),
    )
    w.given(
        special_lanes=hw.exponentials_per_clock / units,
        flops_per_cycle=e.placement.matrix_flops_per_cycle,
    )
    rates = [f"instructions / {SCHEDULERS}", "float_instructions * warp_size / lanes"]
    rates.append("max(integer_instructions, multiply_instructions) * warp_size / integer_lanes")
    rates += (
        ["double_instructions * warp_size / double_lanes"]
        if e.trace.work.double_instructions
        else []
    )
    w.step("issue", f"share * max({', '.join(rates)}) / issue_efficiency", demand.issue, "cycles")
    special = "share * special_instructions * warp_size / special_lanes / issue_efficiency"
    w.step("special", special, demand.special, "cycles")
    matrix = "share * issued_matrix_flops / (flops_per_cycle * matrix_efficiency)"
    w.step("matrix", matrix, demand.matrix, "cycles")
    w.step("shared", "share * (shared_cycles + conflict_cycles)", demand.shared, "cycles")
    w.step("l1", "share * (l1_lines * l1_line_cycles + spill_bytes / 128)", demand.l1, "cycles")
    w.step(
        "computing",
        "soft(core_overlap, max(issue, special), matrix, shared + l1) / clock",
        e.timing.cores_s,
        "s",
    )


def _memory(w: Derivation, e: KernelEstimate) -> None:
    hw, timing = e.hardware, e.timing
    w.given(l2_size=(hw.l2.capacity, "B"), l2_bytes_per_clock=hw.l2.bytes_per_clock)
    w.step(
        "flushed", "dirty_share * min(dram_read_bytes, l2_size / 2)", timing.stream.flush_bytes, "B"
    )
    extra = "skipped_byte_cost * skipped_bytes + spill_cost * spill_dram_bytes"
    w.step(
        "dram_bytes",
        f"dram_read_bytes + dram_write_bytes + flushed + {extra}",
        timing.stream.dram_bytes,
        "B",
    )
    w.step("dram", "dram_bytes / (bandwidth * dram_efficiency)", timing.stream.dram_s, "s")
    moved = "l2_bytes - copied_bytes * (1 - unshared_share) + spill_cost * spill_l2_bytes"
    merged = "(partial_sectors + atomic_sectors) * partial_sector_cycles"
    w.step("l2", f"({moved}) / l2_bytes_per_clock + {merged}", timing.demand.l2, "cycles")
    port = "share * (l2_lines + spill_cost * spill_l2_bytes / 128) * l2_line_cycles"
    w.step("port", port, timing.demand.port, "cycles")
    w.step("memory", "soft(pipe_overlap, dram, l2 / clock, port / clock)", timing.memory_s, "s")


def _latency(w: Derivation, e: KernelEstimate) -> None:
    demand, on = e.timing.demand, e.placement
    w.given(warps=on.warps, stages=on.stages, longest_share=on.longest_share)
    scheduled = "(stall_cycles + barriers * barrier_cycles + fences * l2_latency_cycles) / (programs * warps)"
    dots = " + matrix / per_core * min(1, matrix_waits / max(1, matrix_groups))"
    w.step("stalls", scheduled + dots * bool(e.trace.work.matrix_waits), demand.stalls, "cycles")
    misses = (
        f"min(1, loads_together * {lines} / max(1, l1_lines)) * {level}_latency_cycles"
        for lines, level in (("l2_lines", "l2"), ("dram_read_bytes / 128", "dram"))
    )
    waits = f"round_trips / (programs * warps) * ({L1_HIT_CYCLES} + {' + '.join(misses)})"
    w.step("waits", waits, demand.waits, "cycles")
    alone, miss = "stalls + waits", "(l2_latency_cycles + dram_latency_cycles)"
    if demand.copies:
        w.step(
            "copying",
            f"copy_trips / programs * {miss} / max(1, stages - 1)",
            demand.copies,
            "cycles",
        )
        alone = f"soft(2, {alone}, copying) + {miss}"
    w.step("needed_waves", "max(1, programs / (cores * resident))", max(1, e.waves))
    waves = "needed_waves + tail_cost * (ceil(needed_waves) - needed_waves) + longest_share - 1"
    w.step("waves", waves, e.timing.waves)
    w.step("latency", f"waves * ({alone}) / clock", e.timing.latency_s, "s")


def _time(w: Derivation, e: KernelEstimate) -> None:
    timing = e.timing
    w.given(launch_cold_s=(timing.launch_s, "s"))
    w.step("dispatch", "programs * dispatch_cycles / clock", timing.stream.dispatch_s, "s")
    w.step(
        "atomics",
        "queued_atomics * atomic_cycles / clock",
        timing.demand.atomics / e.hardware.clock,
        "s",
    )
    w.step("overlap", "1 + latency_overlap * per_core ** 0.25", timing.overlap)
    working = "soft(overlap, soft(core_overlap, computing, memory), latency)"
    free = f"launch_cold_s + soft(pipe_overlap, {working}, dispatch, atomics)"
    w.step("free", free, timing.power.activity.uncapped_s, "s")


def derivations(e: KernelEstimate) -> list[Derivation]:
    parts = [_start(e)]
    stages = (
        (_("The cores"), _cores),
        (_("The memory"), _memory),
        (_("The waits"), _latency),
        (_("The time"), _time),
    )
    for title, add_steps in stages if e.fits else ():
        parts.append(parts[-1].continued(title))
        add_steps(parts[-1], e)
    if e.fits:
        add_power_cap(parts[-1], e.hardware, e.cap, e.power)
    return parts
