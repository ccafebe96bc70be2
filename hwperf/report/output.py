"""Writing a report: to stdout in a format, to an exported file, and progress to stderr."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.segment import Segment, Segments

from hwperf.basics.files import write_atomically
from hwperf.basics.messages import _
from hwperf.basics.words import Keyword
from hwperf.report.document import Page, Report, printable
from hwperf.report.terminal import renderables

EXPORTS = (".svg", ".html")
PLOTS = (".png", ".svg", ".pdf")
_NARROWEST = 40


class Format(Keyword):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"


def warn(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def _trimmed(line: list[Segment]) -> list[Segment]:
    """A line without the spaces that rich pads it with."""
    length = Segment("".join(segment.text for segment in line).rstrip()).cell_length
    return [*Segment.adjust_line_length(line, length, pad=False), Segment.line()]


def _print_page(page: Page, file: TextIO) -> None:
    console = Console(file=file, highlight=False)
    width = max(_NARROWEST, console.width) if console.is_terminal or console.width > 80 else 80
    options = console.options.update_width(width)
    for part in renderables(page, width):
        lines = console.render_lines(part, options, pad=False)
        with console.capture() as captured:  # rich would exit by itself on a closed pipe
            console.print(Segments(s for line in lines for s in _trimmed(line)), crop=False)
        file.write(captured.get())


def to_text(pages: Sequence[Page]) -> str:
    text = io.StringIO()
    for page in pages:
        _print_page(page, text)
    return text.getvalue().rstrip()


def _on_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def _print_pages(report: Report) -> None:
    pages, paged = report.pages, report.paged and _on_terminal()
    for number, page in enumerate(pages, 1):
        if paged:
            Console().clear()
        _print_page(page, sys.stdout)
        if number < len(pages):
            print()
            prompt = _("{page}/{pages}  Enter: next, q: quit ", page=number, pages=len(pages))
            if paged and not _go_on(prompt):
                return


def _go_on(prompt: str) -> bool:
    try:
        return not input(prompt).strip().lower().startswith("q")
    except EOFError:
        return False


def print_report(report: Report, form: Format) -> None:
    if form is Format.TABLE:
        _print_pages(report)
        return
    from hwperf.report import formats

    if form is Format.JSON:
        sys.stdout.write(formats.to_json(report))
    elif form is Format.CSV:  # rows alone, so that the file stays a table
        sys.stdout.write(formats.to_csv(report))
        for page in report.pages:
            if page.working:
                _print_page(Page(title=page.title, working=page.working), sys.stderr)
        for note in report.notes:
            warn(note)
    else:
        write = formats.to_markdown if form is Format.MARKDOWN else formats.to_latex
        sys.stdout.write(write(report.pages))


def export_report(report: Report, path: str) -> None:
    from hwperf.report.formats import to_html_document
    from hwperf.report.svg import to_svg

    draw = to_svg if Path(path).suffix.lower() == ".svg" else to_html_document
    write_atomically(path, draw(report.pages))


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
