"""Each of `rows` rows is read, reduced to a few numbers, scaled by them and written."""

from typing import ClassVar

from hwperf.basics.schema import Count
from hwperf.model.cost import Cost, Formulas
from hwperf.ops.problem import KernelProblem


class RowPass(KernelProblem):
    SIZES: ClassVar[dict[str, str]] = {"rows": "R", "cols": "C"}

    rows: Count
    cols: Count

    def cost(self) -> Cost:
        elements, e = self.rows * self.cols, self.element_bytes
        if self.op == "softmax":
            formulas = Formulas("5 * R * C", "2 * R * C * e", self.terms)
            return Cost(5 * elements, 2 * elements * e, formulas)
        formulas = Formulas("4 * R * C", "2 * R * C * e + C * e", self.terms)
        return Cost(4 * elements, (2 * elements + self.cols) * e, formulas)
