"""The reports of `measure` and `replay`: a recording beside the model."""

from collections.abc import Sequence
from functools import partial

from hwperf.basics.groups import grouped
from hwperf.basics.messages import N_, _, phrase, series
from hwperf.evaluate import plausibility
from hwperf.evaluate.compare import Comparison
from hwperf.evaluate.reading import names_chip
from hwperf.evaluate.recording import Recording
from hwperf.evaluate.views import findings, plots
from hwperf.evaluate.views.findings import provider_of, speeds_over
from hwperf.hardware.schema import Hardware
from hwperf.measure.sample import Sample
from hwperf.ops.problem import TRITON, TUNED_TRITON, Rate
from hwperf.report import terms, trust, words
from hwperf.report.document import Left, Page, Report, Row, Table
from hwperf.views import chosen_table_for

_ALWAYS = ("kernel", "provider", "correct", "time_s", "time_p20_s", "time_p80_s")
_RATE_HEADERS = {Rate.FLOPS: N_("TFLOP/s"), Rate.BYTES: N_("GB/s"), Rate.BUS_BYTES: N_("Bus\nGB/s")}


def label(recording: Recording, hw: Hardware) -> str:
    """Where and when the rows were taken."""
    return series(filter(None, (recording.device or hw.name, recording.date)))


def _row(c: Comparison, hw: Hardware) -> Row:
    sample = c.sample
    row = {"hardware": hw.name, **dict.fromkeys(_ALWAYS), **c.row.as_row()}
    row |= {"predicted_time_s": c.predicted_time_s, "bound_time_s": c.bound_time_s}
    row |= {"error": c.error, c.problem.RATE: c.rate(sample.time_s)}
    row["peak_fraction"] = c.peak_fraction
    if hw.triton:
        row[TRITON] = hw.triton
    if sample.joules:
        key = "j_per_flop" if c.problem.RATE is Rate.FLOPS else "j_per_byte"
        row |= {"joules": sample.joules, "predicted_joules": c.predicted_joules}
        row |= {key: c.per_work(sample.joules), f"{key}_above_idle": c.per_work(sample.net_joules)}
    return row


def _spread(s: Sample) -> str:
    if not (s.time_s and s.time_p20_s and s.time_p80_s):
        return words.BLANK
    return f"-{100 * (1 - s.time_p20_s / s.time_s):.0f}/+{s.time_p80_s / s.time_s - 1:.0%}"


def _caption(c: Comparison) -> str:
    """Rows with the same caption share a table. An energy table has a column for the dtype."""
    kind = " ".join((c.problem.op, *(() if c.sample.watts else c.problem.variant)))
    return words.capital(_("{kind}, {timer} timer", kind=kind, timer=c.sample.timer))


def _starts(rows: Sequence[Comparison]) -> list[list[str]]:
    """Each row's size, left out where it repeats, and its provider."""
    sizes = [c.problem.shown_size for c in rows]
    return [
        ["" if size == before else size, provider_of(c.row)]
        for c, size, before in zip(rows, sizes, ["", *sizes], strict=False)
    ]


def _times(rows: Sequence[Comparison], caption: str) -> Table:
    rate = rows[0].problem.RATE
    headers = (
        Left(_("Size")),
        Left(_("Kernel")),
        _("Median\nµs"),
        "20-80%",
        _(_RATE_HEADERS[rate]),
        _("Of\npeak"),
        _("Model\nµs"),
        _("Error"),
        _("Bound\nµs"),
    )
    cells = [
        [
            *start,
            words.number(c.sample.time_s, 1e-6),
            _spread(c.sample),
            words.number(c.rate(c.sample.time_s), plots.SCALES[rate]),
            words.share(c.peak_fraction),
            words.number(c.predicted_time_s, 1e-6),
            words.signed_percent(c.error),
            words.number(c.bound_time_s, 1e-6),
        ]
        for start, c in zip(_starts(rows), rows, strict=True)
    ]
    return Table(headers, cells, caption)


def _untimed(rows: Sequence[Comparison], caption: str) -> Table:
    headers = (Left(_("Size")), Left(_("Kernel")), _("Correct"), _("Predicted"), _("Bound"))
    cells = [
        [
            *start,
            words.passed(c.sample.correct),
            words.seconds(c.predicted_time_s),
            words.seconds(c.bound_time_s),
        ]
        for start, c in zip(_starts(rows), rows, strict=True)
    ]
    return Table(headers, cells, caption)


def _energy_cells(c: Comparison) -> list[str]:
    s, kernel = c.sample, (provider_of(c.row), c.row.implementation.short_configuration)
    costs = (c.per_work(joules) for joules in (s.joules, s.net_joules, c.predicted_joules))
    return [
        c.problem.shown_size,
        " ".join(filter(None, kernel)),
        str(c.problem.dtype),
        words.number(s.watts),
        words.number(s.clock_hz, 1e9),
        *(words.number(cost, 1e-12) for cost in costs),
        words.signed_percent(c.error),
    ]


def _energies(rows: Sequence[Comparison], caption: str) -> Table:
    unit = plots.energy_unit(rows[0].problem.RATE)
    headers = (
        Left(_("Size")),
        Left(_("Kernel")),
        Left(_("dtype")),
        _("Watts"),
        "GHz",
        unit,
        _("Above\nidle"),
        _("Model"),
        _("Error"),
    )
    return Table(headers, [_energy_cells(c) for c in rows], caption)


def _tables(rows: Sequence[Comparison], caption: str) -> list[Table]:
    first = rows[0]
    if first.sample.watts:
        return [_energies(rows, caption)]
    if not any(c.sample.time_s for c in rows):
        return [_untimed(rows, caption)]
    speeds = speeds_over(rows, TUNED_TRITON) or speeds_over(rows, TRITON)
    chosen = [
        (row, speed)
        for row, speed in speeds
        if row.sample.tried and row.implementation.configuration
    ]
    chosen_table = chosen_table_for(type(first.problem))
    if chosen and chosen_table:
        return [_times(rows, caption), chosen_table(chosen)]
    return [_times(rows, caption)]


def _notes(recording: Recording, hw: Hardware, rows: Sequence[Comparison]) -> list[str]:
    idle = {words.number(c.sample.idle_watts) for c in rows if c.sample.idle_watts}
    notes = [
        *map(phrase, recording.notes),
        *(_("Idle power: {watts} W.", watts=each) for each in sorted(idle)),
    ]
    notes += plausibility.notes(rows)
    if recording.versions:
        versions = series(f"{name} {version}" for name, version in recording.versions.items())
        notes.append(_("Run with {versions}.", versions=versions))
    notes += trust.notes(hw, ((c.constants, c.sample.timer) for c in rows))
    return notes + terms.unconfirmed(hw, "dram.bandwidth", "cores", "clock")


def report(recording: Recording, hw: Hardware, rows: Sequence[Comparison]) -> Report:
    groups, name = grouped(rows, _caption), label(recording, hw)
    page = Page(
        title=_("{recording}, beside the model of {chip}", recording=name, chip=hw.name),
        blocks=[table for caption, own in groups.items() for table in _tables(own, caption)],
        verdict=findings.verdict(list(groups.values())) if rows else [_("No size was run.")],
        notes=_notes(recording, hw, rows),
    )
    details = {"device": recording.device, "date": recording.date, "versions": recording.versions}
    own_chip = names_chip(recording.hardware or hw.name, hw)
    draw = partial(plots.over_size, name if own_chip else page.title, rows)
    return Report([_row(c, hw) for c in rows], [page], draw, details)


def catalogue_report(recordings: dict[str, Recording]) -> Report:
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
    table = Table((Left(_("Name")), Left(_("Device")), Left(_("Date")), _("Rows")), cells)
    note = _("`hwperf replay NAME` shows one.")
    return Report(rows, [Page(title=_("Shipped recordings"), blocks=[table], notes=[note])])
