"""The errors that users are meant to see."""

from collections.abc import Iterable

from hwperf.basics.messages import _, paragraph, series


class HwperfError(Exception):
    """Any error that hwperf raises on purpose."""


class InputError(HwperfError, ValueError):
    """Bad input. The command line exits with 2."""

    def at(self, place: object) -> "InputError":
        """The same error, after the name of the file, field or option that it is about."""
        return InputError(_("{place}: {problem}", place=place, problem=self)) if place else self

    def on_line(self, line: int) -> "InputError":
        return InputError(_("line {line}: {problem}", line=line, problem=self))


class RunError(HwperfError, RuntimeError):
    """A run that could not start or finish. The command line exits with 1."""


def quoted(value: object, width: int = 60) -> str:
    """A user's value as it appears in a message: short, with control characters escaped."""
    text = repr(str(value))
    return text if len(text) <= width else text[: width - 4] + "..." + text[-1]


def choose_from(choices: Iterable[str]) -> str:
    return _("Choose from: {choices}.", choices=series(choices))


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the closest choice, or lists them all when none is close."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower()[:100], by_lower, n=1)
    if close:
        return _("Did you mean {name}?", name=by_lower[close[0]])
    return choose_from(by_lower.values())


def unknown(key: str, value: object, choices: Iterable[str]) -> InputError:
    """The error for a value that is none of `choices`. `key` is the option's or column's name."""
    complaint = _("Unknown {key} {value}.", key=key, value=quoted(value))
    return InputError(paragraph(complaint, suggestion(str(value), choices)))


def unknown_key(key: str, choices: Iterable[str]) -> InputError:
    """The error for a key of a file. The caller says where in the file it is."""
    return InputError(paragraph(_("unknown key."), suggestion(key, choices)))


def missing_extra(extra: str, package: str) -> RunError:
    message = _(
        'This needs {package}. Install it with: pip install "hwperf[{extra}]"',
        package=package,
        extra=extra,
    )
    return RunError(message)
