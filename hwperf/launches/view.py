"""The report of `hwperf run`: a list of the launches, and then a page for each kernel."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from hwperf.basics.groups import distinct, grouped
from hwperf.basics.messages import N_, _, series
from hwperf.basics.units import format_quantity
from hwperf.calculators.roofline.plot import MeasuredPoints, draw_roofline
from hwperf.ir.dataflow import AccessKind
from hwperf.launches.advice import advice
from hwperf.launches.explain import derivations
from hwperf.launches.model import KernelEstimate
from hwperf.launches.trace import Fault, FaultKind, Trace
from hwperf.model.l2_cache import SECTOR_BYTES
from hwperf.model.limiter import Limiter
from hwperf.ops.common.views import estimate_view
from hwperf.report import formatting as fmt
from hwperf.report import provenance
from hwperf.report.document import Draw, Left, Page, Report, Row, Table, key_value_table
from hwperf.report.merging import merged

_SOURCE_WIDTH = 46
_MOST_LISTED = 16  # launches of one kernel; a longer sweep is thinned out
_FAULTS = {
    FaultKind.OUT_OF_BOUNDS: N_("Out of bounds at {file}, line {line}. {message}"),
    FaultKind.RACE: N_("A race at {file}, line {line}. {message}"),
    FaultKind.INDEX_OVERFLOW: N_("An index overflow at {file}, line {line}. {message}"),
    FaultKind.OUT_OF_RESOURCES: N_("Out of resources at {file}, line {line}. {message}"),
}
_VERDICTS = {
    Limiter.LAUNCH: N_(
        "It reaches {share:.0%} of the bound, limited by the launch itself: there is too little work to fill the time."
    ),
    Limiter.DISPATCH: N_(
        "It reaches {share:.0%} of the bound, limited by how fast programs can be started."
    ),
    Limiter.LATENCY: N_(
        "It reaches {share:.0%} of the bound, limited by latency: each program waits for one step after another."
    ),
    Limiter.INSTRUCTIONS: N_(
        "It reaches {share:.0%} of the bound, limited by how fast the cores issue its instructions."
    ),
    Limiter.EXPONENTIALS: N_(
        "It reaches {share:.0%} of the bound, limited by the units for exp, log, division and conversions."
    ),
    Limiter.MATRIX: N_(
        "It reaches {share:.0%} of the bound, limited by the rate of the {limiter}."
    ),
    Limiter.ATOMICS: N_(
        "It reaches {share:.0%} of the bound, limited by atomics that wait for each other."
    ),
    Limiter.SPILLS: N_(
        "It reaches {share:.0%} of the bound, limited by the traffic of its spilled registers."
    ),
}
_ACCESSES = {
    AccessKind.LOAD: N_("load"),
    AccessKind.STORE: N_("store"),
    AccessKind.ATOMIC: N_("atomic"),
}


def _row(e: KernelEstimate) -> Row:
    measured = {"measured_time_s": e.measured_time_s, "error": e.error} if e.measured_time_s else {}
    keys = (
        "kernel launches programs grid registers spills shared_bytes occupancy waves flops "
        "dram_bytes load_sectors store_sectors"
    )
    return {
        "hardware": e.hardware.name,
        **{key: getattr(e, key) for key in keys.split()},
        "warps": e.trace.resources.warps,
        "buffer_bytes": e.trace.resources.buffer_bytes,
        "asked_bytes": round(e.trace.work.asked_bytes),
        "instructions": round(e.trace.work.instructions),
        "constants": _constants(e),
        **estimate_view.time_keys(e),
        "limiter": e.limiter,
        **measured,
        "lines": [line._asdict() for line in e.lines],
        "accesses": [
            {
                "line": a.line.number,
                "kind": a.kind,
                "tensor": a.tensor,
                "vector_bytes": a.vector_bytes,
            }
            | {"requests": a.work.requests, "sectors": a.sectors, "asked_bytes": a.work.asked_bytes}
            for a in e.trace.accesses
        ],
        "faults": [vars(fault) for fault in e.faults],
        "advice": [*e.remarks, *advice(e)],
        "sampled": not e.is_checked_whole,
        **provenance.json_keys(e.constants, e.timer),
    }


def _constants(e: KernelEstimate) -> str:
    return " ".join(f"{name}={value}" for name, value in e.trace.constants.items())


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


def _facts(e: KernelEstimate) -> Table:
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
        l2=fmt.size(e.trace.work.l2_bytes),
        dram=fmt.size(e.dram_bytes),
        memory=hw.dram.name,
    )
    return key_value_table(
        [
            *pairs,
            (_("Datasheet bound"), fmt.seconds(e.bound_time_s)),
            (_("Grid"), series(filter(None, (_grid(e), _constants(e))))),
            (_("FLOPs"), format_quantity(e.flops, "FLOP")),
            (_("Bytes"), moved),
            *_core_facts(e),
        ]
    )


def _accesses(e: KernelEstimate) -> Table:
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
    headers = (
        _("Line"),
        Left(_("Access")),
        Left(_("Tensor")),
        _("Vector"),
        _("Sectors a\nrequest"),
        _("Bytes\nused"),
    )
    return Table(headers, cells)


def _source(e: KernelEstimate) -> Table:
    """Shows the lines that do any work. Those of another file come after its name."""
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
    return Table((_("Line"), Left(_("Source")), _("Bytes"), _("Instr.\na warp"), _("Time")), cells)


def fault_sentence(fault: Fault) -> str:
    return _(
        _FAULTS[fault.kind], file=Path(fault.file).name, line=fault.line, message=fault.message
    )


def guessed_addresses(traces: Iterable[Trace]) -> list[str]:
    """Returns a note on the kernels whose indices were not known, if there are any."""
    kernels = series(distinct(trace.kernel for trace in traces if not trace.has_data))
    note = _(
        "The addresses in {kernels} depend on values that were not computed, and were taken to be "
        "0. Their counts may be far off.",
        kernels=kernels,
    )
    return [note] if kernels else []


def _notes(estimates: Sequence[KernelEstimate]) -> list[str]:
    first, notes = estimates[0], []
    if sampled := distinct(e.kernel for e in estimates if not e.is_checked_whole):
        notes.append(
            _(
                "Large launches of {kernels} were checked for faults on a sample of their programs. --full checks them all.",
                kernels=series(sampled),
            )
        )
    notes += guessed_addresses(e.trace for e in estimates)
    if any(e.trace.dot_dtype == "tf32" for e in estimates):
        notes.append(
            _(
                "On this chip tl.dot rounds fp32 to tf32, so its results differ from those computed here by about 0.1%."
            )
        )
    if not first.hardware.has_warps:
        notes.append(
            _(
                "On an NPU the work and the buffer are counted from Triton's IR, without the chip's compiler. They are unvalidated."
            )
        )
    return notes + estimate_view.trust_notes(estimates)


def _page(e: KernelEstimate, others: Sequence[KernelEstimate]) -> Page:
    """Shows one launch, with the faults and remarks of its kernel's other launches too."""
    faults = {(f.kind, f.line): f for each in (*others, e) for f in each.faults}
    remarks = distinct(remark for each in (e, *others) for remark in each.remarks)[:2]
    verdict = [*map(fault_sentence, faults.values()), *remarks]
    if e.fits:
        verdict += [estimate_view.verdict(e, _VERDICTS), *advice(e)]
    return Page(
        title=_("{kernel} on {chip}", kernel=e.kernel, chip=e.hardware.name),
        blocks=[_facts(e), _accesses(e), _source(e)],
        verdict=verdict,
        explain=partial(derivations, e),
    )


def _summary(estimates: Sequence[KernelEstimate]) -> Page:
    is_measured = any(e.measured_time_s for e in estimates)
    listed, cells = [], []
    for alike in grouped(estimates, lambda e: e.kernel).values():
        step = math.ceil(len(alike) / _MOST_LISTED) if len(alike) > _MOST_LISTED + 2 else 1
        listed += alike[::-step][::-1]
    for e in listed:
        measured = [fmt.seconds(e.measured_time_s), fmt.signed_percent(e.error)]
        limiter = (
            fmt.Coloured(e.faults[0].kind, fmt.Tone.BAD)
            if e.faults
            else estimate_view.limiter_name(e)
        )
        cells.append(
            [
                e.kernel,
                _grid(e),
                f"{e.launches:,}",
                fmt.seconds(e.time_s),
                *(measured if is_measured else [fmt.seconds(e.bound_time_s)]),
                limiter,
            ]
        )
    beside = (_("Measured"), _("Error")) if is_measured else (_("Bound"),)
    headers = (
        Left(_("Kernel")),
        _("Grid"),
        _("Launches"),
        _("Estimate"),
        *beside,
        Left(_("Limiter")),
    )
    notes = [
        _(
            "These are {shown} of {count} distinct launches. --format csv gives all.",
            shown=len(listed),
            count=len(estimates),
        )
    ]
    return Page(
        title=_("Triton launches on {chip}", chip=estimates[0].hardware.name),
        blocks=[Table(headers, cells)],
        notes=notes if len(listed) < len(estimates) else [],
    )


def _draw(estimates: Sequence[KernelEstimate]) -> Draw | None:
    """Puts each launch on the roofline, at the bytes that it moves and its estimated time."""
    placed = [e for e in estimates if e.time_s and e.dram_bytes]
    clouds = [
        MeasuredPoints(kernel, [e.roofline for e in alike])
        for kernel, alike in grouped(placed, lambda e: e.kernel).items()
    ]
    return (
        partial(draw_roofline, [e.roofline.ridge for e in placed], (), clouds) if placed else None
    )


def _report_one_chip(estimates: Sequence[KernelEstimate]) -> Report:
    pages = [_summary(estimates)] if len(estimates) > 1 else []
    for alike in grouped(estimates, lambda e: e.kernel).values():
        shown = max(alike, key=lambda e: (bool(e.faults), bool(e.remarks), e.timing.time_s))
        pages.append(_page(shown, alike))
    return Report([_row(e) for e in estimates], pages, _draw(estimates)).with_notes(
        _notes(estimates)
    )


def report(estimates: Sequence[KernelEstimate]) -> Report:
    return merged(
        [_report_one_chip(own) for own in grouped(estimates, lambda e: e.hardware).values()]
    )
