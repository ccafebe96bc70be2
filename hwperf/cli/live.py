"""Running a lesson's command in this process, to get its report instead of its output."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import typer

from hwperf.basics.errors import InputError, quoted, suggestion
from hwperf.basics.messages import _, paragraph
from hwperf.cli.answer import keeping_reports
from hwperf.cli.options import teaching_with
from hwperf.cli.typer_words import UsageError, translated
from hwperf.hardware.schema import Hardware
from hwperf.report.document import Report
from hwperf.report.merging import merged

_NEVER = ("measure", "calibrate", "lecture")  # they run kernels, write files, or would not end


@cache
def _commands() -> dict[str, Any]:
    from hwperf.cli.commands import app  # which lists `lecture`, which imports this

    group: Any = typer.main.get_command(app)
    return {name: command for name, command in group.commands.items() if name not in _NEVER}


def _takes_calibration(name: str, given: dict[str, Any]) -> bool:
    """Whether it estimates something for the lesson's chip, and names no file of its own."""
    if given.get("calibration", "") is not None or given.get("hw"):
        return False
    if name == "energy":
        return given["op"] is not None
    return name != "replay" or bool(given["excerpt"])


def answer_to(words: Sequence[str], hw: Hardware, calibration: str | None) -> Report:
    name, *arguments = words or [""]
    if name not in _commands():
        complaint = _("{name} is no command that a lesson can run.", name=quoted(name))
        raise InputError(paragraph(complaint, suggestion(name, _commands())))
    command = _commands()[name]
    try:
        context = command.make_context(name, arguments, help_option_names=[])
    except UsageError as error:
        raise InputError(translated(error)) from None
    if _takes_calibration(name, context.params):
        context.params["calibration"] = calibration
    with context, teaching_with(hw), keeping_reports() as reports:
        command.invoke(context)
    return merged(reports)
