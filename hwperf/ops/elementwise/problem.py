"""Any elementwise work, described only by its bytes and its pattern of memory access."""

from typing import Annotated, ClassVar

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.keywords import Keyword
from hwperf.basics.schema import Dtype, Elements, choice, count
from hwperf.basics.units import format_count
from hwperf.calculators.roofline.model import Cost, Formulas
from hwperf.ops.common.problem import Case, Implementation, KernelProblem

_MOST_INPUTS = 64


class AccessPattern(Keyword):
    CONTIGUOUS = "contiguous"
    BROADCAST = "broadcast"  # one more input is a row, which is repeated and stays in the cache
    STRIDED = "strided"  # an input's rows have gaps between them, as in a slice
    TRANSPOSED = "transposed"  # an input is read down its columns


class Elementwise(KernelProblem):
    """A kernel that reads `inputs` arrays of `n` elements and writes one. A fill has no inputs."""

    SIZES: ClassVar[dict[str, str]] = {"n": "N"}
    OTHER_NAMES: ClassVar[dict[str, str]] = {"n_elements": "n"}
    DETAILS = ("inputs", "pattern", "out_dtype")

    n: Elements
    inputs: Annotated[int, count(_MOST_INPUTS, least=0)] = 1
    pattern: Annotated[AccessPattern, choice("pattern", AccessPattern)] = AccessPattern.CONTIGUOUS
    out_dtype: Dtype | None = None

    @property
    def out_element_bytes(self) -> float:
        return DTYPE_BYTES[self.out_dtype or self.dtype]

    @property
    def converts(self) -> bool:
        return self.inputs > 0 and self.out_dtype not in (None, self.dtype)

    @property
    def read_bytes(self) -> float:
        return self.inputs * self.n * self.element_bytes

    def cost(self) -> Cost:
        """Counts the bytes, and a nominal FLOP for each element, which is too few to matter.

        bytes = N * (inputs * element bytes + the output's element bytes)
        """
        terms = self.terms | {"inputs": self.inputs, "out": self.out_element_bytes}
        formulas = Formulas("N", "N * (inputs * e + out)", terms)
        return Cost(self.n, self.read_bytes + self.n * self.out_element_bytes, formulas)

    @property
    def shown_size(self) -> str:
        return " ".join((format_count(self.n), *self.details))


ElementwiseCase = Case[Elementwise, Implementation]
