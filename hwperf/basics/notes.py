"""Notes that tell the user what hwperf assumed or ignored while it read the input.

A command prints them with its report. In a program, they go to the `hwperf` logger as warnings.
"""

from contextlib import AbstractContextManager
from contextvars import ContextVar

from hwperf.basics.context import set_temporarily
from hwperf.basics.groups import distinct

_collected: ContextVar[list[str] | None] = ContextVar("remarks", default=None)


def add_note(message: str) -> None:
    if (notes := _collected.get()) is not None:
        notes.append(message)
        return
    import logging

    logging.getLogger("hwperf").warning("%s", message)


def collecting_notes() -> AbstractContextManager[None]:
    return set_temporarily(_collected, [])


def collected_notes() -> list[str]:
    return distinct(_collected.get() or ())
