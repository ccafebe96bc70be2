"""A reduction, such as a sum or a maximum, of each row or each column of a row-major matrix."""

from typing import Annotated, ClassVar

from hwperf.basics.keywords import Keyword
from hwperf.basics.schema import Elements, choice
from hwperf.calculators.roofline.model import Cost, Formulas
from hwperf.ops.common.problem import Case, Implementation, KernelProblem


class Along(Keyword):
    ROWS = "rows"  # adds up neighbours in memory; a whole array counts as one row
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
        """The number of elements that are reduced to each result."""
        return self.volume // self.results

    def cost(self) -> Cost:
        """Counts one FLOP for each element, one read of the matrix and one write of the results.

        FLOPs = R * C,  bytes = (R * C + results) * element bytes
        """
        moved = "(R * C + R) * e" if self.along is Along.ROWS else "(R * C + C) * e"
        formulas = Formulas("R * C", moved, self.terms)
        return Cost(self.volume, (self.volume + self.results) * self.element_bytes, formulas)


ReductionCase = Case[Reduction, Implementation]
