"""What every result shares."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

T = TypeVar("T")


class Result:
    """Displays as a table in a notebook. The API layer supplies the renderer."""

    to_html: ClassVar[Callable[["Result"], str]]

    def _repr_html_(self) -> str:
        return Result.to_html(self)


class Results(tuple[T, ...], Result):
    """A tuple of results that displays as one table."""


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


def round_up(value: int, multiple: int) -> int:
    return ceil_div(value, multiple) * multiple


def is_power_of_two(value: int) -> bool:
    return value & (value - 1) == 0
