"""Putting values into a Chinese sentence.

Chinese has no spaces, except between its own characters and Latin letters or digits. A value may
be of either kind, so the spaces around it are settled here and not in the translation.
"""

import re
from collections.abc import Mapping
from string import Formatter

_CHINESE = re.compile("[\u4e00-\u9fff]")
_PUNCTUATION = re.compile("[，。、；：（）]")


def _joined(before: str, after: str) -> str:
    left, right = before.removesuffix(" "), after.removeprefix(" ")
    meeting = left[-1:] + right[:1]
    chinese = len(_CHINESE.findall(meeting))
    if chinese == 2 or _PUNCTUATION.search(meeting):
        return left + right
    latin = any(character.isascii() and character.isalnum() for character in meeting)
    return f"{left} {right}" if chinese and latin else before + after


def spaced(message: str, values: Mapping[str, object]) -> str:
    """Like `message.format(**values)`."""
    text = ""
    for literal, name, spec, _conversion in Formatter().parse(message):
        text = _joined(text, literal)
        if name is not None:
            text = _joined(text, format(values[name], spec or ""))
    return text
