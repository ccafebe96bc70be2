"""One call of a PyTorch operator, described without torch."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.keywords import Keyword
from hwperf.ops.common.problem import KernelProblem


class TensorMeta(NamedTuple):
    """A tensor without its data. Integers and truth values take the dtype of their width."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: str

    @property
    def n(self) -> int:
        return math.prod(self.shape)

    @property
    def stored(self) -> int:
        """An expanded tensor repeats the same elements."""
        return math.prod(size for size, step in zip(self.shape, self.strides, strict=True) if step)

    @property
    def bytes(self) -> float:
        return self.stored * DTYPE_BYTES[self.dtype]

    @property
    def order(self) -> list[int]:
        """Its dimensions of more than one element, from the innermost in memory outwards."""
        walked = (dim for dim, size in enumerate(self.shape) if size > 1 and self.strides[dim])
        return sorted(walked, key=lambda dim: self.strides[dim])

    @property
    def is_channels_last(self) -> bool:
        return self.order[:1] == [1]

    @property
    def is_dense(self) -> bool:
        """Whether it fills one stretch of memory, in any order."""
        last = sum((size - 1) * step for size, step in zip(self.shape, self.strides, strict=True))
        return self.stored == self.n == last + 1


def dense(shape: tuple[int, ...], dtype: str) -> TensorMeta:
    return TensorMeta(shape, tuple(math.prod(shape[dim + 1 :]) for dim in range(len(shape))), dtype)


def dtype_of_width(element_bytes: int) -> str:
    return {1: "int8", 2: "fp16", 4: "fp32"}.get(element_bytes, "fp64")


class OperatorKind(Keyword):
    """What is known of an operator that has no rule of its own."""

    POINTWISE = "pointwise"
    REDUCTION = "reduction"
    OTHER = "other"


class Call(NamedTuple):
    """`args` follow the operator's schema, with tuples for lists. A trace lacks `results`."""

    name: str
    args: tuple[Any, ...]
    kind: OperatorKind = OperatorKind.OTHER
    tf32: bool = False  # whether fp32 products may use the matrix unit
    results: tuple[TensorMeta, ...] = ()

    def arg(self, index: int) -> Any:
        return self.args[index] if index < len(self.args) else None

    @property
    def arrays(self) -> list[TensorMeta]:
        """Among its arguments, also in lists."""
        flat = (x for arg in self.args for x in (arg if type(arg) is tuple else (arg,)))
        return [x for x in flat if isinstance(x, TensorMeta)]

    @property
    def shapes(self) -> str:
        """Of its first tensors, like `4096x768 768x3072`."""
        shapes = [array.shape for array in self.arrays if array.shape]
        return " ".join("x".join(map(str, shape)) for shape in shapes[:3])


Kernels = Iterator[KernelProblem]
Rule = Callable[[Call], Kernels]
RULES: dict[str, Rule] = {}


def rule(*names: str) -> Callable[[Rule], Rule]:
    """Names have no `aten::`, and no last underscore for working in place."""

    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register
