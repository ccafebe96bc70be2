"""`validate` and `calibrate`."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from hwperf.basics.units import format_quantity
from hwperf.evaluate.predict import Comparison
from hwperf.evaluate.score import Score, by_family, picks, score
from hwperf.hardware.schema import Hardware
from hwperf.report import document, words
from hwperf.report.document import Report, Row
from hwperf.report.views.common import Page, Table
from hwperf.report.views.findings import provider_of, size_of

_WORST = 5
_ROW_KEYS = ("kernel", "provider", "dtype", "size", "timer")


def _scores_table(groups: Sequence[Score]) -> document.Table:
    cells = [
        [
            s.group.replace("_", " "), s.timer, f"{s.rows_scored:,}",
            *(words.percent(e, 1) for e in (s.mean_abs_error, s.median_abs_error, s.p95_abs_error)),
            f"{s.bias:+.1%}", words.percent(s.datasheet_mean_abs_error),
        ]
        for s in groups
    ]  # fmt: skip
    headers = (
        "<Kernels",
        "<Timer",
        "Rows",
        "Mean\nerror",
        "Median",
        "95th\npct.",
        "Bias",
        "Datasheet\nroofline",
    )
    return Table(headers, cells)


def _worst_table(rows: Sequence[Comparison]) -> document.Table:
    cells = [
        [
            f"{r.kernel} {size_of(r)}", r.dtype or "", str(r.tile or r.block or provider_of(r)),
            *(format_quantity(v or 0, "J" if r.watts else "s") for v in (c.measured, c.predicted)),
            words.signed_percent(c.error),
        ]
        for c in rows
        for r in [c.record]
    ]  # fmt: skip
    return Table(("<Row", "<dtype", "<Kernel", "Measured", "Model", "Error"), cells, "Worst rows")


def _picks(rows: Sequence[Comparison]) -> tuple[list[str], Row]:
    lines: list[str] = []
    keys: Row = {}
    for family in ("triton", "tuned"):
        if found := picks(rows, family):
            lines.append(
                f"Among the measured {family} tiles of {words.counted(found.shapes, 'shape')}, the "
                f"first pick has {found.first:.1%} of the best one's speed, and the best of five "
                f"{found.best_of_five:.1%}."
            )
            keys |= {
                f"{family}_first_pick": found.first,
                f"{family}_best_of_five": found.best_of_five,
            }
    return lines, keys


def view(title: str, hw: Hardware, rows: Sequence[Comparison], notes: Sequence[str]) -> Report:
    """The report's one row is the overall score; `groups` holds the score by kernel family."""
    groups = by_family(rows)
    overall = score(rows, "all", " ".join(words.distinct(s.timer for s in groups)))
    worst = sorted(rows, key=lambda c: -abs(c.error or 0))[:_WORST]
    lines, keys = _picks(rows)
    sheet = overall.datasheet_mean_abs_error
    verdict = f"Mean error {overall.mean_abs_error:.1%} on {words.counted(len(rows), 'row')}"
    verdict += "." if sheet is None else f"; the datasheet roofline misses by {sheet:.0%}."
    shown = [*groups, *[replace(overall, timer="")] * (len(groups) > 1)]
    page = Page(title, [_scores_table(shown), _worst_table(worst)], [verdict, *lines], notes)
    details = {
        "groups": [{"hardware": hw.name} | asdict(s) for s in groups],
        "worst": [
            {key: getattr(c.record, key) for key in _ROW_KEYS}
            | {"measured": c.measured, "predicted": c.predicted, "error": c.error}
            for c in worst
        ],
    }
    return Report([{"hardware": hw.name} | asdict(overall) | keys], [page], details=details)


def trust_notes(hw: Hardware, rows: Sequence[Comparison]) -> list[str]:
    flattered = "Rows that the constants were fitted to flatter the model; held-out errors follow."
    return [flattered, *words.trusts(hw, ((c.constants, c.record.timer) for c in rows))]
