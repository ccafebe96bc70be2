"""Picks out a matmul's A, B and C among a kernel's tensors, by their shapes and then names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.hardware.spec import Hardware
from hwperf.tuning.call import KernelCall, Tensor

_RESULT_NAME = re.compile(r"(^|_)(c|d|o|y|z|out\w*|result|dst)(_?(ptr|desc))?$", re.IGNORECASE)
_ADDED_NAME = re.compile(r"bias|resid|scale|zero|mask|^(c|d|r|res)(_?ptr)?$", re.IGNORECASE)
_PACKED_BITS = (4, 2)


@dataclass(frozen=True)
class MatmulOperands:
    """A matmul's tensors. A kernel that gates one product with another has two `weights`."""

    a: Tensor | None = None
    weights: Sequence[Tensor] = ()
    result: Tensor | None = None


def is_matrix(tensor: Tensor, rows: int, columns: int) -> bool:
    """Tells whether the tensor is such a matrix: maybe transposed, batched or with nested rows."""
    return sorted(tensor.shape[-2:]) == sorted((rows, columns)) or (
        tensor.elements == rows * columns and tensor.shape[-1:] in ((columns,), (rows * columns,))
    )


def is_packed(tensor: Tensor, k: int, n: int) -> bool:
    """Tells whether the tensor is a k x n matrix of 4-bit or 2-bit values, packed into integers."""
    is_integer = tensor.dtype in (None, "int8")
    return is_integer and any(8 * tensor.bytes == bits * k * n for bits in _PACKED_BITS)


def _result(tensors: Sequence[Tensor], m: int, n: int, k: int) -> Tensor | None:
    """Returns the tensor most like C. Among two or fewer, its name or shape must single it out."""

    def likeness(tensor: Tensor) -> tuple[float, ...]:
        is_c = is_matrix(tensor, m, n)
        is_only_c = is_c and not is_matrix(tensor, m, k) and not is_matrix(tensor, k, n)
        return is_c, bool(_RESULT_NAME.search(tensor.name)), is_only_c, tensor.element_bytes

    best = max(reversed(tensors), key=likeness, default=None)  # the last one wins a tie
    is_result = best and (len(tensors) > 2 or any(likeness(best)[1:3]))
    return best if is_result else None


def find_operands(call: KernelCall, m: int, n: int, k: int) -> MatmulOperands:
    """Finds the result, then A, then the weights, passing over biases, scales and the like."""
    tensors = [t for t in call.tensors if t.dtype or is_packed(t, k, n)]
    result = _result([t for t in tensors if t.dtype], m, n, k)
    inputs = [t for t in tensors if t is not result]
    inputs = [t for t in inputs if not _ADDED_NAME.search(t.name)] or inputs
    # A gather takes its rows from a taller A.
    fitting = [t for t in inputs if t.dtype and is_matrix(t, m, k)]
    fitting += [t for t in inputs if t.dtype and t.shape[-1:] == (k,)]
    a = next(iter(fitting + [t for t in inputs if t.dtype]), None)
    others = [t for t in inputs if t is not a]
    weights = [t for t in others if is_matrix(t, k, n) or is_packed(t, k, n)]
    stacked = [t for t in others if is_matrix(t, k, 2 * n)]
    found = [t for t in weights if t.dtype == weights[0].dtype][:2] or stacked[:1] * 2
    return MatmulOperands(a, found or [t for t in others if t.dtype][:1], result)


def lies_along_k(tensor: Tensor | None, k: int, other: int) -> bool | None:
    """Tells whether the tensor is contiguous along k. Returns None if its shape cannot tell."""
    if tensor is None or k == other or len(tensor.strides) < 2:
        return None
    (rows, columns), by_rows = tensor.shape[-2:], tensor.strides[-1] == 1
    contiguous, strided = (columns, rows) if by_rows else (rows, columns)
    if contiguous == k or strided == other:
        return True
    return False if contiguous == other or strided == k else None


def multiplied_in(hw: Hardware, *tensors: Tensor | None) -> str:
    """Returns the dtype of the multiply: a 16-bit one if an operand has it, or else the widest."""
    dtypes = [t.dtype for t in tensors if t and t.dtype]
    narrow = [dtype for dtype in dtypes if DTYPE_BYTES[dtype] == 2]
    dtype = hw.matmul_dtype(max(narrow or dtypes, key=DTYPE_BYTES.__getitem__, default=None))
    return hw.fp32_dot_dtype if dtype == "fp32" else dtype
