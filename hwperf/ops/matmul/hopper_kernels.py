"""The tuned matmuls for Hopper. The TMA, its copy engine, does the loads and clips the edges."""

import triton
import triton.language as tl

from hwperf.ops.matmul.kernels import tile_position


@triton.jit
def product(
    a: tl.tensor,
    b: tl.tensor,
    row: tl.tensor,
    column: tl.tensor,
    first: tl.tensor,
    steps: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    NT: tl.constexpr,
) -> tl.tensor:
    """Accumulates one tile over `steps` k steps, starting at step `first`."""
    total = tl.zeros((BM, BN), tl.float32)
    for step in range(steps):
        depth = (first + step) * BK
        left = a.load([row, depth])
        if NT:  # noqa: SIM108
            right = b.load([column, depth]).T
        else:
            right = b.load([depth, column])
        total = tl.dot(left, right, total)
    return total


@triton.jit
def one_piece(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    first_tile: tl.tensor,
    index: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    GROUP_M: tl.constexpr,
    NT: tl.constexpr,
    PM: tl.constexpr,
    PN: tl.constexpr,
    PK: tl.constexpr,
) -> None:
    """Computes and stores piece `index`. The tiles from `first_tile` on are cut into PM x PN."""
    CUT: tl.constexpr = (BM // PM) * (BN // PN)
    tile = first_tile + index // CUT
    tile_m, tile_n = tile_position(tile, tl.cdiv(M, BM), tl.cdiv(N, BN), GROUP_M)
    row = tile_m * BM + index % CUT // (BN // PN) * PM
    column = tile_n * BN + index % (BN // PN) * PN
    piece = product(a, b, row, column, 0, tl.cdiv(K, PK), PM, PN, PK, NT)
    c.store([row, column], piece.to(c.dtype))


@triton.jit
def persistent_kernel(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    piece_a: tl.tensor,
    piece_b: tl.tensor,
    piece_c: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    GROUP_M: tl.constexpr,
    NT: tl.constexpr,
    PM: tl.constexpr,
    PN: tl.constexpr,
    PK: tl.constexpr,
) -> None:
    """Runs one program on each SM, which loads its next tile while it stores the previous one.

    A partial last wave would leave most SMs idle, so its tiles are cut into PM x PN pieces, one for
    each program. The caller makes sure that there are enough programs for that.
    """
    me, programs = tl.program_id(0), tl.num_programs(0)
    tiles_m, tiles_n = tl.cdiv(M, BM), tl.cdiv(N, BN)
    CUT: tl.constexpr = (BM // PM) * (BN // PN)
    whole = tiles_m * tiles_n
    if CUT > 1:
        whole -= whole % programs
    steps = tl.cdiv(K, BK)
    for index in tl.range(me, whole, programs, flatten=True):
        tile_m, tile_n = tile_position(index, tiles_m, tiles_n, GROUP_M)
        row, column = tile_m * BM, tile_n * BN
        result = product(a, b, row, column, 0, steps, BM, BN, BK, NT).to(c.dtype)
        # Storing in halves frees the shared memory for one more stage.
        left, right = tl.split(tl.permute(tl.reshape(result, (BM, 2, BN // 2)), (0, 2, 1)))
        c.store([row, column], left)
        c.store([row, column + BN // 2], right)
    if CUT > 1:  # noqa: SIM102  (decided at compile time, unlike the next line)
        if whole + me // CUT < tiles_m * tiles_n:
            one_piece(
                piece_a, piece_b, piece_c, whole, me, M, N, K, BM, BN, GROUP_M, NT, PM, PN, PK
            )


@triton.jit
def side_by_side_kernel(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    piece_a: tl.tensor,
    piece_b: tl.tensor,
    piece_c: tl.tensor,
    whole: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    GROUP_M: tl.constexpr,
    NT: tl.constexpr,
    PM: tl.constexpr,
    PN: tl.constexpr,
    PK: tl.constexpr,
) -> None:
    """Handles a few more tiles than SMs: `whole` programs take a tile each, and the rest a piece.

    Two programs fit on an SM, so the pieces run beside the tiles instead of after them.
    """
    me = tl.program_id(0)
    if me < whole:
        tile_m, tile_n = tile_position(me, tl.cdiv(M, BM), tl.cdiv(N, BN), GROUP_M)
        row, column = tile_m * BM, tile_n * BN
        result = product(a, b, row, column, 0, tl.cdiv(K, BK), BM, BN, BK, NT)
        c.store([row, column], result.to(c.dtype))
    else:
        one_piece(
            piece_a, piece_b, piece_c, whole, me - whole, M, N, K, BM, BN, GROUP_M, NT, PM, PN, PK
        )


@triton.jit
def split_kernel(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    out: tl.tensor,
    partials: tl.tensor,
    arrivals: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
    GROUP_M: tl.constexpr,
    NT: tl.constexpr,
    SPLIT: tl.constexpr,
) -> None:
    """Computes each tile with SPLIT programs, each of which takes a part of k (split-K).

    The last program to finish adds the partial sums in a fixed order, so that the result does not
    vary. It also resets the tile's counter for the next launch.
    """
    index, share = tl.program_id(0), tl.program_id(1)
    tile_m, tile_n = tile_position(index, tl.cdiv(M, BM), tl.cdiv(N, BN), GROUP_M)
    row, column = tile_m * BM, tile_n * BN
    steps = tl.cdiv(tl.cdiv(K, BK), SPLIT)
    total = product(a, b, row, column, share * steps, steps, BM, BN, BK, NT)
    if SPLIT == 1:
        c.store([row, column], total.to(c.dtype))
    else:
        down, across = tl.arange(0, BM)[:, None], tl.arange(0, BN)[None, :]
        slots = partials + index * (SPLIT * BM * BN) + down * BN + across
        tl.store(slots + share * (BM * BN), total)
        tl.debug_barrier()  # every warp has stored before the block is counted
        if tl.atomic_add(arrivals + index, 1) == SPLIT - 1:
            summed = tl.load(slots, cache_modifier=".cg")
            for other in tl.static_range(1, SPLIT):
                summed += tl.load(slots + other * (BM * BN), cache_modifier=".cg")
            inside = (row + down < M) & (column + across < N)
            tl.store(out + (row + down) * N + column + across, summed.to(c.dtype), mask=inside)
            tl.store(arrivals + index, 0)
