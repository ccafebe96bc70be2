"""The Triton kernel for RMSNorm and LayerNorm, in fp32. It computes LayerNorm if given a bias."""

import triton
import triton.language as tl


@triton.jit
def norm_kernel(
    x: tl.tensor,
    out: tl.tensor,
    rows: tl.tensor,
    cols: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    epsilon: tl.tensor,
    BLOCK: tl.constexpr,
    WHOLE: tl.constexpr,
) -> None:
    """Normalises the rows, which the programs share. WHOLE says that one block holds a row."""
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        start = tl.cast(row, tl.int64) * cols
        if WHOLE:
            whole_row(x + start, out + start, cols, weight, bias, epsilon, BLOCK)
        else:
            long_row(x + start, out + start, cols, weight, bias, epsilon, BLOCK)


@triton.jit
def load_block(x: tl.tensor, offsets: tl.tensor, cols: tl.tensor) -> tl.tensor:
    return tl.load(x + offsets, mask=offsets < cols, other=0.0).to(tl.float32)


@triton.jit
def store_weighted(
    normal: tl.tensor,
    out: tl.tensor,
    offsets: tl.tensor,
    cols: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
) -> None:
    result = normal * load_block(weight, offsets, cols)
    if bias is not None:
        result += load_block(bias, offsets, cols)
    tl.store(out + offsets, result.to(out.dtype.element_ty), mask=offsets < cols)


@triton.jit
def whole_row(
    x: tl.tensor,
    out: tl.tensor,
    cols: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    epsilon: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    offsets = tl.arange(0, BLOCK)
    values = load_block(x, offsets, cols)
    if bias is not None:
        values = tl.where(offsets < cols, values - tl.sum(values, 0) / cols, 0.0)
    scale = tl.rsqrt(tl.sum(values * values, 0) / cols + epsilon)
    store_weighted(values * scale, out, offsets, cols, weight, bias)


@triton.jit
def long_row(
    x: tl.tensor,
    out: tl.tensor,
    cols: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    epsilon: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    """Handles a long row in two passes: one sums the values and their squares, and one writes."""
    mean, mean_square = 0.0, 0.0
    for first in range(0, cols, BLOCK):
        values = load_block(x, first + tl.arange(0, BLOCK), cols)
        mean_square += tl.sum(values * values, 0) / cols
        if bias is not None:
            mean += tl.sum(values, 0) / cols
    scale = tl.rsqrt(mean_square - mean * mean + epsilon)
    for first in range(0, cols, BLOCK):
        offsets = first + tl.arange(0, BLOCK)
        normal = (load_block(x, offsets, cols) - mean) * scale
        store_weighted(normal, out, offsets, cols, weight, bias)
