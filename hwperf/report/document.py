"""What a command has to say, before it is put in any format."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from hwperf.report.working import Working

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
Row = dict[str, Any]
Draw = Callable[["Figure"], None]
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Left(str):
    """The header of a column of text. Other columns hold numbers, and are aligned right."""


@dataclass(frozen=True)
class Table:
    """Cells are finished text. A header breaks at its newlines.

    In a `grouped` table, the first column names a chip in the first of its rows alone.
    """

    headers: Sequence[str]
    cells: Sequence[Sequence[str]]
    caption: str = ""
    grouped: bool = False

    @property
    def flat_headers(self) -> list[str]:
        return [header.replace("\n", " ") for header in self.headers]

    def is_like(self, other: "Table") -> bool:
        return (self.headers[0], self.left) == (other.headers[0], other.left)

    @property
    def left(self) -> list[bool]:
        return [isinstance(header, Left) for header in self.headers]


class Cells(Sequence[Sequence[str]]):
    """Rows that are formatted when first read. JSON and CSV never read them."""

    def __init__(self, items: Sequence[T], format_row: Callable[[T], Sequence[str]]) -> None:
        self._rows = cache(lambda: [format_row(item) for item in items])

    def __len__(self) -> int:
        return len(self._rows())

    def __getitem__(self, index: Any) -> Any:
        return self._rows()[index]


def facts(pairs: Sequence[Sequence[str]], caption: str = "") -> Table:
    """Names and values, without a header."""
    return Table((Left(), Left()), pairs, caption)


@dataclass(frozen=True, kw_only=True)
class Page:
    """One screen. The `verdict` says what limits what, and `notes` how far to trust it.

    `listing` is text whose spacing matters, such as a timeline. `explain` is called only for
    --explain, which puts its result in `working`. --brief keeps the table at `main`. Among the
    pages of several chips, `chip` says whose it is.
    """

    title: str
    tables: Sequence[Table] = ()
    main: int = 0
    chip: str = ""
    verdict: Sequence[str] = ()
    notes: Sequence[str] = ()
    listing: Sequence[str] = ()
    intro: Sequence[str] = ()
    explain: Callable[[], Sequence[Working]] = tuple
    working: Sequence[Working] = ()


@dataclass(frozen=True)
class Report:
    """`rows` are for programs and `pages` for people. `draw` is called only for a plot.

    JSON gives `details` beside the rows, under their own keys.
    """

    rows: Sequence[Row]
    pages: Sequence[Page]
    draw: Draw | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        return [line for page in self.pages for line in (*page.verdict, *page.notes)]

    def with_notes(self, notes: Sequence[str]) -> "Report":
        *earlier, last = self.pages
        return replace(self, pages=(*earlier, replace(last, notes=[*last.notes, *notes])))

    def with_working(self) -> "Report":
        return replace(self, pages=[replace(page, working=page.explain()) for page in self.pages])


def workings_of(pages: Sequence[Page]) -> list[Working]:
    return [working for page in pages for working in page.explain()]


def printable(text: str) -> str:
    """Text without control characters, which a file name can hold."""
    return text if text.isprintable() else _CONTROLS.sub("?", text)
