"""Reads keywords, such as the names of options and columns, in any reasonable spelling."""

import re
from collections.abc import Iterable
from enum import Enum
from typing import TypeVar

from hwperf.basics.errors import unknown
from hwperf.basics.numbers import normalise

Choice = TypeVar("Choice", bound=str)


class Keyword(str, Enum):
    """An enum whose members print and compare as the strings that files and JSON hold."""

    __str__ = str.__str__
    __repr__ = str.__repr__
    __hash__ = str.__hash__

    def __format__(self, style: str) -> str:
        return str.__format__(self, style)


def _letters(value: object) -> str:
    return re.sub(r"[\s_+-]", "", normalise(value).lower())


def parse_choice(value: object, key: str, choices: Iterable[Choice]) -> Choice:
    """Returns the choice that `value` names, ignoring case, spaces, hyphens and underscores."""
    known = list(choices)
    if value in known:
        return known[known.index(value)]
    for choice in known:
        if _letters(choice) == _letters(value):
            return choice
    raise unknown(key, value, known)


def key_of(text: str) -> str:
    """Returns the standard form of a column or field name: lower case, with underscores."""
    return re.sub(r"[\s-]+", "_", normalise(text).lower())
