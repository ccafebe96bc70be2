"""A command's parameters, and the reading of a well-formed command line.

typer prints the help, reports usage errors and completes words. It is left out otherwise: importing
it and building its validators would nearly double the time that `hwperf peak` takes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from typing import Any, get_args, get_origin


@dataclass(frozen=True)
class Field:
    """Annotates a parameter. Values arrive as text, for hwperf's own parsers to read."""

    metavar: str | None
    description: str
    names: tuple[str, ...] = ()
    positional: bool = False
    complete: Callable[[str], list[str]] | None = None


def option(metavar: str, description: str, *names: str) -> Field:
    return Field(metavar, description, names)


def switch(description: str) -> Field:
    return Field(None, description)


def argument(metavar: str, description: str) -> Field:
    return Field(metavar, description, positional=True)


@dataclass(frozen=True)
class Command:
    """Each parameter is Annotated with a Field. `run` takes them by name and returns a status."""

    description: str
    parameters: Sequence[Parameter]
    run: Callable[..., int]


def field_of(parameter: Parameter) -> Field:
    found: Field = get_args(parameter.annotation)[1]
    return found


def flags_of(parameter: Parameter) -> tuple[str, ...]:
    return field_of(parameter).names or ("--" + parameter.name.replace("_", "-"),)


def _is_list(parameter: Parameter) -> bool:
    hint = get_args(parameter.annotation)[0]
    return any(get_origin(each) is list for each in (hint, *get_args(hint)))


def read(command: Command, words: Sequence[str]) -> dict[str, Any] | None:
    """The arguments for `run`, or None where typer has something to say."""
    positional = [p for p in command.parameters if field_of(p).positional]
    flags = {flag: p for p in command.parameters if p not in positional for flag in flags_of(p)}
    given: dict[str, Any] = {}
    rest = iter(words)
    for word in rest:
        flag, equals, attached = word.partition("=")
        value: str | bool | None
        if flag in flags and field_of(parameter := flags[flag]).metavar:
            value = attached if equals else next(rest, None)
        elif word in flags:
            parameter, value = flags[word], True
        elif positional and (not word.startswith("-") or word[1:2].isdigit()):
            parameter, value = positional[0] if _is_list(positional[0]) else positional.pop(0), word
        else:
            return None
        if value is None:
            return None
        name = parameter.name
        given[name] = [*given.get(name, ()), value] if _is_list(parameter) else value
    arguments = {p.name: given.get(p.name, p.default) for p in command.parameters}
    return None if Parameter.empty in arguments.values() else arguments
