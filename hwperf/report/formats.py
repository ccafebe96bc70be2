"""The text formats. Each escapes in its own way, so that a name stays a name."""

import csv
import html
import io
import json
import re
from collections.abc import Iterator, Sequence

from hwperf.basics.messages import _, paragraph
from hwperf.report.document import Page, Report, Table, printable
from hwperf.report.working import Working

_MARKDOWN = re.compile(r"[\\`*\[\]<>|~$&#!^]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[-+=]")
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "`": r"\textasciigrave{}", "µ": r"$\mu$", "×": r"$\times$",
}  # fmt: skip
_LATEX_PAGE_ROWS = 40
_LATEX_TABLE_STYLE = r"\footnotesize\setlength{\tabcolsep}{3.5pt}\renewcommand{\arraystretch}{1.15}"
HTML_STYLE = (
    "body{font-family:system-ui,sans-serif;max-width:60em;margin:2em auto}"
    "table{border-collapse:collapse;margin:1em 0}caption{text-align:left;font-weight:bold}"
    "th{border-bottom:1px solid;vertical-align:bottom}th,td{padding:.2em .7em}"
)


def to_json(report: Report) -> str:
    steps = [
        {"of": working.title, "name": step.name, "formula": step.formula}
        | {"terms": {name: term[0] for name, term in step.terms.items()}}
        | {"value": step.value, "unit": step.unit}
        for page in report.pages
        for working in page.working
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


def _steps(working: Working) -> list[str]:
    return [" = ".join((step.name, *step.lines)) for step in working.steps] + working.legend


def _md(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(text))


def _markdown_blocks(page: Page) -> Iterator[str]:
    yield f"### {_md(page.title)}"
    yield _md(page.intro)
    for table in page.tables:
        yield f"**{_md(table.caption)}**" if table.caption else ""
        rule = [":--" if left else "--:" for left in table.left]
        rows = [map(_md, table.flat_headers), rule, *(map(_md, row) for row in table.cells)]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
    yield "\n".join(f"    {printable(line)}" for line in page.listing)
    for working in page.working:
        yield f"**{_md(working.title)}**"
        yield "\n".join(f"1. {_md(line)}" for line in _steps(working))
    yield paragraph(*map(_md, page.verdict))
    yield "\n".join(f"- {_md(note)}" for note in page.notes)


def to_markdown(pages: Sequence[Page]) -> str:
    return "\n\n".join(block for page in pages for block in _markdown_blocks(page) if block) + "\n"


def _tex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in printable(text))
    return re.sub("-(?=-)", "-{}", escaped)


def _tabulars(table: Table) -> Iterator[str]:
    """A tabular cannot break across pages, so a long one is cut into several."""
    widths = [max(map(len, column)) for column in zip(table.headers, *table.cells, strict=True)]
    sides = "".join(
        r"p{0.6\linewidth}" if left and width > 50 else "l" if left else "r"
        for left, width in zip(table.left, widths, strict=True)
    )
    stacks = (
        rf"\shortstack[{'l' if left else 'r'}]{{\strut "
        + r"\\".join(map(_tex, name.split("\n")))
        + "}"
        for name, left in zip(table.headers, table.left, strict=True)
    )
    head = [" & ".join(stacks) + r" \\", r"\hline"] if any(table.headers) else []
    for start in range(0, len(table.cells), _LATEX_PAGE_ROWS):
        rows = table.cells[start : start + _LATEX_PAGE_ROWS]
        body = [" & ".join(map(_tex, row)) + r" \\" for row in rows]
        opening = rf"\noindent{{{_LATEX_TABLE_STYLE}\begin{{tabular}}{{{sides}}}"
        yield "\n".join([opening, r"\hline", *head, *body, r"\hline", r"\end{tabular}}\medskip"])


def _latex_list(kind: str, items: Sequence[str]) -> str:
    body = "".join(f"\\item {_tex(item)}\n" for item in items)
    return f"\\begin{{{kind}}}\n{body}\\end{{{kind}}}" if items else ""


def _latex_blocks(page: Page) -> Iterator[str]:
    yield rf"\par\medskip\noindent\textbf{{{_tex(page.title)}}}\medskip"
    yield page.intro and rf"\noindent {_tex(page.intro)}\medskip"
    for table in page.tables:
        yield table.caption and rf"\noindent\emph{{{_tex(table.caption)}}}"
        yield from _tabulars(table)
    lines = "\\\\\n".join(r"\mbox{" + _tex(line).replace(" ", "~") + "}" for line in page.listing)
    yield lines and rf"\noindent{{\scriptsize\ttfamily {lines}}}\medskip"
    for working in page.working:
        yield rf"\noindent\emph{{{_tex(working.title)}}}"
        yield _latex_list("enumerate", _steps(working))
    yield rf"\noindent {_tex(paragraph(*page.verdict))}" if page.verdict else ""
    yield _latex_list("itemize", page.notes)


def to_latex(pages: Sequence[Page]) -> str:
    """A fragment for `\\input`, which needs no package."""
    text = "\n\n".join(block for page in pages for block in _latex_blocks(page) if block) + "\n"
    if any(ord(character) > 0x2FF for character in text):
        advice = _("Holds non-Latin text: use XeLaTeX or LuaLaTeX with a font for it.")
        return f"% {advice}\n{text}"
    return text


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{html.escape(printable(text))}</{name}>"


def _html_table(table: Table) -> str:
    sides = [f' style="text-align:{"left" if left else "right"}"' for left in table.left]

    def row(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(_tag(tag, *cell) for cell in zip(cells, sides, strict=True))}</tr>\n"

    head = row("th", table.flat_headers) if any(table.headers) else ""
    body = "".join(row("td", cells) for cells in table.cells)
    caption = table.caption and _tag("caption", table.caption)
    return f"<table>{caption}\n{head}{body}</table>"


def _html_list(kind: str, items: Sequence[str]) -> str:
    return f"<{kind}>{''.join(_tag('li', item) for item in items)}</{kind}>" if items else ""


def _html_blocks(page: Page) -> Iterator[str]:
    yield _tag("h3", page.title)
    yield page.intro and _tag("p", page.intro)
    yield from map(_html_table, page.tables)
    lines = "\n".join(html.escape(printable(line)) for line in page.listing)
    yield lines and f"<pre>{lines}</pre>"
    for working in page.working:
        yield _tag("h4", working.title) + _html_list("ol", _steps(working))
    yield _tag("p", paragraph(*page.verdict)) if page.verdict else ""
    yield _html_list("ul", page.notes)


def to_html(pages: Sequence[Page]) -> str:
    return "\n".join(block for page in pages for block in _html_blocks(page) if block)


def to_html_document(pages: Sequence[Page]) -> str:
    head = f'<meta charset="utf-8">{_tag("title", pages[0].title)}<style>{HTML_STYLE}</style>'
    return f"<!DOCTYPE html>\n<html><head>{head}</head><body>\n{to_html(pages)}\n</body></html>\n"
