"""The tables in the report of `hwperf run`."""

import math
from collections.abc import Sequence
from pathlib import Path

from hwperf.basics.groups import grouped
from hwperf.basics.messages import N_, _, series
from hwperf.basics.units import format_quantity
from hwperf.ir.dataflow import AccessKind
from hwperf.launches.model import KernelEstimate
from hwperf.model.l2_cache import SECTOR_BYTES
from hwperf.ops.common.views import estimate_view
from hwperf.report import formatting as fmt
from hwperf.report.document import Left, Table, key_value_table

_SOURCE_WIDTH, _SETTINGS_WIDTH = 46, 16
_MOST_LISTED = 18  # launches of one kernel; a longer sweep is thinned out
_ACCESSES = {
    AccessKind.LOAD: N_("load"),
    AccessKind.STORE: N_("store"),
    AccessKind.ATOMIC: N_("atomic"),
}


def constants(e: KernelEstimate, others: Sequence[KernelEstimate] = ()) -> str:
    """Lists a launch's constexpr arguments, apart from those that all the `others` have too."""
    pairs = e.trace.constants.items()
    differing = (
        pair
        for pair in pairs
        if not others or any(pair not in o.trace.constants.items() for o in others)
    )
    return " ".join(f"{name}={value}" for name, value in differing)


def _grid(e: KernelEstimate) -> str:
    axes = max((axis + 1 for axis, size in enumerate(e.grid) if size > 1), default=1)
    return " x ".join(f"{size:,}" for size in e.grid[:axes])


def _core_facts(e: KernelEstimate) -> list[tuple[str, str]]:
    hw, occupancy = e.hardware, e.trace.resources.occupancy
    if hw.vector_buffer:
        used = _(
            "{used} of {capacity}",
            used=fmt.size(e.trace.resources.buffer_bytes),
            capacity=fmt.size(hw.vector_buffer.capacity),
        )
        return [(hw.vector_buffer.label, used)]
    program = _(
        "{warps}, {registers} registers a thread, {spills} spilled, {shared} shared",
        warps=fmt.warps(round(e.placement.warps)),
        registers=e.registers,
        spills=e.spills,
        shared=fmt.size(e.shared_bytes),
    )
    resident = _(
        "{share:.0%}: {programs} on each {core}, {waves} waves",
        share=e.occupancy,
        programs=fmt.programs(occupancy.blocks if occupancy else 0),
        core=hw.core_name,
        waves=fmt.number(e.waves),
    )
    return [(_("Each program"), program), *([(_("Occupancy"), resident)] if e.fits else [])]


def facts(e: KernelEstimate, caption: str = "") -> Table:
    hw, pairs = e.hardware, []
    if e.time_s:
        rate = (
            estimate_view.tflops(e)
            if e.trace.dot_dtype
            else f"{fmt.number(e.problem.cost().bytes / e.time_s, 1e9)} GB/s"
        )
        pairs = estimate_view.time_facts(e, rate)
    if e.measured_time_s:
        pairs.append(
            (
                _("Measured"),
                _(
                    "{time}; the estimate is off by {error}",
                    time=fmt.seconds(e.measured_time_s),
                    error=fmt.signed_percent(e.error),
                ),
            )
        )
    moved = _(
        "{asked} asked for; {l2} through L2, {dram} through {memory}",
        asked=fmt.size(e.trace.work.asked_bytes),
        l2=fmt.size(e.trace.work.l2_bytes + e.trace.work.spill_l2_bytes),
        dram=fmt.size(e.dram_bytes),
        memory=hw.dram.name,
    )
    return key_value_table(
        [
            *pairs,
            (_("Datasheet bound"), fmt.seconds(e.bound_time_s)),
            (_("Grid"), series(filter(None, (_grid(e), constants(e))))),
            (_("FLOPs"), format_quantity(e.flops, "FLOP")),
            (_("Bytes"), moved),
            *_core_facts(e),
        ],
        caption,
    )


def accesses(e: KernelEstimate) -> Table:
    """Lists each line's accesses. The copies that an unrolled line makes share a row."""
    cells = []
    for (line, kind, tensor), alike in grouped(
        e.trace.accesses, lambda a: (a.line, a.kind, a.tensor)
    ).items():
        sectors, requests = sum(a.sectors for a in alike), sum(a.work.requests for a in alike)
        widths = sorted({a.vector_bytes for a in alike if a.vector_bytes})
        used = sum(a.work.asked_bytes for a in alike) / (sectors * SECTOR_BYTES)
        vector = "/".join(map(str, widths)) + " B" if widths else fmt.BLANK
        cells.append(
            [
                str(line.number),
                _(_ACCESSES[kind]),
                tensor,
                vector,
                fmt.number(sectors / requests),
                fmt.percent(min(1, used)),
            ]
        )
    headers: Sequence[str] = (
        _("Line"),
        Left(_("Access")),
        Left(_("Tensor")),
        _("Vector"),
        _("Sectors a\nrequest"),
        _("Bytes\nused"),
    )
    if not e.hardware.has_warps:  # a copy engine moves whole blocks
        headers, *cells = ([*row[:3], row[-1]] for row in (headers, *cells))
    return Table(headers, cells)


def source(e: KernelEstimate) -> Table:
    """Shows the lines that do any work. Those of another file come after its name."""
    instructions = _("Instr.\na warp") if e.hardware.has_warps else _("Instr.\na program")
    cells, file = [], e.trace.first_line.file
    for line in e.lines:
        if line.file != file:
            cells.append(["", f"# {Path(line.file).name}", "", "", ""])
        file, text = line.file, line.source.removeprefix("    ").replace("    ", "  ")
        cells.append(
            [
                str(line.line),
                text if len(text) <= _SOURCE_WIDTH else text[: _SOURCE_WIDTH - 3] + "...",
                fmt.size(line.bytes) if line.bytes else "",
                fmt.number(line.instructions / e.programs / e.placement.warps)
                if line.instructions
                else "",
                fmt.percent(line.share) if line.share else "",
            ]
        )
    return Table((_("Line"), Left(_("Source")), _("Bytes"), instructions, _("Time")), cells)


def summary(estimates: Sequence[KernelEstimate]) -> Table:
    """Lists the launches, each with its constexprs if those are short and tell it from the rest."""
    is_measured, cells = any(e.measured_time_s for e in estimates), []
    for kernel, alike in grouped(estimates, lambda e: e.kernel).items():
        for e in alike[:: -math.ceil(len(alike) / _MOST_LISTED)][::-1]:
            settings = constants(e, alike)
            name = f"{kernel} {settings}".strip() if len(settings) <= _SETTINGS_WIDTH else kernel
            measured = (fmt.seconds(e.measured_time_s), fmt.signed_percent(e.error))
            beside = measured if is_measured else [fmt.seconds(e.bound_time_s)]
            faults = (fmt.Coloured(fault.kind, fmt.Tone.BAD) for fault in e.faults)
            limiter = next(faults, estimate_view.limiter_name(e))
            cells.append(
                [name, _grid(e), f"{e.launches:,}", fmt.seconds(e.time_s), *beside, limiter]
            )
    names = (_("Measured"), _("Error")) if is_measured else (_("Bound"),)
    headers = (
        Left(_("Kernel")),
        _("Grid"),
        _("Launches"),
        _("Estimate"),
        *names,
        Left(_("Limiter")),
    )
    return Table(headers, cells)
