"""What was assumed or ignored while reading input.

A command shows these among its notes. In a program, they go to the `hwperf` logger as warnings.
"""

from contextlib import AbstractContextManager
from contextvars import ContextVar

from hwperf.basics.context import set_temporarily
from hwperf.basics.groups import distinct

_kept: ContextVar[list[str] | None] = ContextVar("remarks", default=None)


def add_note(message: str) -> None:
    if (kept := _kept.get()) is not None:
        kept.append(message)
        return
    import logging

    logging.getLogger("hwperf").warning("%s", message)


def collecting_notes() -> AbstractContextManager[None]:
    return set_temporarily(_kept, [])


def collected_notes() -> list[str]:
    return distinct(_kept.get() or ())
