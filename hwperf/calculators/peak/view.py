"""The report of `peak`: one chip's derivation, or several chips side by side."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from hwperf.basics.groups import distinct, grouped
from hwperf.basics.messages import N_, _, all_of, series
from hwperf.calculators.peak.model import Peak
from hwperf.hardware.parts import UnitKind
from hwperf.report import canvas, terms, words
from hwperf.report.document import Left, Page, Report, Row, Table
from hwperf.report.working import Working

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TOLERANCE = 0.02
_KINDS = {UnitKind.MATRIX: N_("matrix {dtype}"), UnitKind.VECTOR: N_("vector {dtype}")}


def _row(p: Peak) -> Row:
    return {
        "hardware": p.hardware.name,
        "unit": p.unit,
        "dtype": p.dtype,
        "cores": p.hardware.cores,
        "units_per_core": p.units_per_core,
        "fma_per_clock": p.fma_per_clock,
        "clock_hz": p.clock_hz,
        "sparse": p.sparse,
        "flops_per_s": p.flops_per_s,
        "published_flops_per_s": p.published_flops_per_s,
        "vector_ratio": p.vector_ratio,
    }


def _derivation(peaks: Sequence[Peak]) -> Table:
    hw = peaks[0].hardware
    cores = words.capital(terms.cores_name(hw.core_name)).replace(" ", "\n")
    headers = (
        Left(_("Unit")),
        Left(_("dtype")),
        cores,
        _("Units\neach"),
        _("FMAs a\nclock"),
        "GHz",
        "TFLOP/s",
        _("Published"),
        _("Over\nfp32"),
    )
    cells = [
        [
            hw.units[p.unit].name,
            p.dtype,
            str(hw.cores),
            str(p.units_per_core),
            f"{p.fma_per_clock:g}",
            f"{p.clock_hz / 1e9:.4g}",
            words.tera(p.flops_per_s),
            words.tera(p.published_flops_per_s),
            f"{p.vector_ratio:.1f}x",
        ]
        for p in peaks
    ]
    return Table(headers, cells)


def _headline(peaks: Sequence[Peak]) -> Peak:
    """The peak that a chip is known by: its 16-bit matrix rate, if that was asked for."""
    usual = peaks[0].hardware.matmul_dtype()
    return next((p for p in peaks if p.dtype == usual), peaks[0])


def _headlines(chips: Sequence[Sequence[Peak]]) -> Table:
    headers = (
        Left(_("Chip")),
        Left(_("dtype")),
        _("Cores"),
        _("FLOPs a\ncore-clock"),
        "GHz",
        "TFLOP/s",
        _("Pub."),
        _("fp32\nvector"),
        _("Pub."),
        _("Ratio"),
    )
    cells = [
        [
            p.hardware.name,
            p.dtype,
            str(p.hardware.cores),
            f"{p.flops_per_core_clock:g}",
            f"{p.clock_hz / 1e9:.4g}",
            words.tera(p.flops_per_s),
            words.tera(p.published_flops_per_s),
            words.tera(p.fp32_flops_per_s),
            words.tera(p.hardware.vector.published.get("fp32")),
            f"{p.vector_ratio:.1f}x",
        ]
        for p in map(_headline, chips)
    ]
    return Table(headers, cells)


def _kinds(chips: Sequence[Sequence[Peak]]) -> dict[tuple[UnitKind, str], str]:
    """Every unit and dtype of any chip, the matrix unit's first, with its label."""
    return {
        (p.unit, p.dtype): _(_KINDS[unit], dtype=p.dtype)
        for unit in UnitKind
        for peaks in chips
        for p in peaks
        if p.unit is unit
    }


def _side_by_side(chips: Sequence[Sequence[Peak]]) -> list[Table]:
    kinds = _kinds(chips)
    if len(kinds) <= 2:
        return [_headlines(chips)]
    rates = [{(p.unit, p.dtype): p.flops_per_s for p in peaks} for peaks in chips]
    names = [peaks[0].hardware.name.replace(" ", "\n", 1) for peaks in chips]
    cells = [
        [label, *(words.tera(chip.get(kind)) for chip in rates)] for kind, label in kinds.items()
    ]
    return [_headlines(chips), Table([Left("TFLOP/s"), *names], cells)]


def _against_vector(p: Peak) -> str:
    if p.unit is UnitKind.VECTOR:
        return _(
            "{chip} has no matrix rate for {dtype}: its {vector_units} set the peak.",
            chip=p.hardware.name,
            dtype=p.dtype,
            vector_units=p.hardware.vector.name,
        )
    return _(
        "On {chip}, {dtype} matrix work runs {ratio:.1f}x as fast as fp32 vector work: code that "
        "misses the matrix units gets {share:.1%} of it.",
        chip=p.hardware.name,
        dtype=p.dtype,
        ratio=p.vector_ratio,
        share=1 / p.vector_ratio,
    )


def _verdict(chips: Sequence[Sequence[Peak]]) -> list[str]:
    ordered = sorted(map(_headline, chips), key=lambda p: p.flops_per_s)
    slow, fast = ordered[0], ordered[-1]
    if fast.flops_per_s == slow.flops_per_s:
        return [_against_vector(fast)]
    comparison = _(
        "{fast} has {peak:.1f}x the peak of {slow}: {cores:.2f}x the cores, {flops:.2f}x the FLOPs "
        "a core and clock, {clock:.2f}x the clock.",
        fast=fast.hardware.name,
        slow=slow.hardware.name,
        peak=fast.flops_per_s / slow.flops_per_s,
        cores=fast.hardware.cores / slow.hardware.cores,
        flops=fast.flops_per_core_clock / slow.flops_per_core_clock,
        clock=fast.clock_hz / slow.clock_hz,
    )
    return [_against_vector(fast), comparison]


def _mismatch(p: Peak) -> str:
    """Why the derived peak is not the published one."""
    hw = p.hardware
    if p.given_clock_hz:
        return _("Published figures are at the rated clocks.")
    if reason := hw.units[p.unit].mismatch:
        return _("{chip}: {reason}", chip=hw.name, reason=reason)
    return _("The {dtype} peak of {chip} is not the published one.", dtype=p.dtype, chip=hw.name)


def _notes(p: Peak) -> list[str]:
    notes = terms.unconfirmed(p.hardware, *p.spec_fields)
    if published := p.published_flops_per_s:
        notes += terms.unconfirmed(p.hardware, f"{p.unit}.published.{p.dtype}")
        if abs(p.flops_per_s / published - 1) > _TOLERANCE:
            notes.append(_mismatch(p))
    if p.sparse:
        notes.append(_("With 2:4 sparsity, where the dtype has it."))
    return notes


def _working(p: Peak) -> Working:
    hw = p.hardware
    w = Working(
        series([hw.name, hw.units[p.unit].name, p.dtype]),
        cores=hw.cores,
        units=p.units_per_core,
        fmas=p.fma_per_clock,
        clock=(p.clock_hz, "Hz"),
        fp32_peak=(p.fp32_flops_per_s, "FLOP/s"),
    )
    w.step("peak", "cores * units * fmas * 2 * clock", p.flops_per_s, "FLOP/s")
    if p.unit is UnitKind.MATRIX:
        w.step("ratio", "peak / fp32_peak", p.vector_ratio)
    return w


def _draw(chips: Sequence[Sequence[Peak]], figure: "Figure") -> None:
    axes, kinds, height = figure.subplots(), _kinds(chips), 0.8 / len(chips)
    for index, peaks in enumerate(chips):
        places = [
            list(kinds).index((p.unit, p.dtype)) - 0.4 + (index + 0.5) * height for p in peaks
        ]
        rates = [p.flops_per_s / 1e12 for p in peaks]
        label = canvas.name(peaks[0].hardware.name)
        bars = axes.barh(places, rates, height, color=canvas.colour(index), label=label)
        axes.bar_label(bars, [words.tera(p.flops_per_s) for p in peaks], padding=3, fontsize=9)
    canvas.resize(figure, min(40, max(3.5, 1.6 + 0.21 * len(kinds) * len(chips))))
    axes.set_yticks(range(len(kinds)), list(kinds.values()))
    axes.set(xlabel="TFLOP/s", xmargin=0.1, ylim=(len(kinds) - 0.5, -0.5))
    axes.grid(False, axis="y")
    canvas.title(figure, _("Peak rates"))
    canvas.legend(figure, axes, 4)


def report(peaks: Sequence[Peak]) -> Report:
    chips = list(grouped(peaks, lambda p: p.hardware).values())
    page = Page(
        title=_("Peak rates of {chips}", chips=all_of(chip[0].hardware.name for chip in chips)),
        tables=[_derivation(peaks)] if len(chips) == 1 else _side_by_side(chips),
        verdict=_verdict(chips),
        notes=distinct(note for p in peaks for note in _notes(p)),
        explain=lambda: [_working(p) for p in peaks],
    )
    return Report([_row(p) for p in peaks], [page], partial(_draw, chips))
