"""A sum, a maximum or the like, of each row or each column of a row-major matrix."""

from typing import Annotated, ClassVar

from hwperf.basics.keywords import Keyword
from hwperf.basics.schema import Elements, choice
from hwperf.calculators.roofline.model import Cost, Formulas
from hwperf.ops.common.problem import Case, Implementation, KernelProblem


class Along(Keyword):
    ROWS = "rows"  # neighbours in memory are added up; a whole array is one row
    COLUMNS = "columns"


class Reduction(KernelProblem):
    SIZES: ClassVar[dict[str, str]] = {"rows": "R", "cols": "C"}
    DETAILS = ("along",)

    rows: Elements
    cols: Elements
    along: Annotated[Along, choice("along", Along)] = Along.ROWS

    @property
    def results(self) -> int:
        return self.rows if self.along is Along.ROWS else self.cols

    @property
    def depth(self) -> int:
        """The elements behind each result."""
        return self.volume // self.results

    def cost(self) -> Cost:
        moved = "(R * C + R) * e" if self.along is Along.ROWS else "(R * C + C) * e"
        formulas = Formulas("R * C", moved, self.terms)
        return Cost(self.volume, (self.volume + self.results) * self.element_bytes, formulas)


ReductionCase = Case[Reduction, Implementation]
