"""Everything that a user reads goes through gettext, so that it can be translated.

A message is a whole sentence, heading or label, with its values named in braces:

    _("{chip} has no sparse mode", chip=hw.name)

`make messages` collects them into hwperf/locale/hwperf.pot.
"""

import gettext
from collections.abc import Iterable
from functools import cache
from pathlib import Path


@cache
def _catalogue() -> gettext.NullTranslations:
    """The translation for the user's language, or else the English of the source."""
    return gettext.translation("hwperf", Path(__file__).parent.parent / "locale", fallback=True)


def _(message: str, /, **values: object) -> str:
    """The translated message, with its values put in."""
    return _catalogue().gettext(message).format(**values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The form of a message that suits `count`, which it may show as {count}."""
    return _catalogue().ngettext(singular, plural, count).format(count=count, **values)


def N_(message: str) -> str:
    """Marks a message in a table. It is translated later, by `_`, where it is shown."""
    return message


def _joined(items: Iterable[str], pair: str) -> str:
    first, *others = [*items] or [""]
    for other in others:
        first = _(pair, first=first, second=other)
    return first


def series(items: Iterable[str]) -> str:
    """a, b, c"""
    return _joined(items, N_("{first}, {second}"))


def long_series(items: Iterable[str]) -> str:
    """a; b; c, for items that hold commas themselves."""
    return _joined(items, N_("{first}; {second}"))


def all_of(items: Iterable[str]) -> str:
    """a, b and c"""
    *most, last = items
    return _("{others} and {last}", others=series(most), last=last) if most else last


def one_of(items: Iterable[str]) -> str:
    """a, b or c"""
    *most, last = items
    return _("{others} or {last}", others=series(most), last=last) if most else last


def paragraph(*sentences: str) -> str:
    """Whole sentences, one after another. Not every language puts a space between them."""
    return _joined(sentences, N_("{first} {second}"))
