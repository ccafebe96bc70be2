"""Shapes and keywords as people type them."""

import re
from collections.abc import Collection, Sequence

from hwperf.basics.errors import InputError, quoted, suggestion
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.numerals import parse_count, tidy

ShapeLike = str | int | Sequence[int]
_TIMES = re.compile(r"[xX×✕✖*]")


def parse_shape(
    value: ShapeLike,
    form: str,
    lengths: Collection[int],
    most: int = MAX_DIMENSION,
    least: int = 1,
) -> tuple[int, ...]:
    """128x256, 128X256, 128×256, 128*256, 128,256, 128 x 256, or a sequence of numbers.

    `form` describes the expected shape in messages.
    """
    parts: Sequence[object]
    if isinstance(value, Sequence) and not isinstance(value, str):
        parts = value
    else:
        text = tidy(value).strip("()[]").replace("**", "^")
        parts = _TIMES.split(text) if _TIMES.search(text) else re.split(r"\s*,\s*|\s+", text)
    if len(parts) not in lengths:
        raise InputError(f"{quoted(value)} is not {form}")
    try:
        return tuple(parse_count(part, "", most, least) for part in parts)
    except InputError as error:
        raise InputError(f"{quoted(value)} is not {form}: {error}") from None


def join_spaced_shapes(words: Sequence[str]) -> list[str]:
    """Rejoin `128 x 256`, which a shell hands over as three words."""
    joined: list[str] = []
    for word in words:
        if joined and re.search("[xX×*,]", joined[-1][-1:] + word[:1]):
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def _letters(value: object) -> str:
    return re.sub(r"[\s_+-]", "", tidy(value).lower())


def parse_choice(value: object, what: str, choices: Collection[str]) -> str:
    """One of `choices`, whatever the case, spaces, hyphens and underscores."""
    if isinstance(value, str) and value in choices:
        return value
    for choice in choices:
        if _letters(choice) == _letters(value):
            return choice
    raise InputError(f"Unknown {what} {quoted(value)}. {suggestion(str(value), choices)}")


def key_of(text: str) -> str:
    """A column or field name in its one spelling: lower case, with underscores."""
    return re.sub(r"[\s-]+", "_", tidy(text).lower())
