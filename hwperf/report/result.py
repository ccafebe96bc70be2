"""What every result of the API can do: show itself in a notebook, and become a DataFrame."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from hwperf.basics.errors import missing_extra
from hwperf.basics.messages import _
from hwperf.report.document import Page, Report

if TYPE_CHECKING:
    from pandas import DataFrame


class Reportable(ABC):
    @abstractmethod
    def report(self) -> Report: ...

    def to_pandas(self) -> "DataFrame":
        """The rows of the command's JSON, as a DataFrame."""
        try:
            from pandas import DataFrame
        except ImportError:
            raise missing_extra("pandas", "pandas") from None
        return DataFrame(self.report().rows)

    def _repr_html_(self) -> str:
        from hwperf.report.formats import to_html

        return to_html(self.report().pages)


class Result(Reportable):
    """One answer of a calculator or an operation."""

    @staticmethod
    @abstractmethod
    def view(results: Sequence[Any]) -> Report:
        """The report on results of this class. Its view is imported here, to avoid a cycle."""

    def report(self) -> Report:
        return self.view([self])


class PrintedResult(Result):
    """One with too much in it for a line: `print` shows its tables."""

    def __str__(self) -> str:
        from hwperf.report.output import to_text

        return to_text(self.report().pages)


R = TypeVar("R", bound=Result, covariant=True)


class Results(tuple[R, ...], Reportable):
    """A tuple of results that shows as one table."""

    def report(self) -> Report:
        return self[0].view(self) if self else Report([], [Page(title=_("No rows."))])
