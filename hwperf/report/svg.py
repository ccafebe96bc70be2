"""The terminal's layout as an SVG image, black on white.

rich's own export fetches a web font and gives a wide (CJK) character half its room. Here each word
is placed at its own column, so tables line up in any monospace font.
"""

import html
import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console, Group
from rich.segment import Segment

from hwperf.report.document import Page
from hwperf.report.terminal import renderables

_COLUMNS, _CELL_WIDTH, _LINE_HEIGHT, _MARGIN = 80, 9.6, 22, 16
_FONTS = "'DejaVu Sans Mono', Menlo, Consolas, 'Noto Sans Mono CJK SC', monospace"


def _line(segments: Sequence[Segment], y: float) -> Iterator[str]:
    column = 0
    for segment in Segment.simplify(segments):
        weight = ' font-weight="bold"' if segment.style and segment.style.bold else ""
        for run in re.finditer(r"\S+( \S+)*", segment.text):
            x = _MARGIN + (column + cell_len(segment.text[: run.start()])) * _CELL_WIDTH
            length = cell_len(run[0]) * _CELL_WIDTH
            if set(run[0]) == {"─"}:
                yield f'<path d="M{x:.1f} {y - 6}h{length:.1f}" stroke="#555"/>'
            else:
                place = f'x="{x:.1f}" y="{y}" textLength="{length:.1f}"'
                yield f"<text {place}{weight}>{html.escape(run[0])}</text>"
        column += segment.cell_length


def to_svg(pages: Sequence[Page]) -> str:
    console = Console(width=_COLUMNS, legacy_windows=False, safe_box=False)
    options = console.options.update()
    options.encoding = "utf-8"
    lines: list[list[Segment]] = []
    for page in pages:
        lines += [*console.render_lines(Group(*renderables(page, _COLUMNS)), options), []]
    width = round(_COLUMNS * _CELL_WIDTH + 2 * _MARGIN)
    height = (len(lines) - 1) * _LINE_HEIGHT + 2 * _MARGIN
    shapes = (
        shape
        for index, line in enumerate(lines)
        for shape in _line(line, _MARGIN + (index + 1) * _LINE_HEIGHT - 6)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{_FONTS}" font-size="16" fill="#111">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )
