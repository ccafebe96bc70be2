"""Slides on a terminal, a screen at a time."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table as RichTable
from rich.text import Text

from hwperf.basics.messages import _
from hwperf.report import terminal_table
from hwperf.report.document import Table, printable
from hwperf.report.output import print_lines, width_of
from hwperf.report.pagination import paginated
from hwperf.report.slides import Block, Listing, Paragraph, Slide, without_pictures
from hwperf.report.terminal import Line, lines_of, working_renderables
from hwperf.report.working import Working
from hwperf.report.wrapping import breaks

HEIGHT = 24
_WIDEST = 120
_FOOTER_LINES = 2
_KEY = re.compile(r"\x1b[\[O][0-9;]*.|[\xe0\x00].|.", re.DOTALL)
# Arrows and page keys, as Unix and Windows send them. A presenter's clicker sends the page keys.
_FORWARD = ("\x1b[C", "\x1bOC", "\x1b[B", "\x1b[6~", "\xe0M", "\xe0P", "\xe0Q", *" \r\nnl")
_BACK = ("\x1b[D", "\x1bOD", "\x1b[A", "\x1b[5~", "\xe0K", "\xe0H", "\xe0I", *"bph\x7f\x08")
_QUIT = ("q", "Q", "\x1b", "")


def _prose(paragraph: Paragraph, width: int) -> RenderableType:
    lead = "  " * (paragraph.depth - 1) + paragraph.marker.ljust(2) if paragraph.depth else ""
    lead += " " * (len(paragraph.marker) > 1)
    text = Text(style="bold" if paragraph.is_verdict else "", overflow="fold")
    for span in paragraph.spans:
        text.append(printable(span.text), Style(bold=span.bold or None, italic=span.italic))
    text = Text("\n").join(text.divide(breaks(text.plain, width - len(lead))))
    grid = RichTable.grid()
    grid.add_column(width=len(lead))
    grid.add_column(overflow="fold")
    grid.add_row(Text(lead), text)
    return grid if lead else text


def _renderables(block: Block, width: int) -> Iterator[RenderableType]:
    """Each block starts with an empty line, unless it follows on."""
    if isinstance(block, Table):
        yield from terminal_table.renderables(block, width)
    elif isinstance(block, Working):
        yield from working_renderables(block, width)
    elif isinstance(block, Listing):
        yield from (Text(), *(Text(printable(line), overflow="fold") for line in block.lines))
    elif isinstance(block, Paragraph):
        yield Padding(_prose(block, width), (0 if block.follows_on else 1, 0, 0, 0))


def screens_of(slides: Sequence[Slide], width: int, height: int) -> list[list[Line]]:
    """Each leaves room for a footer."""
    room = height - _FOOTER_LINES

    def lines(block: Block) -> list[Line]:
        return list(lines_of(_renderables(block, width), width))

    textual = [replace(slide, blocks=list(without_pictures(slide.blocks))) for slide in slides]
    screens = []
    for slide in paginated(textual, lambda block: len(lines(block)), room - 1):
        title = terminal_table.text_of(slide.title, width, "bold underline")
        own = [*lines_of([title], width), *(line for b in slide.blocks for line in lines(b))]
        screens += [own[start : start + room] for start in range(0, len(own), room)]
    return screens


def on_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def print_slides(slides: Sequence[Slide]) -> None:
    for index, screen in enumerate(screens_of(slides, width_of(sys.stdout), HEIGHT)):
        print_lines([[], *screen] if index else screen, sys.stdout)


def present(slides: Sequence[Slide], read_keys: Callable[[], str]) -> None:
    """It ends at q, or after the last screen."""
    console, index = Console(highlight=False), 0
    height = max(12, console.height)
    screens = screens_of(slides, min(_WIDEST, width_of(sys.stdout)), height)
    while index < len(screens):
        console.clear()
        print_lines([*screens[index], *[[]] * (height - 1 - len(screens[index]))], sys.stdout)
        footer = _(
            "{number}/{count}   right or space: forward   left or b: back   q: quit",
            number=index + 1,
            count=len(screens),
        )
        console.print(Text(footer, "dim"), end="", no_wrap=True, crop=True)
        sys.stdout.flush()
        for key in _KEY.findall(read_keys()) or [""]:
            index = max(0, index + (key in _FORWARD) - (key in _BACK))
            if key in _QUIT:
                index = len(screens)
                break
    print()
