"""The source lines that Triton's IRs give for each operation."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

_DEFINITION = re.compile(r"^(#loc\d*) = loc\((.*)\)$", re.MULTILINE)
_POSITION_OR_ALIAS = re.compile(r'"([^"]*)":(\d+):(\d+)|(#loc\d*)')
_ESCAPED_BYTE = re.compile(rb"\\([0-9A-F]{2})")  # MLIR prints each non-ASCII byte like \E4


class Line(NamedTuple):
    file: str
    number: int


class Position(NamedTuple):
    line: Line
    column: int


# Where an operation was written, and then each call that led there: a traceback upside down.
Frames = tuple[Position, ...]


def unescaped(text: str) -> str:
    """Returns the text that a string in the IR stands for."""
    raw = _ESCAPED_BYTE.sub(lambda byte: bytes.fromhex(byte[1].decode()), text.encode())
    return raw.decode(errors="replace")


def frames_reader(ir: str) -> Callable[[str], Frames]:
    """Returns a function that gives the frames of a line of this IR, from its `loc(...)`."""
    aliases = dict(_DEFINITION.findall(ir))

    @cache
    def expand(location: str) -> Frames:
        frames: list[Position] = []
        for file, number, column, alias in _POSITION_OR_ALIAS.findall(location):
            if alias:
                frames += expand(aliases[alias])
            else:
                frames.append(Position(Line(unescaped(file), int(number)), int(column)))
        return tuple(frames)

    return lambda text: expand(text.rpartition(" loc(")[2]) if " loc(" in text else ()
