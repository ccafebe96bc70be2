"""Draws the terminal's output as an SVG or PNG image, on a white background.

rich's own export fetches a web font, and gives a wide (CJK) character half the room that it needs.
Here each word is placed at its column, so that tables line up in any monospace font.
"""

import html
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from hwperf.basics.errors import InputError
from hwperf.basics.limits import MAX_IMAGE_LINES
from hwperf.basics.messages import _
from hwperf.report.document import Page
from hwperf.report.terminal.pages import Line, lines_of, renderables
from hwperf.report.terminal.tables import EIGHTHS, needed_width

_COLUMNS, _MAX_COLUMNS = 80, 160
_FONT_SIZE, _CELL_WIDTH, _LINE_HEIGHT, _MARGIN = 16, 9.6, 22, 16
_WIDE_FONT_SIZE = 18  # at this size, a wide character nearly fills its two cells
_SCALE = 2  # the pixels of a PNG for each unit of the sizes above
_INK, _RULE = "#111111", "#555555"
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, 'Noto Sans Mono CJK SC', monospace"


class _Words(NamedTuple):
    text: str
    x: float
    y: float  # the position of the baseline
    colour: str
    bold: bool


class _Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str


def _shapes_of(line: Line, y: float) -> Iterator[_Words | _Box]:
    column = 0
    for segment in Segment.simplify(line):
        style = segment.style
        colour = style.color.get_truecolor().hex if style and style.color else _INK
        for run in re.finditer(r"\S+( \S+)*", segment.text):
            x = _MARGIN + (column + cell_len(segment.text[: run.start()])) * _CELL_WIDTH
            if set(run[0]) == {"─"}:
                yield _Box(x, y - 6, len(run[0]) * _CELL_WIDTH, 1, _RULE)
            elif set(run[0]) <= set(EIGHTHS):
                yield _Box(x, y - 12, sum(map(EIGHTHS.index, run[0])) * _CELL_WIDTH / 8, 12, colour)
            else:
                yield _Words(run[0], x, y, colour, bool(style and style.bold))
        column += segment.cell_length


def _laid_out(pages: Sequence[Page]) -> tuple[int, int, list[_Words | _Box]]:
    """Returns the image's width, height and shapes. The image is as wide as its tables need."""
    needed = (needed_width(table) for page in pages for table in page.tables)
    columns = min(_MAX_COLUMNS, max([_COLUMNS, *needed]))
    lines = [
        line for page in pages for line in (*lines_of(renderables(page, columns), columns), [])
    ]
    shapes = [
        shape
        for index, line in enumerate(lines, 1)
        for shape in _shapes_of(line, _MARGIN + index * _LINE_HEIGHT - 6)
    ]
    width = round(columns * _CELL_WIDTH + 2 * _MARGIN)
    return width, (len(lines) - 1) * _LINE_HEIGHT + 2 * _MARGIN, shapes


def _element(s: _Words | _Box) -> str:
    place = f'x="{s.x:.1f}" y="{s.y:g}" fill="{s.colour}"'
    if isinstance(s, _Box):
        return f'<rect {place} width="{s.width:.1f}" height="{s.height:g}"/>'
    length, weight = cell_len(s.text) * _CELL_WIDTH, ' font-weight="bold"' if s.bold else ""
    return f'<text {place} textLength="{length:.1f}"{weight}>{html.escape(s.text)}</text>'


def to_svg(pages: Sequence[Page]) -> str:
    width, height, shapes = _laid_out(pages)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{_FONTS}" font-size="{_FONT_SIZE}">\n'
        '<rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(map(_element, shapes))
        + "\n</svg>\n"
    )


def to_png(pages: Sequence[Page]) -> bytes:
    from PIL import Image, ImageDraw, ImageFont

    from hwperf.report.plot import fonts

    width, height, shapes = _laid_out(pages)
    if height > MAX_IMAGE_LINES * _LINE_HEIGHT:
        message = _(
            "A PNG holds at most {most:,} lines. Choose some with --rows, or export SVG or HTML",
            most=MAX_IMAGE_LINES,
        )
        raise InputError(message)
    sizes = {1: (fonts.MONOSPACE, _FONT_SIZE), 2: (fonts.installed()[-1], _WIDE_FONT_SIZE)}
    faces = {
        (cells, bold): ImageFont.truetype(fonts.file_of(family, bold), _SCALE * size)
        for cells, (family, size) in sizes.items()
        for bold in (False, True)
    }
    image, file = Image.new("RGB", (_SCALE * width, _SCALE * height), "white"), io.BytesIO()
    pen = ImageDraw.Draw(image)
    for s in shapes:
        if isinstance(s, _Box):
            corners = (s.x, s.y, s.x + s.width, s.y + s.height)
            pen.rectangle([_SCALE * value for value in corners], s.colour)
            continue
        for index, character in enumerate(s.text):
            x = s.x + cell_len(s.text[:index]) * _CELL_WIDTH
            face = (cell_len(character) or 1, s.bold)
            pen.text((_SCALE * x, _SCALE * s.y), character, s.colour, faces[face], "ls")
    fonts.check("".join(s.text for s in shapes if isinstance(s, _Words)))
    image.save(file, "png")
    return file.getvalue()
