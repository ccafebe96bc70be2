"""`roofline`, with work and without."""

from collections.abc import Sequence

from hwperf.basics.units import format_quantity
from hwperf.hardware.schema import Hardware
from hwperf.model.roofline import Ridge, Roofline
from hwperf.report import document, words
from hwperf.report.document import Report, Row
from hwperf.report.views.common import Page, Table, one_page
from hwperf.report.working import Working

_BANDWIDTHS = {
    "dram": "dram.bandwidth",
    "l2": "l2.bytes_per_clock",
    "shared": "shared.bytes_per_clock",
}


def _ridge_row(r: Ridge) -> Row:
    return {
        "hardware": r.peak.hardware.name, "unit": r.peak.unit, "dtype": r.peak.dtype,
        "level": r.level, "flops_per_s": r.peak.flops_per_s, "bytes_per_s": r.bytes_per_s,
        "ridge_flops_per_byte": r.ridge_flops_per_byte,
    }  # fmt: skip


def _doubts(ridges: Sequence[Ridge]) -> list[str]:
    return words.distinct(
        note
        for r in ridges
        for note in r.peak.hardware.doubts(*r.peak.spec_fields)
        + r.peak.hardware.doubts(_BANDWIDTHS[r.level])
    )


def _title(ridges: Sequence[Ridge]) -> str:
    return words.listed(words.distinct(r.peak.hardware.name for r in ridges))


def _ridge_table(hw: Hardware, ridges: Sequence[Ridge]) -> document.Table:
    groups = [ridges[at : at + len(_BANDWIDTHS)] for at in range(0, len(ridges), len(_BANDWIDTHS))]
    levels = [
        f"{words.capital(words.limiter(hw, r.level))}\n"
        + (
            f"{hw.shared.bytes_per_clock:g} B/clock"
            if r.level == "shared"
            else format_quantity(r.bytes_per_s, "B/s")
        )
        for r in groups[0]
    ]
    cells = [
        [hw.units[peak.unit].name, peak.dtype, words.tera(peak.flops_per_s)]
        + [words.number(r.ridge_flops_per_byte) for r in group]
        for group in groups
        for peak in [group[0].peak]
    ]
    return Table(["<Unit", "<dtype", "TFLOP/s", *levels], cells, f"{hw.name}, in FLOP/B")


def _ridge_verdict(hw: Hardware, ridges: Sequence[Ridge]) -> str:
    usual = [r for r in ridges if r.peak.dtype == hw.matmul_dtype()] or ridges
    dram, l2 = (words.number(r.ridge_flops_per_byte) for r in usual[:2])
    return (
        f"On {hw.name}, {usual[0].peak.dtype} work needs {dram} FLOPs for each byte from "
        f"{hw.dram.name}, or {l2} from L2; with fewer, memory is the limit."
    )


def _ridge_working(r: Ridge) -> Working:
    hw = r.peak.hardware
    title = f"{hw.name}, {hw.units[r.peak.unit].name}, {r.peak.dtype}, {words.limiter(hw, r.level)}"
    w = Working(title, peak=(r.peak.flops_per_s, "FLOP/s"), bandwidth=(r.bytes_per_s, "B/s"))
    w.step("ridge", "peak / bandwidth", r.ridge_flops_per_byte, "FLOP/B")
    return w


def ridge_view(chips: Sequence[Sequence[Ridge]]) -> Report:
    ridges = [r for chip in chips for r in chip]
    named = [(chip[0].peak.hardware, chip) for chip in chips]
    page = Page(
        f"Ridge points of {_title(ridges)}",
        [_ridge_table(*chip) for chip in named],
        [_ridge_verdict(*chip) for chip in named],
        _doubts(ridges),
    )
    return one_page([_ridge_row(r) for r in ridges], page, lambda: [*map(_ridge_working, ridges)])


def _row(r: Roofline) -> Row:
    return _ridge_row(r.ridge) | {
        "op": r.work.name, "dtype": r.work.dtype, "flops": r.work.flops, "bytes": r.work.bytes,
        "flops_per_byte": r.flops_per_byte, "bound": r.bound, "time_s": r.time_s,
        "compute_time_s": r.compute_time_s, "memory_time_s": r.memory_time_s,
        "measured_time_s": r.measured_time_s, "achieved_fraction": r.achieved_fraction,
    }  # fmt: skip


def _table(results: Sequence[Roofline], caption: str) -> document.Table:
    timed = any(r.measured_time_s for r in results)
    cells = [
        [
            r.work.name, r.work.dtype, words.number(r.flops_per_byte),
            words.number(r.ridge_flops_per_byte), r.bound, words.seconds(r.time_s),
            *[words.seconds(r.measured_time_s), words.percent(r.achieved_fraction)] * timed,
        ]
        for r in results
    ]  # fmt: skip
    headers = [
        "<Work",
        "<dtype",
        "FLOP/B",
        "Ridge",
        "<Limit",
        "Bound",
        *["Measured", "Of roof"] * timed,
    ]
    return Table(headers, cells, caption)


def _verdict(r: Roofline) -> str:
    hw = r.ridge.peak.hardware
    amounts = f"{format_quantity(r.work.flops, 'FLOP')} over {words.size(r.work.bytes)}"
    if r.bound == "compute":
        other = f"{hw.dram.name} is busy {r.memory_time_s / r.time_s:.0%} of the time"
    else:
        other = (
            f"it reaches {words.number(100 * r.compute_time_s / r.time_s, digits=2)}% of the peak"
        )
    return f"On {hw.name}, {r.work.name} ({amounts}) is {r.bound}-bound: {other}."


def warnings(results: Sequence[Roofline]) -> list[str]:
    return [
        f"Warning: {r.work.name} on {r.ridge.peak.hardware.name} is at {r.achieved_fraction:.0%} "
        "of the roof, above 100%. Check the time, the counts and the dtype; data that stays in L2 "
        "can also beat it."
        for r in results
        if r.achieved_fraction and r.achieved_fraction > 1
    ]


def _working(r: Roofline) -> Working:
    peak, work = r.ridge.peak, r.work
    w = Working(f"{work.name} on {peak.hardware.name}", **work.terms)
    w.given(peak=(peak.flops_per_s, "FLOP/s"), bandwidth=(r.ridge.bytes_per_s, "B/s"))
    w.given(flops=(work.flops, "FLOP"), bytes=(work.bytes, "B"))
    if work.operation:
        w.step("flops", work.operation.flops, work.flops, "FLOP")
        w.step("bytes", work.operation.bytes, work.bytes, "B")
    w.step("intensity", "flops / bytes", r.flops_per_byte, "FLOP/B")
    w.step("ridge", "peak / bandwidth", r.ridge_flops_per_byte, "FLOP/B")
    w.step("time", "max(flops / peak, bytes / bandwidth)", r.time_s, "s")
    if r.measured_time_s and r.achieved_fraction:
        w.given(measured=(r.measured_time_s, "s"))
        w.step("achieved", "time / measured", r.achieved_fraction, "%")
    return w


def view(results: Sequence[Roofline]) -> Report:
    ridges = [r.ridge for r in results]
    chips = list(dict.fromkeys(ridge.peak.hardware for ridge in ridges))
    tables = [
        _table([r for r in results if r.ridge.peak.hardware is hw], hw.name * (len(chips) > 1))
        for hw in chips
    ]
    notes = [
        *warnings(results),
        "A bound from the data sheet, with each byte crossing DRAM once. `hwperf matmul` and "
        "`hwperf add` estimate real times.",
        *_doubts(ridges),
    ]
    page = Page(f"Roofline of {_title(ridges)}", tables, [*map(_verdict, results)], notes)
    return one_page([_row(r) for r in results], page, lambda: [*map(_working, results)])
