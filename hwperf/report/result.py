"""The base classes that let every result be printed, plotted, explained and made a DataFrame."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from hwperf.basics.errors import InputError, missing_extra
from hwperf.basics.messages import _
from hwperf.report.document import Page, Report
from hwperf.report.merging import merged, side_by_side
from hwperf.views import reports_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class Printed:
    """Pages that display as text, or as HTML in a notebook."""

    pages: Sequence[Page]

    def __repr__(self) -> str:
        from hwperf.report.output import to_text

        return to_text(self.pages)

    def _repr_html_(self) -> str:
        from hwperf.report.html.pages import to_html

        return to_html(self.pages)


class Reportable(ABC):
    @abstractmethod
    def report(self) -> Report: ...

    def to_pandas(self) -> "DataFrame":
        """Returns the rows of the command's JSON as a DataFrame."""
        try:
            from pandas import DataFrame
        except ImportError:
            raise missing_extra("pandas", "pandas") from None
        return DataFrame(self.report().rows)

    def plot(self) -> "Figure":
        """Returns the plot that --plot draws, as a matplotlib figure."""
        from hwperf.report.plot.figures import figure_of

        if (draw := self.report().draw) is None:
            raise InputError(_("this answer has nothing to draw"))
        return figure_of(draw)

    def explain(self) -> Printed:
        """Returns the derivations that --explain shows."""
        pages = self.report().pages
        return Printed([Page(title=page.title, blocks=page.explain()) for page in pages])

    def _repr_html_(self) -> str:
        from hwperf.report.html.notebook import to_cell

        return to_cell(self.report())


class Result(Reportable):
    """One answer of a calculator or an operation. `hwperf.views` says which view shows it."""

    def report(self) -> Report:
        return Results([self]).report()


class PrintedResult(Result):
    """A result that is too large for one line, so that `print` shows its tables."""

    def __str__(self) -> str:
        return str(Printed(self.report().pages))


R = TypeVar("R", bound=Result, covariant=True)


class Results(tuple[R, ...], Reportable):
    """A tuple of results, which are shown together in one report."""

    def report(self) -> Report:
        if not self:
            return Report([], [Page(title=_("No rows."))])
        reports = reports_of(self)
        whole = merged(reports)
        if len(reports) == 1:
            return whole
        pages = side_by_side([page.with_tables(page.tables[:1]) for page in whole.pages])
        return replace(whole, pages=pages) if len(pages) == 1 else whole


def _list_as_html(items: list[Any]) -> str | None:
    """Shows a list of results in a notebook. Returning None leaves other lists to IPython."""
    only_results = items and all(isinstance(item, Result) for item in items)
    return Results(items)._repr_html_() if only_results else None


if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
    _formatter = shell.display_formatter.formatters["text/html"]
    if list not in _formatter:
        _formatter.for_type(list, _list_as_html)
