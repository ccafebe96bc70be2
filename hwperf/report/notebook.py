"""A report in a notebook's cell: its tables, its plot, and its working behind a click."""

from contextlib import suppress

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.report import html_page, image
from hwperf.report.document import Report, workings_of

_MOST_WORKED_ROWS = 20


def to_cell(report: Report) -> str:
    parts = [html_page.to_html(report.pages)]
    if report.draw:
        with suppress(InputError):  # there is nothing to draw, as where nothing fits
            png = image.contents(image.figure_of(report.draw), "png")
            parts.append(html_page.image_of(png, "png", report.pages[0].title))
    if len(report.rows) <= _MOST_WORKED_ROWS:
        workings = [html_page.working_of(each) for each in workings_of(report.pages)]
        summary = html_page.tag("summary", _("Working"))
        parts += [f"<details>{summary}{''.join(workings)}</details>"] if workings else []
    return "\n".join(parts)
