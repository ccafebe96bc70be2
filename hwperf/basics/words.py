"""Shapes and keywords as people type them."""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import Enum
from typing import TypeVar

from hwperf.basics.errors import InputError, quoted, unknown
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.messages import _
from hwperf.basics.numerals import parse_count, tidy

ShapeLike = str | int | Sequence[int]
Choice = TypeVar("Choice", bound=str)
_TIMES = re.compile(r"[xX×✕✖*]")


class Keyword(str, Enum):
    """An enum whose members are the words in files and JSON, and print and compare as them."""

    __str__ = str.__str__
    __repr__ = str.__repr__
    __hash__ = str.__hash__

    def __format__(self, style: str) -> str:
        return str.__format__(self, style)


def parse_shape(
    value: ShapeLike,
    complaint: str,
    lengths: Collection[int],
    *,
    most: int = MAX_DIMENSION,
    least: int = 1,
    **values: object,
) -> tuple[int, ...]:
    """128x256, 128X256, 128×256, 128*256, 128,256, 128 x 256, or a sequence of numbers.

    `complaint` is the message for anything else. It gets {value}, and `values`.
    """
    parts: Iterable[object]
    if isinstance(value, str) or not isinstance(value, Iterable):
        text = tidy(value).strip("()[]").replace("**", "^")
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
    """Rejoin `128 x 256`, which a shell hands over as three words."""
    joined: list[str] = []
    for word in words:
        if joined and re.search("[xX×*,]", joined[-1][-1:] + word[:1]) and ":" not in word:
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def _letters(value: object) -> str:
    return re.sub(r"[\s_+-]", "", tidy(value).lower())


def parse_choice(value: object, key: str, choices: Iterable[Choice]) -> Choice:
    """One of `choices`, whatever the case, spaces, hyphens and underscores."""
    known = list(choices)
    if value in known:
        return known[known.index(value)]
    for choice in known:
        if _letters(choice) == _letters(value):
            return choice
    raise unknown(key, value, known)


def key_of(text: str) -> str:
    """A column or field name in its one spelling: lower case, with underscores."""
    return re.sub(r"[\s-]+", "_", tidy(text).lower())
