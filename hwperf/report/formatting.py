"""Numbers as table cells: their text, and any colour or bar that goes with it."""

from collections.abc import Sequence

from hwperf.basics.keywords import Keyword
from hwperf.basics.messages import _, ngettext
from hwperf.basics.units import format_bytes, format_quantity, significant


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


class Coloured(str):
    tone: Tone

    def __new__(cls, text: str, tone: Tone) -> "Coloured":
        cell = super().__new__(cls, text)
        cell.tone = tone
        return cell


class ShareCell(str):
    """A part of a whole, which gets a bar where there is room."""

    fraction: float

    def __new__(cls, text: str, fraction: float) -> "ShareCell":
        cell = super().__new__(cls, text)
        cell.fraction = min(1, max(0, fraction))
        return cell


def tone_of(cell: str) -> Tone | None:
    return cell.tone if isinstance(cell, Coloured) else None


def highlighted(row: Sequence[str]) -> list[str]:
    return [
        cell if isinstance(cell, Coloured | ShareCell) else Coloured(cell, Tone.GOOD)
        for cell in row
    ]


def with_best(rows: Sequence[Sequence[str]], best: int) -> list[list[str]]:
    """The rows with one more column, which names the best."""
    return [
        highlighted([*row, _("best")]) if index == best else [*row, ""]
        for index, row in enumerate(rows)
    ]


BLANK = "-"


def seconds(value: float | None) -> str:
    return BLANK if value is None else format_quantity(value, "s")


def size(value: float | None) -> str:
    return BLANK if value is None else format_bytes(value)


def number(value: float | None, scale: float = 1, digits: int = 3) -> str:
    return BLANK if value is None else significant(value / scale, digits)


def tera(value: float | None) -> str:
    """One decimal, as data sheets print a peak."""
    return number(value, 1e12) if value is None or value < 1e12 else f"{value / 1e12:.1f}"


def percent(value: float | None, places: int = 0) -> str:
    return BLANK if value is None else f"{value:.{places}%}"


def share(value: float | None, places: int = 0) -> str:
    """A part of a whole, or of a bound. One that is over the bound is marked."""
    if value is not None and round(value, 2) > 1:
        return Coloured(f"! {percent(value, places)}", Tone.BAD)
    return BLANK if value is None else ShareCell(percent(value, places), value)


def signed_percent(value: float | None) -> str:
    return BLANK if value is None else f"{round(100 * value):+d}%"


def span(low: float | None, high: float | None) -> str:
    """Two times, with their unit written once where they share it."""
    if low is None or high is None:
        return BLANK
    first, second = seconds(low), seconds(high)
    return f"{first.split()[0] if first.split()[1] == second.split()[1] else first}-{second}"


def yes_no(value: bool | None) -> str:
    return BLANK if value is None else _("yes") if value else _("no")


def passed(value: bool | None) -> str:
    """Yes or no, where yes is good."""
    return BLANK if value is None else Coloured(yes_no(value), Tone.GOOD if value else Tone.BAD)


def blocks(count: int) -> str:
    return ngettext("{count:,} block", "{count:,} blocks", count)


def programs(count: int) -> str:
    return ngettext("{count:,} program", "{count:,} programs", count)


def warps(count: int) -> str:
    return ngettext("{count:,} warp", "{count:,} warps", count)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
