"""out = exp(x - max) / sum, for each of `rows` rows of `cols` elements."""

from typing import ClassVar

from hwperf.basics.schema import Count
from hwperf.model.cost import Cost, Formulas
from hwperf.ops.problem import Case, Implementation, KernelProblem


class Softmax(KernelProblem):
    SIZES: ClassVar[dict[str, str]] = {"rows": "R", "cols": "C"}
    OTHER_NAMES: ClassVar[dict[str, str]] = {"n_rows": "rows", "n_cols": "cols"}

    rows: Count
    cols: Count

    @property
    def row_bytes(self) -> float:
        return self.cols * self.element_bytes

    def cost(self) -> Cost:
        """An element is compared, subtracted from, raised, summed and divided."""
        formulas = Formulas("5 * R * C", "2 * R * C * e", self.terms)
        return Cost(5 * self.volume, 2 * self.rows * self.row_bytes, formulas)


class SoftmaxKernel(Implementation):
    """Triton takes a row in blocks of `block` elements. Without a block torch runs it."""

    OTHER_NAMES: ClassVar[dict[str, str]] = {"block_size": "block"}

    block: Count | None = None

    @property
    def configuration(self) -> str | None:
        return None if self.block is None else str(self.block)


SoftmaxCase = Case[Softmax, SoftmaxKernel]
