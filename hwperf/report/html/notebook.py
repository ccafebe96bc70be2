"""Shows a report in a notebook cell: its tables, its plot and its collapsed derivations."""

from contextlib import suppress

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.report.document import Report, derivations_of
from hwperf.report.html import pages as html_pages
from hwperf.report.plot import figures

_MAX_EXPLAINED_ROWS = 20


def to_cell(report: Report) -> str:
    parts = [html_pages.to_html(report.pages)]
    if report.draw:
        with suppress(InputError):  # the plot is empty, for example because nothing fits
            png = figures.file_bytes(figures.figure_of(report.draw), "png")
            parts.append(html_pages.image_of(png, "png", report.pages[0].title))
    if len(report.rows) <= _MAX_EXPLAINED_ROWS:
        derivations = [html_pages.derivation_of(each) for each in derivations_of(report.pages)]
        summary = html_pages.tag("summary", _("Working"))
        parts += [f"<details>{summary}{''.join(derivations)}</details>"] if derivations else []
    return "\n".join(parts)
