"""The kernels that might run a matmul: the vendor library's family of tiles, or a given tile."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hwperf.calculators.peak.model import Peak, matrix_peak, triton_peak
from hwperf.calculators.tile.config import TileConfig
from hwperf.calculators.tile.instruction import Instruction
from hwperf.calculators.tile.resources import Resources, resources
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array, column
from hwperf.model.constants import Family
from hwperf.model.memory import LINE_BYTES
from hwperf.model.waves import Grid
from hwperf.ops.matmul.families import (
    LIBRARY_FP32,
    LIBRARY_GROUPED,
    LIBRARY_TF32,
    LIBRARY_UNALIGNED,
    loads_narrowly,
)
from hwperf.ops.matmul.problem import MatmulCase
from hwperf.ops.matmul.products import Products
from hwperf.ops.matmul.tiling import Tiling

TRITON_MULTIPLE = 16  # Triton loads vectors only along a size that this divides
_LIBRARY_MAX_STAGES = 8
_LIBRARY_MAX_SPLIT = 64
# Off its main path the library falls back on kernels of an older design, with fewer tiles.
_OLD_TILES = ((128, 256), (128, 128), (64, 128), (64, 64))
_FALLBACK_TILES = {
    LIBRARY_TF32: _OLD_TILES,
    LIBRARY_GROUPED: ((128, 256), (64, 128), (16, 128)),
    LIBRARY_FP32: (*_OLD_TILES, (32, 64), (32, 32)),
    LIBRARY_UNALIGNED: (*_OLD_TILES, (32, 64), (32, 32)),
}
Tiles = tuple[tuple[int, ...], ...]
_ZERO, _ONE = np.zeros((1, 1)), np.ones((1, 1))


class Candidates(NamedTuple):
    """One row a case, and one column a kernel."""

    tiling: Tiling[Array]
    grid: Grid[Array]


def rate_of(hw: Hardware, case: MatmulCase) -> Peak:
    """The unit that multiplies."""
    return (triton_peak if case.implementation.tile else matrix_peak)(hw, case.problem.dtype)


def library_tiles(hw: Hardware, family: Family) -> Tiles:
    return _FALLBACK_TILES.get(family, hw.library_tiles)


@cache
def _both_ways(tiles: Tiles) -> Array:
    return np.array(sorted({side for a, b in tiles for side in ((a, b), (b, a))}), float).T


def _library_tilings(hw: Hardware, p: Products, sides: Tiles) -> Tiling[Array]:
    """Every tile: whole, with k in thirds, and split to fill the chip."""
    bm, bn = _both_ways(sides)[:, None, :]
    tiles = p.batch * np.ceil(p.m / bm) * np.ceil(p.n / bn)
    filling = np.clip(np.floor(hw.cores / tiles), 2, _LIBRARY_MAX_SPLIT)
    split = np.hstack([np.ones_like(filling), np.full_like(filling, 3), filling])
    bm, bn, tiles = (np.tile(each, 3) for each in (bm, bn, tiles))
    square_waves = np.sqrt(np.minimum(tiles * split, hw.cores) * bn / bm)
    group_m = square_waves if hw.library_group is None else _ONE * hw.library_group
    return p.tiling(bm, bn, LINE_BYTES / p.in_bytes, split=split, group_m=group_m)


def library_kernels(hw: Hardware, cases: Sequence[MatmulCase], tiles: Tiles) -> Candidates:
    p = Products(cases, [rate_of(hw, case) for case in cases])
    t = _library_tilings(hw, p, tiles)
    # Loads stop at the matrix's edge, so the mean block loads less than a whole tile.
    rows_a, rows_b = p.m / t.tiles_m, p.n / t.tiles_n
    stage_bytes, narrow_loads = (t.bm + t.bn) * LINE_BYTES, _ZERO
    if (unaligned := column(loads_narrowly(hw, case.problem) for case in cases)).any():
        widest = np.minimum(p.alignment(p.n), np.minimum(*map(p.alignment, (p.along_a, p.along_b))))
        narrow_loads = unaligned * stage_bytes / widest / 32
    grid = Grid(
        **p.grid_terms(t),
        resident=_ONE,
        steps=np.ceil(np.ceil(2 * p.k / t.bk) / t.split) / 2,  # k is padded to half steps
        stages=np.clip(hw.shared.per_block // stage_bytes, 2, _LIBRARY_MAX_STAGES),
        store_bytes=rows_a * rows_b * p.stored_element_bytes(t),
        fill_bytes=_ZERO,
        persistent=_ONE,
        load_bytes=p.load_bytes(rows_a, rows_b, t.bk),
        straddled_bytes=p.straddled_bytes(rows_a, rows_b),
        converting=p.converting_cycles(hw, t),
        narrow_loads=narrow_loads,
        shared_bytes=stage_bytes,
        shared_traffic_bytes=stage_bytes + (t.bm + t.bm / 64 * t.bn) * LINE_BYTES,  # as wgmma reads
        spills=_ZERO,
        warp_mma=_ZERO,
        serial=_ZERO,
        pieces_after=_ONE,
        piece_load_share=_ONE,
        pieces_beside=_ONE,
    )
    return Candidates(t, grid)


def _shared_rows(hw: Hardware, tile: TileConfig, used: Resources) -> float:
    """Rows of BK elements that one step reads from shared memory."""
    if used.instruction.reads_shared_memory:
        # Each 64 rows read all of B; warpgroups side by side read A again.
        return tile.bm * max(1, 16 * tile.warps / tile.bm) + tile.bm / 64 * tile.bn
    # Each warp reads the two sides of its own patch.
    return 2 * math.sqrt(tile.bm * tile.bn * (tile.warps if hw.has_warps else 1))


def _misses_fastest_instruction(hw: Hardware, used: Resources, dtype: str) -> bool:
    has_faster = hw.outgrows_warp_mma and dtype != "fp64"
    return has_faster and used.instruction is Instruction.MMA


def _piece_load_share(tile: TileConfig) -> float:
    return sum(tile.piece) / (tile.bm + tile.bn) if tile.persistent else 1


def _pieces_after(tile: TileConfig) -> float:
    return tile.bm * tile.bn // math.prod(tile.piece) if tile.persistent else 1


def given_kernels(hw: Hardware, cases: Sequence[MatmulCase]) -> Candidates:
    """Each case's own tile, in the plain Triton kernel or a tuned one."""
    problems = [case.problem for case in cases]
    tiles = [case.implementation.tile for case in cases if case.implementation.tile]
    used = [resources(hw, tile, x.dtype, x.layout) for tile, x in zip(tiles, problems, strict=True)]
    kernels = list(zip(tiles, used, strict=True))
    p = Products(cases, [rate_of(hw, case) for case in cases])
    t = p.tiling(
        column(tile.bm for tile in tiles),
        column(tile.bn for tile in tiles),
        column(tile.bk for tile in tiles),
        split=column(tile.split_k for tile in tiles),
        group_m=column(tile.group_m for tile in tiles),
    )
    # A copy engine clips its loads at the edge, and needs no thread to issue them.
    engine = column(hw.has_copy_engine or tile.tuned for tile in tiles)
    rows_a = np.where(engine, p.m / t.tiles_m, t.bm)
    rows_b = np.where(engine, p.n / t.tiles_n, t.bn)
    load_bytes = p.load_bytes(rows_a, rows_b, t.bk)
    # Triton loads element by element where rows are ragged, and to transpose. It then cannot
    # pipeline elements of under 4 bytes.
    scalar_a = np.where(p.along_a % TRITON_MULTIPLE, t.bm, 0)
    scalar_b = np.where(p.along_b % TRITON_MULTIPLE, t.bn, 0)
    scalar_rows = np.where(engine, 0, np.maximum(scalar_a + scalar_b, p.rows_to_turn(hw, t)))
    stalls = (scalar_rows > 0) & (p.in_bytes < 4)
    stages = np.where(stalls, 1, column(hw.fixed_stages or tile.stages for tile in tiles))
    shared_bytes = column(_shared_rows(hw, tile, u) for tile, u in kernels) * t.bk * p.in_bytes
    grid = Grid(
        **p.grid_terms(t),
        resident=column(1 if tile.persistent else max(1, u.resident_blocks) for tile, u in kernels),
        steps=np.ceil(np.ceil(p.k / t.bk) / t.split),
        stages=stages,
        store_bytes=t.bm * t.bn * p.stored_element_bytes(t),
        fill_bytes=np.where(engine, 0, (stages - 1) * load_bytes),
        persistent=column(tile.persistent or hw.loops_over_blocks for tile in tiles),
        load_bytes=load_bytes,
        straddled_bytes=p.straddled_bytes(rows_a, rows_b, t.bk),
        converting=p.converting_cycles(hw, t),
        narrow_loads=scalar_rows * t.bk / 32,
        shared_bytes=shared_bytes,
        shared_traffic_bytes=shared_bytes + load_bytes,
        spills=column(u.spilled_registers * tile.warps for tile, u in kernels),
        warp_mma=column(
            _misses_fastest_instruction(hw, u, x.dtype) for u, x in zip(used, problems, strict=True)
        ),
        serial=_ZERO if hw.has_copy_engine else stages <= 2,
        pieces_after=column(map(_pieces_after, tiles)),
        piece_load_share=column(map(_piece_load_share, tiles)),
        pieces_beside=column(1 if tile.persistent else tile.tail_cut for tile in tiles),
    )
    return Candidates(t, grid)
