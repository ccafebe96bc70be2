"""The report of `hwperf run`: a list of the launches, and then the details of each kernel."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from hwperf.basics.groups import distinct, grouped
from hwperf.basics.messages import N_, _, in_english, paragraph, series
from hwperf.calculators.roofline.plot import MeasuredPoints, draw_roofline
from hwperf.launches import tables
from hwperf.launches.advice import advice
from hwperf.launches.explain import derivations
from hwperf.launches.model import KernelEstimate
from hwperf.launches.trace import Fault, FaultKind, Trace
from hwperf.model.limiter import Limiter
from hwperf.ops.common.views import estimate_view
from hwperf.report import provenance
from hwperf.report.document import Block, Draw, Page, Report, Row, plain
from hwperf.report.merging import merged

_FAULT_KEYS = ("kind", "file", "line", "program", "index")  # its message is among the notes
_FAULTS = {
    FaultKind.OUT_OF_BOUNDS: N_("Out of bounds at {file}, line {line}. {message}"),
    FaultKind.RACE: N_("A race at {file}, line {line}. {message}"),
    FaultKind.INDEX_OVERFLOW: N_("An index overflow at {file}, line {line}. {message}"),
    FaultKind.OUT_OF_RESOURCES: N_("Out of resources at {file}, line {line}. {message}"),
}
_VERDICTS = {
    Limiter.LAUNCH: N_(
        "It reaches {share:.0%} of the bound, limited by the launch itself: there is too little "
        "work to fill the time."
    ),
    Limiter.DISPATCH: N_(
        "It reaches {share:.0%} of the bound, limited by how fast programs can be started."
    ),
    Limiter.LATENCY: N_(
        "It reaches {share:.0%} of the bound, limited by latency: each program waits for one step "
        "after another."
    ),
    Limiter.INSTRUCTIONS: N_(
        "It reaches {share:.0%} of the bound, limited by how fast the cores issue its instructions."
    ),
    Limiter.EXPONENTIALS: N_(
        "It reaches {share:.0%} of the bound, limited by the units for exp, log, division and "
        "conversions."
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


@in_english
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
        "constants": tables.constants(e),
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
        "faults": [{key: getattr(fault, key) for key in _FAULT_KEYS} for fault in e.faults],
        "advice": advice(e),
        "sampled": not e.is_checked_whole,
        **provenance.json_keys(e.constants, e.timer),
    }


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
                "Large launches of {kernels} were checked for faults on a sample of their "
                "programs. --full checks them all.",
                kernels=series(sampled),
            )
        )
    notes += guessed_addresses(e.trace for e in estimates)
    if any(e.trace.dot_dtype == "tf32" for e in estimates):
        notes.append(
            _(
                "On this chip tl.dot rounds fp32 to tf32, so its results differ from those "
                "computed here by about 0.1%."
            )
        )
    if not first.hardware.has_warps:
        notes.append(
            _(
                "On an NPU the work and the buffer are counted from Triton's IR, without the "
                "chip's compiler. They are unvalidated."
            )
        )
    return notes + estimate_view.trust_notes(estimates)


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


def _problems(estimates: Sequence[KernelEstimate]) -> list[str]:
    """Gives one fault of each kind on each line, and one remark for each kernel."""
    faults = {(f.kind, f.file, f.line): f for e in estimates for f in e.faults}
    remarks = {e.kernel: e.remarks for e in estimates if e.remarks}
    return [*map(fault_sentence, faults.values()), *(r for own in remarks.values() for r in own)]


def _verdict(e: KernelEstimate) -> list[str]:
    return [estimate_view.verdict(e, _VERDICTS), *advice(e)] if e.fits else []


def _page_of_one(e: KernelEstimate) -> Page:
    return Page(
        title=_("{kernel} on {chip}", kernel=e.kernel, chip=e.hardware.name),
        blocks=[tables.facts(e), tables.accesses(e), tables.source(e)],
        verdict=[*_problems([e]), *_verdict(e)],
        explain=partial(derivations, e),
    )


def _page_of_several(estimates: Sequence[KernelEstimate]) -> Page:
    """Lists the launches, and then shows each kernel's launch with a fault, or else its longest."""
    summary, kernels = tables.summary(estimates), grouped(estimates, lambda e: e.kernel).values()
    shown = [max(alike, key=lambda e: (bool(e.faults), e.timing.time_s)) for alike in kernels]
    blocks: list[Block] = [summary]
    for e in shown:
        blocks += [tables.facts(e, e.kernel), tables.accesses(e), tables.source(e)]
        blocks += [plain(paragraph(*_verdict(e)), is_verdict=True)] if e.fits else []
    thinned = _(
        "The list has {shown} of {count} distinct launches. --format csv gives all.",
        shown=len(summary.cells),
        count=len(estimates),
    )
    return Page(
        title=_("Triton launches on {chip}", chip=estimates[0].hardware.name),
        blocks=blocks,
        verdict=_problems(estimates),
        notes=[thinned] if len(summary.cells) < len(estimates) else [],
        explain=lambda: [part for e in shown for part in derivations(e)],
    )


def _report_one_chip(estimates: Sequence[KernelEstimate]) -> Report:
    page = _page_of_several(estimates) if len(estimates) > 1 else _page_of_one(estimates[0])
    report = Report([_row(e) for e in estimates], [page], _draw(estimates))
    return report.with_notes(_notes(estimates))


def report(estimates: Sequence[KernelEstimate]) -> Report:
    return merged(
        [_report_one_chip(own) for own in grouped(estimates, lambda e: e.hardware).values()]
    )
