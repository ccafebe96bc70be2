"""The report of `roofline` when no work is given: ridge points by dtype and memory level."""

from collections.abc import Sequence
from functools import partial

from hwperf.basics.groups import distinct, grouped
from hwperf.basics.messages import _, all_of, series
from hwperf.basics.units import format_quantity
from hwperf.calculators.roofline.model import LEVELS, Ridge
from hwperf.calculators.roofline.plot import MeasuredPoints, draw_roofline
from hwperf.hardware.parts import UnitKind
from hwperf.hardware.spec import Hardware
from hwperf.model.limiter import Limiter
from hwperf.report import formatting as fmt
from hwperf.report import part_names, provenance
from hwperf.report.derivation import Derivation
from hwperf.report.document import Left, Page, Report, Row, Table

_BANDWIDTH_FIELDS = {
    Limiter.DRAM: "dram.bandwidth",
    Limiter.L2: "l2.bytes_per_clock",
    Limiter.SHARED: "shared.bytes_per_clock",
}


def ridge_row(r: Ridge) -> Row:
    return {
        "hardware": r.peak.hardware.name,
        "unit": r.peak.unit,
        "dtype": r.peak.dtype,
        "level": r.level,
        "flops_per_s": r.peak.flops_per_s,
        "bytes_per_s": r.bytes_per_s,
        "ridge_flops_per_byte": r.ridge_flops_per_byte,
    }


def unconfirmed(ridges: Sequence[Ridge]) -> list[str]:
    notes = []
    for r in ridges:
        notes += provenance.unconfirmed(r.peak.hardware, *r.peak.spec_fields)
        notes += provenance.unconfirmed(r.peak.hardware, _BANDWIDTH_FIELDS[r.level])
    return distinct(notes)


def _level_header(r: Ridge) -> str:
    hw, rate = r.peak.hardware, format_quantity(r.bytes_per_s, "B/s")
    if r.level is Limiter.SHARED:
        rate = _("{bytes:g} B/clock", bytes=hw.shared.bytes_per_clock)
    return f"{fmt.capital(part_names.limiter(hw, r.level))}\n{rate}"


def _table(hw: Hardware, ridges: Sequence[Ridge]) -> Table:
    levels = [_level_header(r) for r in ridges[: len(LEVELS)]]
    cells = [
        [
            hw.units[peak.unit].label,
            peak.dtype,
            fmt.tera(peak.flops_per_s),
            *(fmt.number(r.ridge_flops_per_byte) for r in by_level),
        ]
        for peak, by_level in grouped(ridges, lambda r: r.peak).items()
    ]
    headers = [Left(_("Unit")), Left(_("dtype")), "TFLOP/s", *levels]
    return Table(headers, cells, _("{chip}, in FLOP/B", chip=hw.name))


def _verdict(hw: Hardware, ridges: Sequence[Ridge]) -> str:
    dram, l2 = ([r for r in ridges if r.peak.dtype == hw.matmul_dtype()] or ridges)[:2]
    return _(
        "On {chip}, {dtype} work needs {from_dram} FLOPs for each byte from {dram}, or {from_l2} "
        "from L2; with fewer, memory is the limit.",
        chip=hw.name,
        dtype=dram.peak.dtype,
        dram=hw.dram.name,
        from_dram=fmt.number(dram.ridge_flops_per_byte),
        from_l2=fmt.number(l2.ridge_flops_per_byte),
    )


def _derivation(r: Ridge) -> Derivation:
    hw = r.peak.hardware
    title = series(
        [hw.name, hw.units[r.peak.unit].label, r.peak.dtype, part_names.limiter(hw, r.level)]
    )
    w = Derivation(title, peak=(r.peak.flops_per_s, "FLOP/s"), bandwidth=(r.bytes_per_s, "B/s"))
    w.step("ridge", "peak / bandwidth", r.ridge_flops_per_byte, "FLOP/B")
    return w


def _plotted(ridges: Sequence[Ridge], chips: int) -> list[Ridge]:
    """Picks the DRAM roofs to draw: the default matmul dtype's, and fp32's if there is room."""

    def is_default(r: Ridge) -> bool:
        if r.peak.unit is UnitKind.MATRIX:
            return r.peak.dtype == r.peak.hardware.matmul_dtype()
        return r.peak.dtype == "fp32" and chips <= 2

    one_dtype = len({r.peak.dtype for r in ridges}) == 1
    return [r for r in ridges if r.level is Limiter.DRAM and (one_dtype or is_default(r))]


def ridge_report(ridges: Sequence[Ridge], measured: Sequence[MeasuredPoints] = ()) -> Report:
    chips = grouped(ridges, lambda r: r.peak.hardware)
    page = Page(
        title=_("Ridge points of {chips}", chips=all_of(distinct(hw.name for hw in chips))),
        blocks=[_table(hw, chip_ridges) for hw, chip_ridges in chips.items()],
        verdict=[_verdict(hw, chip_ridges) for hw, chip_ridges in chips.items()],
        notes=unconfirmed(ridges),
        explain=lambda: [_derivation(r) for r in ridges],
    )
    draw = partial(draw_roofline, _plotted(ridges, len(chips)), [], measured)
    return Report([ridge_row(r) for r in ridges], [page], draw)
