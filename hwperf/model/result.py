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
