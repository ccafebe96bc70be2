"""Kernels that hwperf has no model of. Blocks divide every size that is not masked."""

import triton
import triton.language as tl
from triton.language import constexpr as Const
from triton.language import tensor as Ptr


@triton.jit
def rmsnorm(x: Ptr, gain: Ptr, y: Ptr, n_cols: int, ROWS: Const, BLOCK_SIZE: Const) -> None:
    rows = (tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]) * n_cols
    squares = tl.zeros((ROWS, BLOCK_SIZE), tl.float32)
    for start in range(0, n_cols, BLOCK_SIZE):
        columns = start + tl.arange(0, BLOCK_SIZE)[None, :]
        part = tl.load(x + rows + columns, columns < n_cols, 0.0).to(tl.float32)
        squares += part * part
    scale = tl.rsqrt(tl.sum(squares, 1) / n_cols + 1e-6)[:, None]
    for start in range(0, n_cols, BLOCK_SIZE):
        columns = start + tl.arange(0, BLOCK_SIZE)[None, :]
        inside = columns < n_cols
        part = tl.load(x + rows + columns, inside) * scale * tl.load(gain + columns, inside)
        tl.store(y + rows + columns, part, inside)


@triton.jit
def transpose(x: Ptr, y: Ptr, M: int, N: int, BLOCK_M: Const, BLOCK_N: Const) -> None:
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    columns = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
    tl.store(y + columns * M + rows, tl.load(x + rows * N + columns))


@triton.jit
def column_sums(
    x: Ptr, sums: Ptr, height: int, width: int, RBLOCK: Const, XBLOCK: Const, PARTS: Const
) -> None:
    columns = tl.program_id(0) * XBLOCK + tl.arange(0, XBLOCK)
    total = tl.zeros((RBLOCK, XBLOCK), tl.float32)
    for start in range(0, height // PARTS, RBLOCK):
        rows = tl.program_id(1) * (height // PARTS) + start + tl.arange(0, RBLOCK)
        total += tl.load(x + rows[:, None] * width + columns[None, :])
    tl.atomic_add(sums + columns, tl.sum(total, 0), sem="relaxed")


@triton.jit
def matvec(w: Ptr, x: Ptr, y: Ptr, N: int, K: int, BLOCK_N: Const, BLOCK_K: Const) -> None:
    rows = tl.program_id(0) * BLOCK_N + tl.arange(0, BLOCK_N)
    total = tl.zeros((BLOCK_N,), tl.float32)
    for start in tl.range(0, K, BLOCK_K):
        depth = start + tl.arange(0, BLOCK_K)
        weights = tl.load(w + rows[:, None] * K + depth[None, :]).to(tl.float32)
        total += tl.sum(weights * tl.load(x + depth)[None, :], 1)
    tl.store(y + rows, total)


@triton.jit
def convolution(
    image: Ptr, filters: Ptr, out: Ptr, pixels: int, side: int, channels: int, features: int,
    BLOCK_M: Const, BLOCK_N: Const, BLOCK_K: Const,
) -> None:  # fmt: skip
    """3x3 and padded, on square images with the channels last."""
    pixel = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
    feature = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
    y, x, total = pixel // side % side, pixel % side, tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, 9 * channels, BLOCK_K):
        tap, depth = start // channels, tl.arange(0, BLOCK_K)
        dy, dx = tap // 3 - 1, tap % 3 - 1
        inside = (y + dy >= 0) & (y + dy < side) & (x + dx >= 0) & (x + dx < side)
        first = (pixel + dy * side + dx) * channels + tl.multiple_of(start % channels, 16)
        patch = tl.load(image + first + depth[None, :], inside & (pixel < pixels), 0.0)
        weights = tl.load(filters + feature * 9 * channels + start + depth[:, None])
        total = tl.dot(patch, weights, total)
    tl.store(out + pixel * features + feature, total, pixel < pixels)


@triton.jit
def blur(x: Ptr, y: Ptr, height: int, width: int, TILE_Y: Const, TILE_X: Const) -> None:
    """The mean of nine neighbours."""
    rows = tl.program_id(1) * TILE_Y + tl.arange(0, TILE_Y)[:, None]
    columns = tl.program_id(0) * TILE_X + tl.arange(0, TILE_X)[None, :]
    total = tl.zeros((TILE_Y, TILE_X), tl.float32)
    for dy in tl.static_range(-1, 2):
        for dx in tl.static_range(-1, 2):
            row, column = rows + dy, columns + dx
            inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
            total += tl.load(x + row * width + column, inside, 0.0)
    tl.store(y + rows * width + columns, total / 9)


@triton.jit
def log_sum_exp(
    logits: Ptr, out: Ptr, vocabulary: int, TOKENS: Const, CHUNK: Const, DEPTH: Const
) -> None:
    """DEPTH is the stages of its loop."""
    rows = tl.program_id(0) * TOKENS + tl.arange(0, TOKENS)
    largest, total = tl.full((TOKENS,), -1e6, tl.float32), tl.zeros((TOKENS,), tl.float32)
    for start in tl.range(0, vocabulary, CHUNK, num_stages=DEPTH):
        columns = start + tl.arange(0, CHUNK)[None, :]
        part = tl.load(logits + rows[:, None] * vocabulary + columns, columns < vocabulary, -1e4)
        new_largest = tl.maximum(largest, tl.max(part, 1))
        total *= tl.exp(largest - new_largest)
        total, largest = total + tl.sum(tl.exp(part - new_largest[:, None]), 1), new_largest
    tl.store(out + rows, largest + tl.log(total))


@triton.jit
def distances(
    a: Ptr, b: Ptr, out: Ptr, count: int, dim: int, TA: Const, TB: Const, TD: Const
) -> None:
    """Manhattan distances between all pairs of points, which no matrix unit can help with."""
    rows = tl.program_id(0) * TA + tl.arange(0, TA)
    columns = tl.program_id(1) * TB + tl.arange(0, TB)
    total = tl.zeros((TA, TB), tl.float32)
    for start in range(0, dim, TD):
        depth = (start + tl.arange(0, TD))[:, None] * count
        left, right = tl.load(a + depth + rows[None, :]), tl.load(b + depth + columns[None, :])
        total += tl.sum(tl.abs(left[:, :, None] - right[:, None, :]), 0)
    tl.store(out + rows[:, None] * count + columns[None, :], total)
