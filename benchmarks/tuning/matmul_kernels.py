"""Matmuls with something added. Blocks divide N and K, but not always M."""

import triton
import triton.language as tl
from triton.language import constexpr as Const
from triton.language import tensor as Ptr


@triton.jit
def corner(M: int, N: int, BM: Const, BN: Const, GROUP: Const) -> tuple[Ptr, Ptr]:
    """This block's first row and column. Blocks walk down GROUP rows of tiles, and then across."""
    in_group = GROUP * tl.cdiv(N, BN)
    top, index = tl.program_id(0) // in_group * GROUP, tl.program_id(0) % in_group
    height = tl.minimum(GROUP, tl.cdiv(M, BM) - top)
    return (top + index % height) * BM, index // height * BN


@triton.jit
def covered(M: int, N: int, BM: Const, BN: Const, GROUP: Const) -> tuple[Ptr, Ptr]:
    """This block's rows, as a column vector, and its columns, as a row vector."""
    row, column = corner(M, N, BM, BN, GROUP)
    return row + tl.arange(0, BM)[:, None], column + tl.arange(0, BN)[None, :]


@triton.jit
def gelu(
    x: Ptr, w: Ptr, bias: Ptr, y: Ptr, M: int, N: int, K: int,
    BLOCK_SIZE_M: Const, BLOCK_SIZE_N: Const, BLOCK_SIZE_K: Const, GROUP_SIZE_M: Const,
) -> None:  # fmt: skip
    rows, columns = covered(M, N, BLOCK_SIZE_M, BLOCK_SIZE_N, GROUP_SIZE_M)
    total = tl.zeros((BLOCK_SIZE_M, BLOCK_SIZE_N), tl.float32)
    for start in range(0, K, BLOCK_SIZE_K):
        depth = start + tl.arange(0, BLOCK_SIZE_K)
        left = tl.load(x + rows % M * K + depth[None, :])
        total = tl.dot(left, tl.load(w + depth[:, None] * N + columns), total)
    total += tl.load(bias + columns)
    total *= 0.5 + 0.5 * tl.erf(total * 0.70710678)
    tl.store(y + rows * N + columns, total, rows < M)


@triton.jit
def linear(
    x: Ptr, w: Ptr, y: Ptr, M: int, N: int, K: int, BLOCK_M: Const, BLOCK_N: Const, BLOCK_K: Const
) -> None:
    """y = x @ w.T, for each matrix of a batch."""
    rows, columns = covered(M, N, BLOCK_M, BLOCK_N, 8)
    matrix, total = tl.program_id(1), tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, K, BLOCK_K):
        depth = start + tl.arange(0, BLOCK_K)
        left = tl.load(x + (matrix * M + rows) * K + depth[None, :], rows < M, 0.0)
        total = tl.dot(left, tl.load(w + (matrix * N + columns) * K + depth[:, None]), total)
    tl.store(y + (matrix * M + rows) * N + columns, total, rows < M)


@triton.jit
def int8_weights(
    x: Ptr, w: Ptr, scales: Ptr, y: Ptr, M: int, N: int, K: int, along_k: int, along_n: int,
    BLOCK_M: Const, BLOCK_N: Const, BLOCK_K: Const,
) -> None:  # fmt: skip
    rows, columns = covered(M, N, BLOCK_M, BLOCK_N, 8)
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, K, BLOCK_K):
        depth = start + tl.arange(0, BLOCK_K)
        left = tl.load(x + rows % M * K + depth[None, :])
        right = tl.load(w + depth[:, None] * along_k + columns * along_n)
        total = tl.dot(left, right.to(left.dtype), total)
    tl.store(y + rows * N + columns, total * tl.load(scales + columns), rows < M)


@triton.jit
def int4_weights(
    x: Ptr, packed: Ptr, scales: Ptr, y: Ptr, M: int, N: int, K: int,
    BLOCK_M: Const, BLOCK_N: Const, BLOCK_K: Const,
) -> None:  # fmt: skip
    """A word holds eight weights along k, and 128 weights share a scale."""
    rows, columns = covered(M, N, BLOCK_M, BLOCK_N, 8)
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, K, BLOCK_K):
        depth = start + tl.arange(0, BLOCK_K)
        left = tl.load(x + rows * K + depth[None, :], rows < M, 0.0)
        words = tl.load(packed + depth[:, None] // 8 * N + columns)
        weights = ((words >> (depth[:, None] % 8 * 4) & 15) - 8).to(left.dtype)
        total = tl.dot(left, weights * tl.load(scales + start // 128 * N + columns), total)
    tl.store(y + rows * N + columns, total, rows < M)


@triton.jit
def int8_both(
    x: Ptr, w: Ptr, x_scales: Ptr, w_scales: Ptr, y: Ptr, M: int, N: int, K: int,
    BM: Const, BN: Const, BK: Const,
) -> None:  # fmt: skip
    rows, columns = covered(M, N, BM, BN, 8)
    total = tl.zeros((BM, BN), tl.int32)
    for start in range(0, K, BK):
        depth = start + tl.arange(0, BK)
        left = tl.load(x + rows % M * K + depth[None, :])
        total = tl.dot(left, tl.load(w + columns * K + depth[:, None]), total, out_dtype=tl.int32)
    scale = tl.load(x_scales + rows % M) * tl.load(w_scales + columns)
    tl.store(y + rows * N + columns, total * scale, rows < M)


@triton.jit
def split_k(
    sums: Ptr, x: Ptr, w: Ptr, M: int, N: int, K: int,
    BLOCK_M: Const, BLOCK_N: Const, BLOCK_K: Const, SPLIT_K: Const,
) -> None:  # fmt: skip
    rows, columns = covered(M, N, BLOCK_M, BLOCK_N, 8)
    total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, K, BLOCK_K * SPLIT_K):
        depth = start + tl.program_id(1) * BLOCK_K + tl.arange(0, BLOCK_K)
        left = tl.load(x + rows % M * K + depth[None, :])
        total = tl.dot(left, tl.load(w + depth[:, None] * N + columns), total)
    tl.atomic_add(sums + rows * N + columns, total, rows < M)


@triton.jit
def weight_gradient(
    dy: Ptr, x: Ptr, dw: Ptr, M: int, N: int, K: int,
    TILE_M: Const, TILE_N: Const, TILE_K: Const, SPLIT_K: Const,
) -> None:  # fmt: skip
    """dw = dy.T @ x. Each block takes one stretch of k."""
    rows, columns = covered(M, N, TILE_M, TILE_N, 8)
    total = tl.zeros((TILE_M, TILE_N), tl.float32)
    for start in range(0, K // SPLIT_K, TILE_K):
        depth = tl.program_id(1) * (K // SPLIT_K) + start + tl.arange(0, TILE_K)
        left = tl.load(dy + depth[None, :] * M + rows)
        total = tl.dot(left, tl.load(x + depth[:, None] * N + columns), total)
    if SPLIT_K == 1:
        tl.store(dw + rows * N + columns, total)
    else:
        tl.atomic_add(dw + rows * N + columns, total, sem="relaxed")


@triton.jit
def gated(
    x: Ptr, w1: Ptr, w3: Ptr, y: Ptr, M: int, N: int, K: int,
    BLOCK_M: Const, BLOCK_N: Const, BLOCK_K: Const, GROUP_M: Const,
) -> None:  # fmt: skip
    rows, columns = covered(M, N, BLOCK_M, BLOCK_N, GROUP_M)
    gate, value = tl.zeros((BLOCK_M, BLOCK_N), tl.float32), tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, K, BLOCK_K):
        depth = start + tl.arange(0, BLOCK_K)
        left = tl.load(x + rows * K + depth[None, :], rows < M, 0.0)
        gate = tl.dot(left, tl.load(w1 + depth[:, None] * N + columns), gate)
        value = tl.dot(left, tl.load(w3 + depth[:, None] * N + columns), value)
    tl.store(y + rows * N + columns, tl.maximum(gate, 0) * value, rows < M)


@triton.jit
def gathered(
    order: Ptr, x: Ptr, w: Ptr, y: Ptr, M: int, N: int, K: int,
    BLOCK_M: Const, BLOCK_N: Const, BLOCK_K: Const,
) -> None:  # fmt: skip
    """y = x[order] @ w.T"""
    rows, columns = covered(M, N, BLOCK_M, BLOCK_N, 8)
    sources, total = tl.load(order + rows % M), tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    for start in range(0, K, BLOCK_K):
        depth = start + tl.arange(0, BLOCK_K)
        left = tl.load(x + sources * K + depth[None, :])
        total = tl.dot(left, tl.load(w + columns * K + depth[:, None]), total)
    tl.store(y + rows * N + columns, total, rows < M)


@triton.jit
def persistent(
    x: Ptr, w: Ptr, y: Ptr, M: int, N: int, K: int, BLOCK_M: Const, BLOCK_N: Const, BLOCK_K: Const
) -> None:
    """One block a core, which loads through descriptors."""
    across = tl.cdiv(N, BLOCK_N)
    xs = tl.make_tensor_descriptor(x, [M, K], [K, 1], [BLOCK_M, BLOCK_K])
    ws = tl.make_tensor_descriptor(w, [N, K], [K, 1], [BLOCK_N, BLOCK_K])
    ys = tl.make_tensor_descriptor(y, [M, N], [N, 1], [BLOCK_M, BLOCK_N])
    for tile in range(tl.program_id(0), tl.cdiv(M, BLOCK_M) * across, tl.num_programs(0)):
        row, column = tile // across * BLOCK_M, tile % across * BLOCK_N
        total = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
        for start in range(0, K, BLOCK_K):
            total = tl.dot(xs.load([row, start]), ws.load([column, start]).T, total)
        ys.store([row, column], total.to(ys.dtype))
