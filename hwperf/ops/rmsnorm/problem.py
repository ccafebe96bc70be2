"""Each of `rows` rows is read, scaled by its root mean square and a weight, and written."""

from typing import ClassVar

from hwperf.basics.schema import Count
from hwperf.model.cost import Cost, Formulas
from hwperf.ops.problem import KernelProblem


class RmsNorm(KernelProblem):
    SIZES: ClassVar[dict[str, str]] = {"rows": "R", "cols": "C"}

    rows: Count
    cols: Count

    def cost(self) -> Cost:
        elements, e = self.rows * self.cols, self.element_bytes
        formulas = Formulas("4 * R * C", "2 * R * C * e + C * e", self.terms)
        return Cost(4 * elements, (2 * elements + self.cols) * e, formulas)
