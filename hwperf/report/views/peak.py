"""`peak`."""

from collections.abc import Sequence

from hwperf.model.peak import Peak
from hwperf.report import words
from hwperf.report.document import Page, Report, Row, Table, one_page
from hwperf.report.working import Working

_TOLERANCE = 0.02


def _row(p: Peak) -> Row:
    return {
        "hardware": p.hardware.name, "unit": p.unit, "dtype": p.dtype, "cores": p.hardware.cores,
        "units_per_core": p.units_per_core, "fma_per_clock": p.fma_per_clock,
        "clock_hz": p.clock_hz, "sparse": p.sparse, "flops_per_s": p.flops_per_s,
        "published_flops_per_s": p.published_flops_per_s, "vector_ratio": p.vector_ratio,
    }  # fmt: skip


def _ratio(p: Peak) -> str:
    return f"{p.vector_ratio:.1f}x"


def _derivation(peaks: Sequence[Peak]) -> Table:
    hw = peaks[0].hardware
    headers = (
        "<Unit", "<dtype", f"{words.capital(hw.core_name)}s".replace(" ", "\n"), "Units\neach",
        "FMAs a\nclock", "GHz", "TFLOP/s", "Published", "Over\nfp32",
    )  # fmt: skip
    cells = [
        [
            hw.units[p.unit].name, p.dtype, str(hw.cores), str(p.units_per_core),
            f"{p.fma_per_clock:g}", f"{p.clock_hz / 1e9:.4g}", words.tera(p.flops_per_s),
            words.tera(p.published_flops_per_s), _ratio(p),
        ]
        for p in peaks
    ]  # fmt: skip
    return Table(headers, cells)


def _headline(peaks: Sequence[Peak]) -> Peak:
    """The peak that a chip is known by: its 16-bit matrix rate, if that was asked for."""
    usual = peaks[0].hardware.matmul_dtype()
    return next((p for p in peaks if p.dtype == usual), peaks[0])


def _side_by_side(chips: Sequence[Sequence[Peak]]) -> list[Table]:
    def fp32_published(p: Peak) -> str:
        return words.tera(p.hardware.vector.published.get("fp32"))

    headers = (
        "<Chip", "<dtype", "Cores", "FLOPs a\ncore-clock", "GHz", "TFLOP/s", "Pub.",
        "fp32\nvector", "Pub.", "Ratio",
    )  # fmt: skip
    cells = [
        [
            p.hardware.name, p.dtype, str(p.hardware.cores), f"{p.flops_per_core_clock:g}",
            f"{p.clock_hz / 1e9:.4g}", words.tera(p.flops_per_s),
            words.tera(p.published_flops_per_s), words.tera(p.fp32_flops_per_s), fp32_published(p),
            _ratio(p),
        ]
        for p in map(_headline, chips)
    ]  # fmt: skip
    rates = [{f"{p.unit} {p.dtype}": p.flops_per_s for p in peaks} for peaks in chips]
    kinds = sorted(words.distinct(kind for chip in rates for kind in chip), key=lambda k: k[0])
    names = [peaks[0].hardware.name.replace(" ", "\n", 1) for peaks in chips]
    every = [[kind, *(words.tera(chip.get(kind)) for chip in rates)] for kind in kinds]
    return [Table(headers, cells), *[Table(["<TFLOP/s", *names], every)] * (len(kinds) > 2)]


def _verdict(chips: Sequence[Sequence[Peak]]) -> list[str]:
    ordered = sorted(map(_headline, chips), key=lambda p: p.flops_per_s)
    slow, fast = ordered[0], ordered[-1]
    hw = fast.hardware
    if fast.unit == "vector":
        lines = [
            f"{hw.name} has no matrix rate for {fast.dtype}: its {hw.vector.name} set the peak."
        ]
    else:
        lines = [
            f"On {hw.name}, {fast.dtype} matrix work runs {_ratio(fast)} as fast as fp32 vector "
            f"work: code that misses the matrix units gets {1 / fast.vector_ratio:.1%} of it."
        ]
    if fast.flops_per_s > slow.flops_per_s:
        lines.append(
            f"{hw.name} has {fast.flops_per_s / slow.flops_per_s:.1f}x the peak of "
            f"{slow.hardware.name}: {hw.cores / slow.hardware.cores:.2f}x the cores, "
            f"{fast.flops_per_core_clock / slow.flops_per_core_clock:.2f}x the FLOPs a core and "
            f"clock, {fast.clock_hz / slow.clock_hz:.2f}x the clock."
        )
    return lines


def _notes(p: Peak, reclocked: bool) -> list[str]:
    hw, published = p.hardware, p.published_flops_per_s
    notes = p.doubts + (hw.doubts(f"{p.unit}.published.{p.dtype}") if published else [])
    if published and abs(p.flops_per_s / published - 1) > _TOLERANCE:
        reason = "Published figures are at the rated clocks." if reclocked else None
        reason = reason or (hw.units[p.unit].mismatch and f"{hw.name}: {hw.units[p.unit].mismatch}")
        notes.append(reason or f"The {p.dtype} peak of {hw.name} is not the published one.")
    return notes + ["With 2:4 sparsity, where the dtype has it."] * p.sparse


def _working(p: Peak) -> Working:
    hw = p.hardware
    w = Working(
        f"{hw.name}, {hw.units[p.unit].name}, {p.dtype}", cores=hw.cores, units=p.units_per_core,
        fmas=p.fma_per_clock, clock=(p.clock_hz, "Hz"), fp32_peak=(p.fp32_flops_per_s, "FLOP/s"),
    )  # fmt: skip
    w.step("peak", "cores * units * fmas * 2 * clock", p.flops_per_s, "FLOP/s")
    if p.unit == "matrix":
        w.step("ratio", "peak / fp32_peak", p.vector_ratio)
    return w


def view(peaks: Sequence[Peak], reclocked: bool = False) -> Report:
    chips = [
        [p for p in peaks if p.hardware is hw] for hw in dict.fromkeys(p.hardware for p in peaks)
    ]
    names = words.listed(chip[0].hardware.name for chip in chips)
    tables = [_derivation(peaks)] if len(chips) == 1 else _side_by_side(chips)
    notes = words.distinct(note for p in peaks for note in _notes(p, reclocked))
    page = Page(f"Peak rates of {names}", tables, _verdict(chips), notes)
    return one_page([_row(p) for p in peaks], page, lambda: [_working(p) for p in peaks])
