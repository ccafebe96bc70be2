"""Ranges of sizes, like 2^12..2^27, which double from one end to the other."""

import re
from collections.abc import Iterable

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.limits import MAX_CASES
from hwperf.basics.messages import _
from hwperf.basics.units import parse_elements

_END = r"[0-9](?:[0-9^]|\*\*|\.(?!\.)|[eE](?=[0-9]))*(?:[kKMGT]i?)?B?"
_RANGE = re.compile(rf"{_END}\.\.{_END}")


def doubling(word: str, element_bytes: float = 1) -> list[int]:
    """One size, or those of a range."""
    first, dots, last = word.partition("..")
    low, high = (parse_elements(end, element_bytes) for end in (first, last if dots else first))
    if low > high:
        raise InputError(_("the range {range} runs backwards", range=quoted(word))).at("size")
    return [low << doublings for doublings in range((high // low).bit_length())]


def expanded(words: Iterable[str], sides: int = 1) -> list[str]:
    """`1..4x64` is 1x64, 2x64 and 4x64. A range by itself stands for all the `sides`."""
    found = []
    for word in words:
        cases = [word]
        # A user's label comes after a comma, and stays as it is.
        while match := _RANGE.search(cases[0].partition(",")[0]):
            unit, copies = "B" * match[0].endswith("B"), sides if match[0] == word else 1
            sizes = ["x".join([f"{n}{unit}"] * copies) for n in doubling(match[0])]
            cases = [case.replace(match[0], size, 1) for case in cases for size in sizes]
            if len(cases) > MAX_CASES:
                raise InputError(_("That is more than the limit of {most:,} cases", most=MAX_CASES))
        found += cases
    return found
