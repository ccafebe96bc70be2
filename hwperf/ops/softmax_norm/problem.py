"""Each of `rows` rows of `cols` elements is reduced to a figure or two, and then scaled by them."""

from typing import ClassVar, NamedTuple

from hwperf.basics.schema import Count
from hwperf.calculators.roofline.model import Cost, Formulas
from hwperf.ops.common.problem import Case, Implementation, KernelProblem


class RowFunction(NamedTuple):
    flops: int  # for each element
    weights: int  # vectors as long as a row, which all rows share


FUNCTIONS = {
    "softmax": RowFunction(flops=5, weights=0),  # exp(x - max) / sum
    "rmsnorm": RowFunction(flops=4, weights=1),  # x / sqrt(mean(x^2)) * weight
    "layernorm": RowFunction(flops=7, weights=2),  # (x - mean) / deviation * weight + bias
}


class Rowwise(KernelProblem):
    SIZES: ClassVar[dict[str, str]] = {"rows": "R", "cols": "C"}
    OTHER_NAMES: ClassVar[dict[str, str]] = {"n_rows": "rows", "n_cols": "cols"}
    SHARED_NAMES: ClassVar[dict[str, str]] = {"rows_or_batch": "rows", "cols_or_seq": "cols"}

    rows: Count
    cols: Count

    @property
    def row_bytes(self) -> float:
        return self.cols * self.element_bytes

    @property
    def weights(self) -> int:
        return FUNCTIONS[self.op].weights

    def cost(self) -> Cost:
        each = FUNCTIONS[self.op].flops
        moved = f"(2 * R + {self.weights}) * C * e" if self.weights else "2 * R * C * e"
        formulas = Formulas(f"{each} * R * C", moved, self.terms)
        return Cost(each * self.volume, (2 * self.rows + self.weights) * self.row_bytes, formulas)


class RowKernel(Implementation):
    """Triton takes a row in blocks of `block` elements. Without a block torch runs it."""

    OTHER_NAMES: ClassVar[dict[str, str]] = {"block_size": "block"}

    block: Count | None = None

    @property
    def configuration(self) -> str | None:
        return None if self.block is None else str(self.block)


RowCase = Case[Rowwise, RowKernel]
