"""The Triton kernel for softmax. It works a row at a time, in fp32."""

import triton
import triton.language as tl


@triton.jit
def softmax_kernel(
    x: tl.tensor,
    out: tl.tensor,
    rows: tl.tensor,
    cols: tl.tensor,
    BLOCK: tl.constexpr,
    WHOLE: tl.constexpr,
) -> None:
    """Computes each row's softmax. The programs share the rows; with WHOLE, a block holds a row."""
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        start = tl.cast(row, tl.int64) * cols
        if WHOLE:
            whole_row(x + start, out + start, cols, BLOCK)
        else:
            long_row(x + start, out + start, cols, BLOCK)


@triton.jit
def load_block(x: tl.tensor, offsets: tl.tensor, cols: tl.tensor) -> tl.tensor:
    return tl.load(x + offsets, mask=offsets < cols, other=-float("inf")).to(tl.float32)


@triton.jit
def whole_row(x: tl.tensor, out: tl.tensor, cols: tl.tensor, BLOCK: tl.constexpr) -> None:
    offsets = tl.arange(0, BLOCK)
    values = load_block(x, offsets, cols)
    raised = tl.exp(values - tl.max(values, 0))
    result = raised * (1 / tl.sum(raised, 0))
    tl.store(out + offsets, result.to(out.dtype.element_ty), mask=offsets < cols)


@triton.jit
def long_row(x: tl.tensor, out: tl.tensor, cols: tl.tensor, BLOCK: tl.constexpr) -> None:
    """Handles a long row in two passes: one keeps a running maximum and sum, and one writes."""
    largest, total = -float("inf"), 0.0
    for first in range(0, cols, BLOCK):
        values = load_block(x, first + tl.arange(0, BLOCK), cols)
        new_largest = tl.maximum(largest, tl.max(values, 0))
        # The sum so far is rescaled to the new maximum.
        total = total * tl.exp(largest - new_largest) + tl.sum(tl.exp(values - new_largest), 0)
        largest = new_largest
    for first in range(0, cols, BLOCK):
        offsets = first + tl.arange(0, BLOCK)
        result = tl.exp(load_block(x, offsets, cols) - largest) * (1 / total)
        tl.store(out + offsets, result.to(out.dtype.element_ty), mask=offsets < cols)
