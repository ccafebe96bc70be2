"""`measure` and `replay`: a recording beside the model."""

import statistics
from collections.abc import Sequence

from hwperf.basics.units import format_quantity
from hwperf.evaluate.predict import Comparison
from hwperf.evaluate.records import TUNED_PROVIDER, Record, Recording
from hwperf.hardware.schema import Hardware
from hwperf.report import words
from hwperf.report.document import Page, Report, Row, Table

_ALWAYS = ("kernel", "provider", "correct", "time_s", "time_p20_s", "time_p80_s")
_LARGE_STREAM = 1 << 24


def label(recording: Recording, hw: Hardware) -> str:
    """Where and when the rows were taken."""
    return ", ".join(filter(None, (recording.device or hw.name, recording.date)))


def size_of(r: Record) -> str:
    if r.kind == "collective":
        return f"{words.size(r.bytes)} × {r.ranks}"
    return r.size if r.kind == "matmul" else words.elements(r.n or 0)


def provider_of(r: Record) -> str:
    return "tuned" if r.provider == TUNED_PROVIDER else r.provider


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


def _times(rows: Sequence[Comparison], caption: str) -> Table:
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


def _untimed(rows: Sequence[Comparison], caption: str) -> Table:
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


def _energies(rows: Sequence[Comparison], caption: str) -> Table:
    per = "pJ/FLOP" if rows[0].record.kind == "matmul" else "pJ/B"
    headers = ("<Size", "<Kernel", "<dtype", "Watts", "GHz", per, "Above\nidle", "Model", "Error")
    cells = [
        [
            size_of(r), provider_of(r) + f" {r.bm}x{r.bn}" * bool(r.bm), str(r.dtype), words.number(r.watts),
            words.number(r.clock_hz, 1e9),
            *(words.number(c.per_work(j), 1e-12) for j in (r.joules, r.net_joules, c.predicted_joules)),
            words.signed_percent(c.error),
        ]
        for c in rows
        for r in [c.record]
    ]  # fmt: skip
    return Table(headers, cells, caption)


def _speeds(rows: Sequence[Comparison], provider: str) -> list[tuple[Record, float]]:
    """For each size, the provider's fastest row, and its speed over torch's."""
    torch = {c.record.size: c.record.time_s for c in rows if c.record.provider == "torch"}
    own = sorted(
        (c.record for c in rows if c.record.provider == provider), key=lambda r: -(r.time_s or 0)
    )
    fastest = {r.size: r for r in own}
    return [
        (r, base / r.time_s)
        for size, base in torch.items()
        if (r := fastest.get(size)) and r.time_s and base
    ]


def _choices(rows: Sequence[Comparison]) -> list[Table]:
    """The configuration that the model picked for each size."""
    picked = _speeds(rows, TUNED_PROVIDER) or _speeds(rows, "triton")
    cells = [
        [r.size, str(t), str(t.warps), str(t.stages), words.launch_kind(t), f"{speed:.2f}x"]
        for r, speed in picked
        if r.tried and not r.watts and (t := r.tile)
    ]
    headers = ("<Size", "<Tile", "Warps", "Stages", "<Launch", "Speed over\ntorch")
    return [Table(headers, cells, "Chosen configurations")] if cells else []


def _against_torch(rows: Sequence[Comparison], provider: str) -> list[str]:
    speeds = _speeds(rows, provider)
    large = [
        pair
        for pair in speeds
        if pair[0].kind == "elementwise" and (pair[0].n or 0) >= _LARGE_STREAM
    ]
    if not (speeds := large or speeds):
        return []
    slowest, least = min(speeds, key=lambda pair: pair[1])
    mean = statistics.geometric_mean(speed for _, speed in speeds)
    name = "The tuned" if provider == TUNED_PROVIDER else "The Triton"
    detail = f" (geometric mean; least {least:.3f}x, at {size_of(slowest)})" * (len(speeds) > 1)
    return [
        f"{name} {slowest.kernel} runs at {mean:.3f}x torch's speed{' from 2^24 up' * bool(large)}{detail}."
    ]


def _energy_verdict(rows: Sequence[Comparison]) -> list[str]:
    costs = {
        c.record.dtype: c.per_work(c.record.joules)
        for c in reversed(rows)
        if c.record.kind == "matmul" and not c.record.bm
    }
    narrow = next((dtype for dtype in ("bf16", "fp16") if costs.get(dtype)), None)
    if not ((vector := costs.get("fp32")) and (matrix := costs.get(narrow))):
        return []
    return [
        f"A FLOP takes {format_quantity(vector, 'J')} in fp32 on CUDA cores and "
        f"{format_quantity(matrix, 'J')} in {narrow} on tensor cores: {vector / matrix:.1f}x less."
    ]


def _verdict(groups: Sequence[Sequence[Comparison]]) -> list[str]:
    lines = []
    for rows in groups:
        if rows[0].record.watts:
            lines += _energy_verdict(rows)
        else:
            lines += _against_torch(rows, "triton") + _against_torch(rows, TUNED_PROVIDER)
    if errors := [abs(c.error) for rows in groups for c in rows if c.error is not None]:
        return [*lines, f"The model's mean error on these rows is {statistics.mean(errors):.1%}."]
    return ["Nothing was timed: the times above are the model's predictions alone."]


def view(recording: Recording, hw: Hardware, rows: Sequence[Comparison]) -> Report:
    groups, tables = _groups(rows), []
    for caption, members in groups.items():
        first = members[0].record
        draw = _energies if first.watts else _times if first.time_s else _untimed
        tables += [draw(members, words.capital(caption)), *_choices(members)]
    kinds = dict.fromkeys((c.constants, c.record.timer) for c in rows)
    versions = ", ".join(f"{name} {version}" for name, version in recording.versions.items())
    idle = {
        f"Idle power: {words.number(c.record.idle_watts)} W." for c in rows if c.record.idle_watts
    }
    notes = [
        *recording.notes, *sorted(idle), *[f"Run with {versions}."] * bool(versions),
        *(words.trust(hw, *kind) for kind in kinds), *hw.doubts("dram.bandwidth", "cores", "clock"),
    ]  # fmt: skip
    title = f"{label(recording, hw)}, beside the model of {hw.name}"
    details = {key: getattr(recording, key) for key in ("device", "date", "versions")}
    verdict = _verdict(list(groups.values())) if rows else ["No size was run."]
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
