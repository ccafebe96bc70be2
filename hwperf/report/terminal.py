"""Pages as rich renderables. Every string goes in as Text, so that none is read as markup.

Only bold is used for emphasis: it reads on light and dark backgrounds alike.
"""

from collections.abc import Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import JustifyMethod, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from hwperf.report.document import Page, Table, printable
from hwperf.report.working import Working

_PROSE_WIDTH = 100
_LONG_CELL = 26  # longer text wraps within its column rather than push other columns out
_MANY_ROWS = 300  # above this, rich's layout takes seconds, and rows are padded directly


def _text(content: str, style: str = "") -> Text:
    return Text(printable(content), style, overflow="fold")


def _widths(table: Table) -> list[int]:
    headers = [max(map(cell_len, name.split("\n"))) for name in table.headers]
    return [
        max(header, max((cell_len(row[column]) for row in table.cells), default=0))
        for column, header in enumerate(headers)
    ]


def _shrunk(table: Table, widths: list[int], room: int) -> list[int]:
    """Take what is missing from the long columns of text, which can wrap."""
    widths = list(widths)
    for column in sorted(range(len(widths)), key=lambda column: -widths[column]):
        over = sum(widths) + 2 * (len(widths) - 1) - room
        if over > 0 and table.left[column] and widths[column] > _LONG_CELL:
            widths[column] = max(min(_LONG_CELL, room // 2), widths[column] - over)
    return widths


def _panels(widths: Sequence[int], room: int) -> list[list[int]]:
    """Columns in groups that fit. Each group repeats the first column, so nothing is cut off."""
    panels = [[0]]
    for column in range(1, len(widths)):
        needed = sum(widths[c] + 1 for c in panels[-1]) + widths[column]
        if needed > room and len(panels[-1]) > 1:
            panels.append([0])
        panels[-1].append(column)
    return panels


def _padded(table: Table, widths: Sequence[int], columns: list[int], gap: int) -> Iterator[Text]:
    """A few hundred rows at a time, so that a long table is never laid out whole in memory."""
    left = table.left

    def pad(cell: str, column: int) -> str:
        fill = " " * (widths[column] - cell_len(cell))
        return cell + fill if left[column] else fill + cell

    for first in range(0, len(table.cells), _MANY_ROWS):
        rows = table.cells[first : first + _MANY_ROWS]
        lines = ((" " * gap).join(pad(row[c], c) for c in columns).rstrip() for row in rows)
        yield Text("\n".join(map(printable, lines)), overflow="fold")


def _panel(
    table: Table, widths: Sequence[int], columns: list[int], room: int
) -> Iterator[RenderableType]:
    spare = room - sum(widths[c] for c in columns)
    gap = max(1, min(3, spare // max(1, len(columns) - 1)))
    drawn = RichTable(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, gap - 1, 0, 0),
        show_header=any(table.headers),
    )
    for c in columns:
        header = Text("\n".join(map(printable, table.headers[c].split("\n"))))
        side: JustifyMethod = "left" if table.left[c] else "right"
        drawn.add_column(header, justify=side, width=widths[c], overflow="fold")
    for row in table.cells if len(table.cells) <= _MANY_ROWS else ():
        drawn.add_row(*(_text(row[c]) for c in columns))
    yield drawn
    if len(table.cells) > _MANY_ROWS:
        yield from _padded(table, widths, columns, gap)


def _table(table: Table, room: int) -> Iterator[RenderableType]:
    widths = _shrunk(table, _widths(table), room)
    for index, columns in enumerate(_panels(widths, room)):
        yield Text()
        if table.caption and index == 0:
            yield _text(table.caption, "bold")
        yield from _panel(table, widths, columns, room)


def _hanging(lines: Sequence[tuple[str, Text]], room: int) -> RichTable:
    """Lines that wrap under themselves, each after its lead."""
    grid = RichTable.grid(padding=(0, 1))
    widest = max(cell_len(line[0]) for line in lines)
    grid.add_column(no_wrap=True, justify="right")
    grid.add_column(overflow="fold", max_width=max(10, room - widest - 1))
    for lead, text in lines:
        grid.add_row(Text(lead), text)
    return grid


def _working(working: Working, room: int) -> Iterator[RenderableType]:
    lines = []
    for step in working.steps:
        formula, numbers, result = step.lines
        last = Text.assemble(f"{numbers} = " if numbers != result else "", (result, "bold"))
        lines += [(f"  {step.name} =", _text(formula)), ("=", last)]
    yield from (Text(), _text(working.title, "bold"), _hanging(lines, room))
    yield from map(_text, working.legend)


def renderables(page: Page, width: int) -> Iterator[RenderableType]:
    prose = min(width, _PROSE_WIDTH)
    yield _text(page.title, "bold underline")
    if page.intro:
        yield from (Text(), _text(page.intro))
    for table in page.tables:
        yield from _table(table, width)
    if page.listing:
        yield from (Text(), *map(_text, page.listing))
    for working in page.working:
        yield from _working(working, prose)
    if page.verdict:
        yield from (Text(), *(_text(sentence, "bold") for sentence in page.verdict))
    if page.notes:
        yield from (Text(), _hanging([("-", _text(note)) for note in page.notes], prose))
