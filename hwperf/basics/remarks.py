"""What was assumed or ignored while reading input.

A command shows these among its notes. In a program, they go to the `hwperf` logger as warnings.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from hwperf.basics.groups import distinct

_kept: ContextVar[list[str] | None] = ContextVar("remarks", default=None)


def remark(message: str) -> None:
    if (kept := _kept.get()) is not None:
        kept.append(message)
        return
    import logging

    logging.getLogger("hwperf").warning("%s", message)


@contextmanager
def keeping_remarks() -> Iterator[None]:
    token = _kept.set([])
    try:
        yield
    finally:
        _kept.reset(token)


def kept_remarks() -> list[str]:
    return distinct(_kept.get() or ())
