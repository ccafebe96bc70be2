"""A lesson's slides, before they are put on a terminal, in a browser or in LaTeX."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hwperf.report.document import Draw, Page, Table
from hwperf.report.working import Working


class Span(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False
    code: bool = False


@dataclass(frozen=True)
class Paragraph:
    """An item of a list has a `marker`, and a `depth` from 1. A verdict stands out.

    No empty line comes before one that `follows_on`.
    """

    spans: Sequence[Span]
    marker: str = ""
    depth: int = 0
    follows_on: bool = False
    is_verdict: bool = False

    @property
    def text(self) -> str:
        return " ".join(
            filter(
                None,
                (self.marker.strip().replace("-", "•"), "".join(span.text for span in self.spans)),
            )
        )


@dataclass(frozen=True)
class Listing:
    lines: Sequence[str]


@dataclass(frozen=True, eq=False)
class Picture:
    """`instead` is shown where there can be no picture, as on a terminal."""

    draw: Draw
    description: str
    instead: Sequence["Block"]


Block = Paragraph | Listing | Picture | Table | Working


@dataclass(frozen=True)
class Slide:
    title: str
    blocks: Sequence[Block]
    is_cover: bool = False


def plain(text: str, *, is_verdict: bool = False) -> Paragraph:
    return Paragraph([Span(text)], is_verdict=is_verdict)


def without_pictures(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield from block.instead if isinstance(block, Picture) else [block]


def as_page(slide: Slide) -> Page:
    """For the formats that every command has. Words after the first table go under the last."""
    blocks = list(without_pictures(slide.blocks))
    opening = next((i for i, b in enumerate(blocks) if not isinstance(b, Paragraph)), len(blocks))
    return Page(
        title=slide.title,
        intro=[b.text for b in blocks[:opening] if isinstance(b, Paragraph)],
        tables=[b for b in blocks if isinstance(b, Table)],
        listing=[line for b in blocks if isinstance(b, Listing) for line in b.lines],
        working=[b for b in blocks if isinstance(b, Working)],
        verdict=[b.text for b in blocks[opening:] if isinstance(b, Paragraph)],
    )
