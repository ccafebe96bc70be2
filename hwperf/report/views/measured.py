"""`measure` and `replay`: a recording beside the model."""

from collections.abc import Sequence

from hwperf.evaluate.predict import Comparison
from hwperf.evaluate.records import TUNED_PROVIDER, Record, Recording
from hwperf.hardware.schema import Hardware
from hwperf.report import document, words
from hwperf.report.document import Report, Row
from hwperf.report.views import findings
from hwperf.report.views.common import Page, Table, launch_kind
from hwperf.report.views.findings import provider_of, size_of, speeds_over_torch

_ALWAYS = ("kernel", "provider", "correct", "time_s", "time_p20_s", "time_p80_s")


def label(recording: Recording, hw: Hardware) -> str:
    """Where and when the rows were taken."""
    return ", ".join(filter(None, (recording.device or hw.name, recording.date)))


def _row(c: Comparison, hw: Hardware) -> Row:
    r = c.record
    rate = {"matmul": "flops_per_s", "elementwise": "bytes_per_s"}.get(r.kind, "bus_bytes_per_s")
    row = {"hardware": hw.name} | {key: getattr(r, key) for key in _ALWAYS} | r.filled()
    row |= {
        "predicted_time_s": c.predicted_time_s,
        "bound_time_s": c.bound_time_s,
        "error": c.error,
    }
    row |= {rate: c.rate(r.time_s), "peak_fraction": c.peak_fraction}
    if r.joules:
        unit = "flop" if r.kind == "matmul" else "byte"
        row |= {"joules": r.joules, "predicted_joules": c.predicted_joules}
        row |= {
            f"j_per_{unit}": c.per_work(r.joules),
            f"j_per_{unit}_above_idle": c.per_work(r.net_joules),
        }
    return row


def _spread(r: Record) -> str:
    if not (r.time_s and r.time_p20_s and r.time_p80_s):
        return words.BLANK
    return f"-{1 - r.time_p20_s / r.time_s:.0%} +{r.time_p80_s / r.time_s - 1:.0%}".replace(
        "% ", "/"
    )


def _groups(rows: Sequence[Comparison]) -> dict[str, list[Comparison]]:
    groups: dict[str, list[Comparison]] = {}
    for c in rows:
        r = c.record
        name = r.kernel if r.watts else " ".join(filter(None, (r.kernel, r.dtype, r.layout)))
        groups.setdefault(f"{name}, {r.timer} timer", []).append(c)
    return groups


def _starts(rows: Sequence[Comparison]) -> list[list[str]]:
    """Each row's size, left out where it repeats, and its provider."""
    sizes = [size_of(c.record) for c in rows]
    return [
        ["" if size == before else size, provider_of(c.record)]
        for c, size, before in zip(rows, sizes, ["", *sizes], strict=False)
    ]


def _times(rows: Sequence[Comparison], caption: str) -> document.Table:
    kind = rows[0].record.kind
    unit, scale = (
        ("TFLOP/s", 1e12) if kind == "matmul" else ("Bus\n" * (kind == "collective") + "GB/s", 1e9)
    )
    headers = (
        "<Size",
        "<Kernel",
        "Median\nµs",
        "20-80%",
        unit,
        "Of\npeak",
        "Model\nµs",
        "Error",
        "Bound\nµs",
    )
    cells = [
        [
            *start, words.number(c.record.time_s, 1e-6), _spread(c.record),
            words.number(c.rate(c.record.time_s), scale), words.percent(c.peak_fraction),
            words.number(c.predicted_time_s, 1e-6), words.signed_percent(c.error),
            words.number(c.bound_time_s, 1e-6),
        ]
        for start, c in zip(_starts(rows), rows, strict=True)
    ]  # fmt: skip
    return Table(headers, cells, caption)


def _untimed(rows: Sequence[Comparison], caption: str) -> document.Table:
    cells = [
        [
            *start,
            words.yes_no(c.record.correct),
            words.seconds(c.predicted_time_s),
            words.seconds(c.bound_time_s),
        ]
        for start, c in zip(_starts(rows), rows, strict=True)
    ]
    return Table(("<Size", "<Kernel", "Correct", "Predicted", "Bound"), cells, caption)


def _energy_cells(c: Comparison) -> list[str]:
    r = c.record
    costs = (c.per_work(joules) for joules in (r.joules, r.net_joules, c.predicted_joules))
    return [
        size_of(r), provider_of(r) + f" {r.bm}x{r.bn}" * bool(r.bm), str(r.dtype),
        words.number(r.watts), words.number(r.clock_hz, 1e9),
        *(words.number(cost, 1e-12) for cost in costs), words.signed_percent(c.error),
    ]  # fmt: skip


def _energies(rows: Sequence[Comparison], caption: str) -> document.Table:
    per = "pJ/FLOP" if rows[0].record.kind == "matmul" else "pJ/B"
    headers = ("<Size", "<Kernel", "<dtype", "Watts", "GHz", per, "Above\nidle", "Model", "Error")
    return Table(headers, [_energy_cells(c) for c in rows], caption)


def _choices(rows: Sequence[Comparison]) -> list[document.Table]:
    """The configuration that the model picked for each size."""
    picked = speeds_over_torch(rows, TUNED_PROVIDER) or speeds_over_torch(rows, "triton")
    cells = [
        [r.size, str(t), str(t.warps), str(t.stages), launch_kind(t), f"{speed:.2f}x"]
        for r, speed in picked
        if r.tried and not r.watts and (t := r.tile)
    ]
    headers = ("<Size", "<Tile", "Warps", "Stages", "<Launch", "Speed over\ntorch")
    return [Table(headers, cells, "Chosen configurations")] if cells else []


def view(recording: Recording, hw: Hardware, rows: Sequence[Comparison]) -> Report:
    groups, tables = _groups(rows), []
    for caption, members in groups.items():
        first = members[0].record
        draw = _energies if first.watts else _times if first.time_s else _untimed
        tables += [draw(members, words.capital(caption)), *_choices(members)]
    kinds = ((c.constants, c.record.timer) for c in rows)
    versions = ", ".join(f"{name} {version}" for name, version in recording.versions.items())
    idle = {
        f"Idle power: {words.number(c.record.idle_watts)} W." for c in rows if c.record.idle_watts
    }
    notes = [
        *recording.notes, *sorted(idle), *[f"Run with {versions}."] * bool(versions),
        *words.trusts(hw, kinds), *hw.doubts("dram.bandwidth", "cores", "clock"),
    ]  # fmt: skip
    title = f"{label(recording, hw)}, beside the model of {hw.name}"
    details = {key: getattr(recording, key) for key in ("device", "date", "versions")}
    verdict = findings.verdict(list(groups.values())) if rows else ["No size was run."]
    return Report(
        [_row(c, hw) for c in rows], [Page(title, tables, verdict, notes)], details=details
    )


def catalogue_view(recordings: dict[str, Recording]) -> Report:
    rows = [
        {
            "recording": name,
            "hardware": r.hardware,
            "device": r.device,
            "date": r.date,
            "rows": len(r.rows),
        }
        for name, r in recordings.items()
    ]
    cells = [
        [name, r.device or "", r.date or words.BLANK, f"{len(r.rows):,}"]
        for name, r in recordings.items()
    ]
    table = Table(("<Name", "<Device", "<Date", "Rows"), cells)
    return Report(
        rows, [Page("Shipped recordings", [table], notes=["`hwperf replay NAME` shows one."])]
    )
