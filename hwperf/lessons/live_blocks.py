"""The live blocks of a lesson, as they are written: commands and exercises."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from pydantic import Field

from hwperf.basics.errors import InputError, quoted, unknown
from hwperf.basics.keywords import Keyword, parse_choice
from hwperf.basics.messages import _
from hwperf.basics.schema import Flag, Schema, Text, parsed, validate
from hwperf.basics.yamlfile import parse_yaml
from hwperf.report.output import PLOTS

_SETTINGS = ("show", "steps", "part")


class Shown(Keyword):
    """The parts of a command's answer."""

    TABLE = "table"
    LISTING = "listing"
    PLOT = "plot"
    WORKING = "working"
    VERDICT = "verdict"
    NOTES = "notes"


class Command(NamedTuple):
    """`steps` names those of the working to show, and `part` labels the rows in JSON."""

    words: Sequence[str]
    shown: Sequence[Shown]
    steps: Sequence[str]
    part: str


def filled_in(text: str, values: Mapping[str, str]) -> str:
    """Each {name} that has a value. Other braces are left as they are."""
    return re.sub(r"\{(\w+)\}", lambda name: values.get(name[1].lower(), name[0]), text)


def words_of(line: str) -> list[str]:
    """A command without the `hwperf` before it. No shell ever sees it."""
    lexer = shlex.shlex(line.strip().removeprefix("$ "), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.escape = True, ""  # a backslash parts folders on Windows
    try:
        words = list(lexer)
    except ValueError:
        raise InputError(_("a quotation mark is not closed")) from None
    if signs := [word for word in words if word and set(word) <= set("|&;<>")]:
        message = _("a block runs hwperf alone, with no shell for {sign}", sign=quoted(signs[0]))
        raise InputError(message)
    return words[1:] if words[:1] == ["hwperf"] and words[1:] else words


def _settings(info: Sequence[str]) -> dict[str, list[str]]:
    found = {}
    for word in info:
        key, _equals, values = word.partition("=")
        if key not in _SETTINGS:
            raise unknown(_("setting"), key, _SETTINGS)
        found[key] = values.split(",")
    return found


def _without_bare_plot(words: Sequence[str]) -> list[str]:
    """--plot before the name of a file is left in, to be refused."""
    pairs = zip(words, [*words[1:], ""], strict=True)
    return [word for word, after in pairs if word != "--plot" or after.lower().endswith(PLOTS)]


def commands_of(text: str, info: Sequence[str]) -> list[Command]:
    """One for each line. `info` is what follows the language on the block's first line."""
    settings, commands = _settings(info), []
    for written in filter(None, map(words_of, text.replace("\\\n", " ").splitlines())):
        words = _without_bare_plot(written)
        shown = [Shown.PLOT] if words != written else [Shown.TABLE, Shown.LISTING]
        if "--explain" in words or "steps" in settings:
            shown.append(Shown.WORKING)
        shown.append(Shown.VERDICT)
        if "show" in settings:
            shown = [parse_choice(name, "show", Shown) for name in settings["show"]]
        words = words or written
        part = settings.get("part", words)[0]
        commands.append(Command(words, shown, settings.get("steps", ()), part))
    return commands


class Exercise(Schema):
    """One value of each list in `choose` goes into `run` and `ask`.

    The answer is those `steps` of the command's working, and their other terms are given.
    """

    choose: dict[str, tuple[Text, ...]] = Field(default_factory=dict)
    run: Annotated[str, parsed(str)]
    ask: Text
    steps: tuple[Text, ...]
    verdict: Flag = False  # whether the answer ends in the command's


def exercise_of(text: str) -> Exercise:
    exercise = validate(Exercise, parse_yaml(text))
    for name, values in (*exercise.choose.items(), ("steps", exercise.steps)):
        if not values:
            raise InputError(_("needs a value")).at(name)
    return exercise
