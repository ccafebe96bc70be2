"""One report from the same command's reports on several chips."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from hwperf.report.document import Draw, Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _stacked(draws: Sequence[Draw], figure: "Figure") -> None:
    figure.set_figheight((figure.get_figheight() + 1) * len(draws))
    for draw, part in zip(draws, figure.subfigures(len(draws), squeeze=False).flat, strict=True):
        draw(cast("Figure", part))


def merged(reports: Sequence[Report]) -> Report:
    """Rows and pages follow one another, and each of the details becomes a list."""
    if len(reports) == 1:
        return reports[0]
    details: dict[str, list[Any]] = {}
    for report in reports:
        for key, value in report.details.items():
            details.setdefault(key, []).extend(value if isinstance(value, list) else [value])
    draws = [report.draw for report in reports if report.draw]
    return Report(
        [row for report in reports for row in report.rows],
        [page for report in reports for page in report.pages],
        partial(_stacked, draws) if draws else None,
        details,
    )
