"""Splits a slide that is too long for one screen into several."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from hwperf.basics.messages import _
from hwperf.report.derivation import Derivation
from hwperf.report.document import Block, Listing, Page, Table

Height = Callable[[Block], float]


def _length(block: Block) -> int:
    """Counts a block's rows, steps or lines. A block that cannot be split counts as 1."""
    if isinstance(block, Table):
        return len(block.cells)
    if isinstance(block, Derivation):
        return len(block.steps)
    return len(block.lines) if isinstance(block, Listing) else 1


def _part(block: Block, start: int, end: int) -> Block:
    if isinstance(block, Table):
        return replace(block, cells=block.cells[start:end])
    if isinstance(block, Derivation):
        return block.with_steps(block.steps[start:end])
    return Listing(block.lines[start:end]) if isinstance(block, Listing) else block


def _pieces(block: Block, height_of: Height, room: float) -> Iterator[Block]:
    """Splits a block into pieces that fit. They are about equal, so the last is not tiny."""
    length = _length(block)
    if length < 2 or (height := height_of(block)) <= room:
        yield block
        return
    count = min(length, int(height // room) + 1)
    for index in range(count):
        piece = _part(block, index * length // count, (index + 1) * length // count)
        yield from _pieces(piece, height_of, room)


def _screens(blocks: Sequence[Block], height_of: Height, room: float) -> list[list[Block]]:
    screens: list[list[Block]] = [[]]
    used = 0.0
    for piece in (piece for block in blocks for piece in _pieces(block, height_of, room)):
        height = height_of(piece)
        if screens[-1] and used + height > room:
            screens.append([])
            used = 0
        screens[-1].append(piece)
        used += height
    return screens


def paginated(slides: Sequence[Page], height_of: Height, room: float) -> list[Page]:
    """Splits the slides to fit in `room`, and numbers consecutive slides that share a title."""
    pages = []
    for title, group in groupby(slides, lambda slide: slide.title):
        run = [(s, blocks) for s in group for blocks in _screens(s.blocks, height_of, room)]
        for number, (slide, blocks) in enumerate(run, 1):
            numbered = _("{title} ({number}/{count})", title=title, number=number, count=len(run))
            pages.append(replace(slide, title=numbered if len(run) > 1 else title, blocks=blocks))
    return pages
