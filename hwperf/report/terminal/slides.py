"""Shows slides on a terminal, one screen at a time."""

import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from hwperf.basics.messages import _
from hwperf.report.document import Block, Page
from hwperf.report.slides.pagination import paginated
from hwperf.report.terminal import tables as terminal_tables
from hwperf.report.terminal.pages import Line, block_renderables, lines_of, print_lines, width_of

HEIGHT = 24
_MAX_WIDTH = 120
_FOOTER_LINES = 2
_KEY = re.compile(r"\x1b[\[O][0-9;]*.|[\xe0\x00].|.", re.DOTALL)
# These include the arrow and page keys of Unix and Windows. A presenter's clicker sends page keys.
_FORWARD = ("\x1b[C", "\x1bOC", "\x1b[B", "\x1b[6~", "\xe0M", "\xe0P", "\xe0Q", *" \r\nnl")
_BACK = ("\x1b[D", "\x1bOD", "\x1b[A", "\x1b[5~", "\xe0K", "\xe0H", "\xe0I", *"bph\x7f\x08")
_QUIT = ("q", "Q", "\x1b", "")


def screens_of(slides: Sequence[Page], width: int, height: int) -> list[list[Line]]:
    """Splits slides into screens of lines, each of which leaves room for a footer."""
    room = height - _FOOTER_LINES

    def lines(block: Block) -> list[Line]:
        return list(lines_of(block_renderables(block, width), width))

    textual = [replace(slide, blocks=slide.text_blocks) for slide in slides]
    screens = []
    for slide in paginated(textual, lambda block: len(lines(block)), room - 1):
        title = terminal_tables.text_of(slide.title, width, "bold underline")
        slide_lines = [
            *lines_of([title], width),
            *(line for b in slide.blocks for line in lines(b)),
        ]
        screens += [slide_lines[start : start + room] for start in range(0, len(slide_lines), room)]
    return screens


def on_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stdout.isatty()


def print_slides(slides: Sequence[Page]) -> None:
    for index, screen in enumerate(screens_of(slides, width_of(sys.stdout), HEIGHT)):
        print_lines([[], *screen] if index else screen, sys.stdout)


def present(slides: Sequence[Page], read_keys: Callable[[], str]) -> None:
    """Pages through the slides by key, until the user quits or passes the last screen."""
    console, index = Console(highlight=False), 0
    height = max(12, console.height)
    screens = screens_of(slides, min(_MAX_WIDTH, width_of(sys.stdout)), height)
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
