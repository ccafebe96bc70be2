"""Sends a command's report to the terminal, and to the files of --export and --plot."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from hwperf.basics.context import set_temporarily
from hwperf.basics.errors import InputError, quoted
from hwperf.basics.files import check_writable
from hwperf.basics.keywords import parse_choice
from hwperf.basics.messages import _, one_of
from hwperf.basics.notes import collected_notes
from hwperf.report import output
from hwperf.report.document import Report
from hwperf.report.merging import merged
from hwperf.report.selection import Selection

INTERRUPTED = 130  # the exit status after Ctrl-C
_SHORT_FORMATS = {"md": "markdown", "tex": "latex"}
_captured: ContextVar[list[Report] | None] = ContextVar("reports", default=None)


@contextmanager
def capturing_reports() -> Iterator[list[Report]]:
    """Collects reports in a list for a lesson. Inside, commands print and write nothing."""
    reports: list[Report] = []
    with set_temporarily(_captured, reports):
        yield reports


def is_in_lesson() -> bool:
    return _captured.get() is not None


def print_error(error: Exception) -> None:
    output.warn(_("Error: {error}", error=error))


def check_target(path: str | None, suffixes: Sequence[str], flag: str) -> None:
    if path is None:
        return
    if Path(path).suffix.lower() not in suffixes:
        message = _("{path} must end in {suffixes}", path=quoted(path), suffixes=one_of(suffixes))
        raise InputError(message).at(flag)
    check_writable(path)


class Answer:
    """A command's output options. They are checked first, before any slow work is done."""

    def __init__(
        self,
        form: str,
        export: str | None = None,
        plot: str | None = None,
        explain: bool = False,
        **selection: Any,
    ) -> None:
        self.form = parse_choice(_SHORT_FORMATS.get(form, form), "format", output.Format)
        asks_for_output = (export, plot, self.form) != (None, None, output.Format.TABLE)
        if asks_for_output and is_in_lesson():
            message = _(
                "A lesson's command writes no file and takes no --format. For a picture, give "
                "--plot without a file"
            )
            raise InputError(message)
        check_target(export, output.EXPORTS, "--export")
        check_target(plot, output.PLOTS, "--plot")
        if export and plot and Path(export).resolve() == Path(plot).resolve():
            raise InputError(_("--export and --plot name the same file"))
        self.export, self.plot, self.explain = export, plot, explain
        self.selection = Selection(**selection)

    @property
    def for_programs(self) -> bool:
        return self.form in (output.Format.JSON, output.Format.CSV)

    def give_each(self, reports: Iterable[Report]) -> None:
        """Merges the reports, usually one for each chip, and outputs them as one."""
        self.give(merged(list(reports)))

    def give(self, report: Report, *, instead_of_table: str | None = None) -> None:
        """Selects the parts that were asked for, saves any plot or export, and prints them."""
        selection, earlier_notes = self.selection, collected_notes()
        report = (
            selection.for_programs(report) if self.for_programs else selection.for_people(report)
        )
        if (captured := _captured.get()) is not None:
            captured.append(report)
            return
        if self.explain:
            report = report.with_derivations()
        if self.plot:
            from hwperf.report.plot import figures

            if report.draw is None:
                raise InputError(_("this answer has nothing to draw")).at("--plot")
            figures.save(report.draw, self.plot, selection.title)
        if self.export:
            output.export_report(report.with_notes(earlier_notes), self.export)
        if instead_of_table is not None and self.form is output.Format.TABLE:
            print(instead_of_table)
            for note in collected_notes():
                output.warn(note)
        else:
            output.print_report(report.with_notes(collected_notes()), self.form)
