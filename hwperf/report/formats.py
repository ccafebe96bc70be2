"""JSON, CSV and Markdown. Each escapes in its own way, so that a name stays a name."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence

from hwperf.basics.messages import paragraph
from hwperf.report.document import Listing, Page, Report, Table, printable
from hwperf.report.working import Working

_MARKDOWN = re.compile(r"[\\`*\[\]<>|~$&#!^]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[-+=]")


def to_json(report: Report) -> str:
    steps = [
        {"of": working.title, "name": step.name, "formula": step.formula}
        | {"terms": {name: term[0] for name, term in step.terms.items()}}
        | {"value": step.value, "unit": step.unit}
        for page in report.pages
        for working in page.workings
        for step in working.steps
    ]
    whole = {"rows": report.rows, "notes": report.notes, **report.details}
    return json.dumps(whole | ({"steps": steps} if steps else {}), allow_nan=False) + "\n"


def _csv_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and value.lstrip()[:1] in ("=", "+", "-", "@"):
        return "'" + value
    return value


def to_csv(report: Report) -> str:
    rows = [*report.rows, *report.details.get("groups", ())]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(keys)
    writer.writerows([_csv_cell(row.get(key)) for key in keys] for row in rows)
    return text.getvalue()


def _md(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _markdown_parts(page: Page) -> Iterator[str]:
    yield f"### {_md(page.title)}"
    for block in page.text_blocks:
        if isinstance(block, Table):
            yield f"**{_md(block.caption)}**" if block.caption else ""
            rule = [":--" if left else "--:" for left in block.left]
            rows = [map(_md, block.flat_headers), rule, *(map(_md, row) for row in block.cells)]
            yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
        elif isinstance(block, Listing):
            yield "\n".join(f"    {printable(line)}" for line in block.lines)
        elif isinstance(block, Working):
            yield f"**{_md(block.title)}**"
            yield "\n".join(f"1. {_md(line)}" for line in block.text)
        else:
            yield _md(block.text)
    yield paragraph(*map(_md, page.verdict))
    yield "\n".join(f"- {_md(note)}" for note in page.notes)


def to_markdown(pages: Sequence[Page]) -> str:
    return "\n\n".join(part for page in pages for part in _markdown_parts(page) if part) + "\n"
