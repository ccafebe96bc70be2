"""out[i] = f(a[i], b[i]), for n elements."""

from typing import ClassVar, NamedTuple

from hwperf.basics.schema import Count, Elements, Flag
from hwperf.basics.units import format_count
from hwperf.calculators.roofline.model import Cost, Formulas
from hwperf.ops.common.problem import Case, Implementation, KernelProblem

TENSORS = 3  # two inputs and an output


class AddFunction(NamedTuple):
    flops: int  # for each element
    torch_arrays: int  # passes over an array, where torch runs it a piece at a time
    torch_launches: int


FUNCTIONS = {
    "add": AddFunction(flops=1, torch_arrays=3, torch_launches=1),  # a + b
    "gate": AddFunction(flops=5, torch_arrays=5, torch_launches=2),  # a * sigmoid(b)
}


class VectorAdd(KernelProblem):
    SIZES: ClassVar[dict[str, str]] = {"n": "N"}
    OTHER_NAMES: ClassVar[dict[str, str]] = {"n_elements": "n"}

    n: Elements

    @property
    def bytes(self) -> float:
        return TENSORS * self.n * self.element_bytes

    def cost(self) -> Cost:
        each = FUNCTIONS[self.op].flops
        formulas = Formulas("N" if each == 1 else f"{each} * N", "3 * N * e", self.terms)
        return Cost(each * self.n, self.bytes, formulas)

    @property
    def shown_size(self) -> str:
        return format_count(self.n)


class AddKernel(Implementation):
    """Without a block torch runs it, perhaps in several `launches` and over more `arrays`."""

    OTHER_NAMES: ClassVar[dict[str, str]] = {"block_size": "block"}
    LIBRARY_FIELDS = ("arrays", "launches", "multibuffer")

    block: Count | None = None
    arrays: Count | None = None
    launches: Count | None = None
    multibuffer: Flag | None = None  # whether a vector core holds two copies; by default it does

    @property
    def configuration(self) -> str | None:
        return None if self.block is None else str(self.block)

    @property
    def buffer_copies(self) -> int:
        return 1 if self.multibuffer is False else 2


AddCase = Case[VectorAdd, AddKernel]
