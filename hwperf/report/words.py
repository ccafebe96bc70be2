"""Numbers and terms as tables print them."""

from collections.abc import Iterable

from hwperf.basics.arithmetic import is_power_of_two
from hwperf.basics.messages import _, ngettext
from hwperf.basics.units import format_quantity, significant
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Constants

BLANK = "-"


def seconds(value: float | None) -> str:
    return BLANK if value is None else format_quantity(value, "s")


def size(value: float | None) -> str:
    return BLANK if value is None else format_quantity(value, "B", 4 if value < 1 << 20 else 3)


def number(value: float | None, scale: float = 1, digits: int = 3) -> str:
    return BLANK if value is None else significant(value / scale, digits)


def tera(value: float | None) -> str:
    """One decimal, as data sheets print a peak."""
    return number(value, 1e12) if value is None or value < 1e12 else f"{value / 1e12:.1f}"


def percent(value: float | None, places: int = 0) -> str:
    return BLANK if value is None else f"{value:.{places}%}"


def signed_percent(value: float | None) -> str:
    return BLANK if value is None else f"{round(100 * value):+d}%"


def span(low: float | None, high: float | None) -> str:
    """Two times, with their unit written once where they share it."""
    if low is None or high is None:
        return BLANK
    first, second = seconds(low), seconds(high)
    return f"{first.split()[0] if first.split()[1] == second.split()[1] else first}-{second}"


def elements(n: int) -> str:
    return f"2^{n.bit_length() - 1}" if n >= 4096 and is_power_of_two(n) else f"{n:,}"


def yes_no(value: bool | None) -> str:
    return BLANK if value is None else _("yes") if value else _("no")


def blocks(count: int) -> str:
    return ngettext("{count:,} block", "{count:,} blocks", count)


def programs(count: int) -> str:
    return ngettext("{count:,} program", "{count:,} programs", count)


def warps(count: int) -> str:
    return ngettext("{count:,} warp", "{count:,} warps", count)


def counted(count: float, noun: str) -> str:
    return f"{count:,g} {noun}{'' if count == 1 else 's'}" if count < 1e6 else f"{count:,} {noun}s"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *most, last = items
    return f"{', '.join(most)} {joint} {last}" if most else last


def distinct(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def limiter(hw: Hardware, name: str, dtype: str = "") -> str:
    """A limiter in the chip's own words."""
    unit = hw.vector if dtype and dtype not in hw.matrix.fma_per_clock else hw.matrix
    own = {"matrix": unit.name, "shared": hw.shared.name, "dram": hw.dram.name, "l2": "L2"}
    return (own | {"split-k": "split-K", "power": "power cap"}).get(name, name)


def trust(hw: Hardware, constants: Constants, timer: str) -> str:
    """Where an estimate's constants come from, and how they did on rows they had not seen."""
    origin = f"Constants for {constants.family.replace('_', ' ')} kernels: {constants.origin}."
    band = constants.band(timer)
    if band and timer in constants.validated:
        checked = f"{band.mean_abs_error:.1%} on {counted(band.rows, 'held-out row')}"
        published = " of published figures" if hw.is_npu and "file" not in constants.origin else ""
        return f"{origin} Mean error {checked}{published}."
    if constants.validated:
        return f"{origin} Not validated under the {timer} timer; the range is another timer's."
    borrowed = "; the range is from other rows and may be too narrow" if band else ""
    return f"{origin} They have never been validated on {hw.name}{borrowed}."


def trusts(hw: Hardware, kinds: Iterable[tuple[Constants, str]]) -> list[str]:
    """`trust`, once for each set of constants and timer among many rows."""
    return [trust(hw, *kind) for kind in dict.fromkeys(kinds)]


def constants_keys(constants: Constants, timer: str) -> dict[str, object]:
    return {"calibration": constants.origin, "validated": timer in constants.validated}
