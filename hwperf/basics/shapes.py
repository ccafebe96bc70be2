"""Parses shapes such as 128x256, and ranges such as 2^12..2^27."""

import re
from collections.abc import Collection, Iterable, Sequence

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.limits import MAX_CASES, MAX_DIMENSION
from hwperf.basics.messages import _
from hwperf.basics.numbers import normalise, parse_count
from hwperf.basics.units import parse_elements

ShapeLike = str | int | Sequence[int]
_TIMES = re.compile(r"[xX×✕✖*]")
_RANGE_END = r"[0-9](?:[0-9^]|\*\*|\.(?!\.)|[eE](?=[0-9]))*(?:[kKMGT]i?)?B?"
_RANGE = re.compile(rf"{_RANGE_END}\.\.{_RANGE_END}")


def parse_shape(
    value: ShapeLike,
    complaint: str,
    lengths: Collection[int],
    *,
    most: int = MAX_DIMENSION,
    least: int = 1,
    **values: object,
) -> tuple[int, ...]:
    """Parses 128x256, 128X256, 128×256, 128*256, 128,256, 128 x 256, or a sequence of numbers.

    Anything else raises the message `complaint`, filled in with {value} and with `values`.
    """
    parts: Iterable[object]
    if isinstance(value, str) or not isinstance(value, Iterable):
        text = normalise(value).strip("()[]").replace("**", "^")
        parts = _TIMES.split(text) if _TIMES.search(text) else re.split(r"\s*,\s*|\s+", text)
    else:
        parts = value
    try:
        sides = tuple(parse_count(part, "", most, least) for part in parts)
    except InputError as error:
        raise error.at(_(complaint, value=quoted(value), **values)) from None
    if len(sides) not in lengths:
        raise InputError(_(complaint, value=quoted(value), **values))
    return sides


def join_spaced_shapes(words: Sequence[str]) -> list[str]:
    """Rejoins a shape such as `128 x 256`, which the shell splits into three words."""
    joined: list[str] = []
    for word in words:
        if joined and re.search("[xX×*,]", joined[-1][-1:] + word[:1]) and ":" not in word:
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def doubling_sizes(word: str, element_bytes: float = 1) -> list[int]:
    """Lists the sizes in a range, so that `2..8` gives 2, 4 and 8. A single size gives itself."""
    first, dots, last = word.partition("..")
    low, high = (parse_elements(end, element_bytes) for end in (first, last if dots else first))
    if low > high:
        raise InputError(_("the range {range} runs backwards", range=quoted(word))).at("size")
    return [low << doublings for doublings in range((high // low).bit_length())]


def expand_ranges(words: Iterable[str], sides: int = 1) -> list[str]:
    """Expands ranges: `1..4x64` gives 1x64, 2x64 and 4x64. A lone range sets all the `sides`."""
    found = []
    for word in words:
        cases = [word]
        # Any text after a comma is the user's label, which is not expanded.
        while match := _RANGE.search(cases[0].partition(",")[0]):
            unit, copies = "B" * match[0].endswith("B"), sides if match[0] == word else 1
            sizes = ["x".join([f"{n}{unit}"] * copies) for n in doubling_sizes(match[0])]
            cases = [case.replace(match[0], size, 1) for case in cases for size in sizes]
            if len(cases) > MAX_CASES:
                raise InputError(_("That is more than the limit of {most:,} cases", most=MAX_CASES))
        found += cases
    return found
