"""Numbers and terms as tables print them."""

from hwperf.basics.messages import _, ngettext
from hwperf.basics.units import format_bytes, format_quantity, significant
from hwperf.report.cells import Share, Tone, Toned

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
        return Toned(f"! {percent(value, places)}", Tone.BAD)
    return BLANK if value is None else Share(percent(value, places), value)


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
    return BLANK if value is None else Toned(yes_no(value), Tone.GOOD if value else Tone.BAD)


def blocks(count: int) -> str:
    return ngettext("{count:,} block", "{count:,} blocks", count)


def programs(count: int) -> str:
    return ngettext("{count:,} program", "{count:,} programs", count)


def warps(count: int) -> str:
    return ngettext("{count:,} warp", "{count:,} warps", count)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
