"""Cutting slides that are too long for a screen into several."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from hwperf.basics.messages import _
from hwperf.report.derivation import Derivation
from hwperf.report.document import Block, Listing, Page, Table

Height = Callable[[Block], float]


def _length(block: Block) -> int:
    """Its rows, steps or lines. Other blocks cannot be cut."""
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
    """Pieces of about one size, so that the last is no stub."""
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


def numbered(slides: Sequence[Page]) -> list[Page]:
    """Slides in a row that share a title say which of them they are."""
    found = []
    for title, group in groupby(slides, lambda slide: slide.title):
        run = list(group)
        for number, slide in enumerate(run, 1):
            own = _("{title} ({number}/{count})", title=title, number=number, count=len(run))
            found.append(replace(slide, title=own) if len(run) > 1 else slide)
    return found


def paginated(slides: Sequence[Page], height_of: Height, room: float) -> list[Page]:
    cut = [
        replace(slide, blocks=blocks)
        for slide in slides
        for blocks in _screens(slide.blocks, height_of, room)
    ]
    return numbered(cut)
