"""The readable matmul: one program an output tile, in grouped order, with an fp32 accumulator."""

import triton
import triton.language as tl


@triton.jit
def tile_position(
    index: tl.tensor, tiles_m: tl.tensor, tiles_n: tl.tensor, GROUP_M: tl.constexpr
) -> tl.tensor:
    """Walk down GROUP_M tile rows before moving right, so that neighbours share operands in L2."""
    group_tiles = GROUP_M * tiles_n
    top = index // group_tiles * GROUP_M
    height = tl.minimum(tiles_m - top, GROUP_M)
    inside = index % group_tiles
    return top + inside % height, inside // height


@triton.jit
def matmul_kernel(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    b_k_stride: tl.tensor,
    b_n_stride: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    GROUP_M: tl.constexpr,
    PRECISION: tl.constexpr,
    WIDE: tl.constexpr,
    LOOP: tl.constexpr,
) -> None:
    """C = A @ B. With LOOP a few programs share the tiles (Ascend); WIDE is for 64-bit offsets."""
    if LOOP:
        for index in range(tl.program_id(0), tl.cdiv(M, BM) * tl.cdiv(N, BN), tl.num_programs(0)):
            one_tile(
                index,
                a,
                b,
                c,
                M,
                N,
                K,
                b_k_stride,
                b_n_stride,
                BM,
                BN,
                BK,
                GROUP_M,
                PRECISION,
                WIDE,
            )
    else:
        one_tile(
            tl.program_id(0),
            a,
            b,
            c,
            M,
            N,
            K,
            b_k_stride,
            b_n_stride,
            BM,
            BN,
            BK,
            GROUP_M,
            PRECISION,
            WIDE,
        )


@triton.jit
def one_tile(
    index: tl.tensor,
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    b_k_stride: tl.tensor,
    b_n_stride: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    GROUP_M: tl.constexpr,
    PRECISION: tl.constexpr,
    WIDE: tl.constexpr,
) -> None:
    tile_m, tile_n = tile_position(index, tl.cdiv(M, BM), tl.cdiv(N, BN), GROUP_M)
    depth = tl.arange(0, BK)
    if WIDE:
        tile_m, tile_n = tl.cast(tile_m, tl.int64), tl.cast(tile_n, tl.int64)
        b_k_stride = tl.cast(b_k_stride, tl.int64)
    rows = tile_m * BM + tl.arange(0, BM)
    columns = tile_n * BN + tl.arange(0, BN)
    # Rows and columns past the edge wrap around: they are computed, then masked on the store.
    a_tile = a + (rows % M)[:, None] * K + depth[None, :]
    b_tile = b + depth[:, None] * b_k_stride + (columns % N)[None, :] * b_n_stride
    total = tl.zeros((BM, BN), tl.float32)
    for step in range(tl.cdiv(K, BK)):
        inside = depth < K - step * BK
        left = tl.load(a_tile, mask=inside[None, :], other=0.0)
        right = tl.load(b_tile, mask=inside[:, None], other=0.0)
        total = tl.dot(left, right, total, input_precision=PRECISION)
        a_tile += BK
        b_tile += BK * b_k_stride
    tl.store(
        c + rows[:, None] * N + columns[None, :],
        total.to(c.dtype.element_ty),
        mask=(rows < M)[:, None] & (columns < N)[None, :],
    )
