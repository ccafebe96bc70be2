"""The errors that users are meant to see."""

from collections.abc import Iterable


class HwperfError(Exception):
    """Any error that hwperf raises on purpose."""


class InputError(HwperfError, ValueError):
    """Bad input. The command line exits with 2."""


class RunError(HwperfError, RuntimeError):
    """A run that could not start or finish. The command line exits with 1."""


def quoted(value: object, width: int = 60) -> str:
    """A user's value as it appears in a message: short, with control characters escaped."""
    text = repr(value if isinstance(value, str) else str(value))
    return text if len(text) <= width else text[: width - 4] + "..." + text[-1]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the closest choice, or lists them all when none is close."""
    from difflib import get_close_matches

    by_lower = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower()[:100], by_lower, n=1)
    if close:
        return f"Did you mean {by_lower[close[0]]}?"
    return f"Choose from: {', '.join(by_lower.values())}."


def missing_extra(extra: str, package: str) -> RunError:
    return RunError(f'This needs {package}. Install it with: pip install "hwperf[{extra}]"')
