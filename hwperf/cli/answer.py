"""Where a command's report goes: to the terminal, an exported table and a plot."""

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

INTERRUPTED = 130
_SHORT_FORMATS = {"md": "markdown", "tex": "latex"}
_kept: ContextVar[list[Report] | None] = ContextVar("reports", default=None)


@contextmanager
def keeping_reports() -> Iterator[list[Report]]:
    """Within this, answers go into the list. None is printed, and none may name a file to write."""
    reports: list[Report] = []
    with set_temporarily(_kept, reports):
        yield reports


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
    """Made first, so that a bad format or path is refused before any long work."""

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
        if asks_for_output and _kept.get() is not None:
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
        """One report for each chip."""
        self.give(merged(list(reports)))

    def give(self, report: Report, *, instead_of_table: str | None = None) -> None:
        chosen, earlier = self.selection, collected_notes()
        report = chosen.for_programs(report) if self.for_programs else chosen.for_people(report)
        if (kept := _kept.get()) is not None:
            kept.append(report)
            return
        if self.explain:
            report = report.with_derivations()
        if self.plot:
            from hwperf.report.plot import figures

            if report.draw is None:
                raise InputError(_("this answer has nothing to draw")).at("--plot")
            figures.save(report.draw, self.plot, chosen.title)
        if self.export:
            output.export_report(report.with_notes(earlier), self.export)
        if instead_of_table is not None and self.form is output.Format.TABLE:
            print(instead_of_table)
            for note in collected_notes():
                output.warn(note)
        else:
            output.print_report(report.with_notes(collected_notes()), self.form)
