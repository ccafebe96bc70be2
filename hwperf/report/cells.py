"""Cells that mean more than their text. The text says it too, so colour is never needed."""

from collections.abc import Sequence

from hwperf.basics.messages import _
from hwperf.basics.words import Keyword


class Tone(Keyword):
    GOOD = "good"  # it fits, or is the best
    BAD = "bad"  # it does not fit, or is over the bound
    COMPUTE = "compute"  # the kinds of limiter
    MEMORY = "memory"
    OVERHEAD = "overhead"
    BAR = "bar"


# Each has a contrast of over 4 to 1, against white and against black.
COLOURS = {
    Tone.GOOD: "#008a4b",
    Tone.BAD: "#dc3545",
    Tone.COMPUTE: "#1a78d6",
    Tone.MEMORY: "#c2610c",
    Tone.OVERHEAD: "#9a5bd0",
    Tone.BAR: "#5f7f96",
}


class Toned(str):
    tone: Tone

    def __new__(cls, text: str, tone: Tone) -> "Toned":
        cell = super().__new__(cls, text)
        cell.tone = tone
        return cell


class Share(str):
    """A part of a whole, which gets a bar where there is room."""

    fraction: float

    def __new__(cls, text: str, fraction: float) -> "Share":
        cell = super().__new__(cls, text)
        cell.fraction = min(1, max(0, fraction))
        return cell


def tone_of(cell: str) -> Tone | None:
    return cell.tone if isinstance(cell, Toned) else None


def highlighted(row: Sequence[str]) -> list[str]:
    return [cell if isinstance(cell, Toned | Share) else Toned(cell, Tone.GOOD) for cell in row]


def with_best(rows: Sequence[Sequence[str]], best: int) -> list[list[str]]:
    """The rows with one more column, which names the best."""
    return [
        highlighted([*row, _("best")]) if index == best else [*row, ""]
        for index, row in enumerate(rows)
    ]
