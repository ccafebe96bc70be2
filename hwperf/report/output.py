"""Writing a report: to stdout in a format, to an exported file, and progress to stderr."""

import io
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.segment import Segment, Segments

from hwperf.basics.files import write_atomically
from hwperf.basics.words import Keyword
from hwperf.report.document import Page, Report, printable
from hwperf.report.terminal import Line, lines_of, renderables

EXPORTS = (".svg", ".png", ".html")
PLOTS = (".png", ".svg", ".pdf")
_NARROWEST = 40
_LINES_AT_ONCE = 300


class Format(Keyword):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"


def warn(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def width_of(file: TextIO) -> int:
    console = Console(file=file)
    return max(_NARROWEST, console.width) if console.is_terminal or console.width > 80 else 80


def print_lines(lines: Iterable[Line], file: TextIO) -> None:
    console, pending = Console(file=file, highlight=False, force_jupyter=False), iter(lines)
    while some := list(islice(pending, _LINES_AT_ONCE)):
        with console.capture() as captured:  # rich would exit by itself on a closed pipe
            console.print(Segments(s for line in some for s in (*line, Segment.line())), crop=False)
        file.write(captured.get())


def _print_pages(pages: Sequence[Page], file: TextIO) -> None:
    width = width_of(file)
    for index, page in enumerate(pages):
        file.write("\n" if index else "")
        print_lines(lines_of(renderables(page, width), width), file)


def to_text(pages: Sequence[Page]) -> str:
    text = io.StringIO()
    _print_pages(pages, text)
    return text.getvalue().rstrip()


def print_report(report: Report, form: Format) -> None:
    if form is Format.TABLE:
        _print_pages(report.pages, sys.stdout)
        return
    from hwperf.report import formats, latex

    if form is Format.JSON:
        sys.stdout.write(formats.to_json(report))
    elif form is Format.CSV:  # rows alone, so that the file stays a table
        sys.stdout.write(formats.to_csv(report))
        for page in report.pages:
            if page.workings:
                _print_pages([Page(title=page.title, blocks=page.workings)], sys.stderr)
        for note in report.notes:
            warn(note)
    else:
        write = formats.to_markdown if form is Format.MARKDOWN else latex.to_latex
        sys.stdout.write(write(report.pages))


def export_report(report: Report, path: str) -> None:
    from hwperf.report.html_page import to_html_document
    from hwperf.report.snapshot import to_png, to_svg

    writers: dict[str, Callable[[Sequence[Page]], str | bytes]]
    writers = {".svg": to_svg, ".png": to_png, ".html": to_html_document}
    write_atomically(path, writers[Path(path).suffix.lower()](report.pages))


@contextmanager
def progress(label: str, total: float, *, shown: bool = True) -> Iterator[Callable[[float], None]]:
    """A bar on stderr, where that is a terminal. Yields the function that sets how much is done."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
    # It redraws only when told to: a refresh thread would disturb the launches being timed.
    with Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        disable=not (shown and console.is_terminal),
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, completed=done, refresh=True)
