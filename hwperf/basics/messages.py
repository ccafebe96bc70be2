"""Everything that a user reads goes through gettext, so that it can be translated.

A message is a whole sentence, heading or label, with its values named in braces:

    _("{chip} has no sparse mode", chip=hw.name)

`make messages` collects them into each language's hwperf.po, under hwperf/locale. Beside it,
phrases.po has the words of the shipped data files, and terms.po the names in formulas.

Putting values into a Chinese sentence.

Chinese has no spaces, except between its own characters and Latin letters or digits. A value may
be of either kind, so the spaces around it are settled here and not in the translation.
"""

import gettext
import locale
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import cache, reduce, wraps
from pathlib import Path
from string import Formatter
from typing import ParamSpec, TypeVar

from hwperf.basics.context import set_temporarily

P = ParamSpec("P")
T = TypeVar("T")
ENGLISH = "en"
LANGUAGES = (ENGLISH, "zh")
_chosen: ContextVar[str | None] = ContextVar("language", default=None)


def language_named(name: str) -> str | None:
    """zh_CN.UTF-8 is zh, and so is what Windows calls Chinese (Simplified)_China."""
    code = re.split(r"[\W_]", name.strip().lower())[0]
    code = {"chinese": "zh", "中文": "zh", "english": ENGLISH}.get(code, code)
    return code if code in LANGUAGES else None


@cache
def _language_of_locale() -> str:
    names = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    of_system = locale.setlocale(locale.LC_CTYPE)
    return language_named(next(filter(None, names), of_system)) or ENGLISH


def language() -> str:
    """That of --lang, or else of HWPERF_LANG, or else of the locale."""
    if chosen := _chosen.get():
        return chosen
    variable = os.environ.get("HWPERF_LANG")
    return (variable and language_named(variable)) or _language_of_locale()


def using_language(code: str) -> AbstractContextManager[None]:
    return set_temporarily(_chosen, code)


def in_english(function: Callable[P, T]) -> Callable[P, T]:
    """For a function that makes rows of JSON and CSV, which are the same in every language."""

    @wraps(function)
    def speak(*args: P.args, **kwargs: P.kwargs) -> T:
        with using_language(ENGLISH):
            return function(*args, **kwargs)

    return speak


@cache
def _catalogue_of(code: str, domain: str) -> gettext.NullTranslations:
    """English has none, since it is the language of the source."""
    folder = Path(__file__).parent.parent / "locale"
    return gettext.translation(domain, folder, [code], fallback=True)


def _catalogue(domain: str = "hwperf") -> gettext.NullTranslations:
    return _catalogue_of(language(), domain)


def phrase(text: str) -> str:
    """Words from a data file, like a part's name. The shipped files' have translations."""
    return text and _catalogue("phrases").gettext(text)


def term_name(name: str) -> str:
    """A name in a formula. It may end in a number, like window_2."""
    stem = re.sub(r"_\d+$", "", name)
    return _catalogue("terms").gettext(stem) + name[len(stem) :]


def _filled(message: str, values: dict[str, object]) -> str:
    return (
        message.format(**values)
        if message.isascii() or language() == ENGLISH
        else format_chinese(message, values)
    )


def _(message: str, /, **values: object) -> str:
    """The translated message, with its values put in."""
    return _filled(_catalogue().gettext(message), values)


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """The form of a message that suits `count`, which it may show as {count}."""
    return _filled(_catalogue().ngettext(singular, plural, count), values | {"count": count})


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


def _listed(items: Iterable[str]) -> str:
    """Chinese has a comma of its own for the items of a list."""
    return reduce(lambda items, item: _("{items}, {item}", items=items, item=item), items)


def all_of(items: Iterable[str]) -> str:
    """a, b and c"""
    *most, last = items
    return _("{others} and {last}", others=_listed(most), last=last) if most else last


def one_of(items: Iterable[str]) -> str:
    """a, b or c"""
    *most, last = items
    return _("{others} or {last}", others=_listed(most), last=last) if most else last


def paragraph(*sentences: str) -> str:
    """Whole sentences, one after another. Not every language puts a space between them."""
    return _joined(sentences, N_("{first} {second}"))


_CHINESE = re.compile("[\u4e00-\u9fff]")
_PUNCTUATION = re.compile("[，。、；：（）]")


def _with_space(before: str, after: str) -> str:
    left, right = before.removesuffix(" "), after.removeprefix(" ")
    meeting = left[-1:] + right[:1]
    chinese = len(_CHINESE.findall(meeting))
    if chinese == 2 or _PUNCTUATION.search(meeting):
        return left + right
    latin = any(character.isascii() and character.isalnum() for character in meeting)
    return f"{left} {right}" if chinese and latin else before + after


def format_chinese(message: str, values: Mapping[str, object]) -> str:
    """Like `message.format(**values)`."""
    text = ""
    for literal, name, spec, _conversion in Formatter().parse(message):
        text = _with_space(text, literal)
        if name is not None:
            text = _with_space(text, format(values[name], spec or ""))
    return text
