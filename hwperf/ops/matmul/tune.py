"""Ranks the configurations of our Triton matmuls by their estimates, without running any."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.calculators.tile.config import Layout, TileConfig, tile_config
from hwperf.calculators.tile.resources import resources
from hwperf.hardware.parts import Pipeline
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Lookup
from hwperf.model.timer import Timer
from hwperf.ops.common.predictor import estimate_cases
from hwperf.ops.common.problem import Case
from hwperf.ops.matmul.model import MatmulEstimate
from hwperf.ops.matmul.problem import Matmul, kernel_with
from hwperf.ops.matmul.tiling import has_aligned_rows

# The model was validated on these tiles (BM, BN), each at these depths (BK, stages).
_TILES = (
    (16, 64), (16, 128), (32, 32), (32, 64), (32, 128), (64, 32), (64, 64), (64, 128), (64, 256),
    (128, 32), (128, 64), (128, 128), (128, 256), (256, 64), (256, 128),
)  # fmt: skip
_DEPTHS = ((32, 4), (64, 3), (64, 4), (64, 6), (128, 3), (128, 4))
_SHALLOW_DEPTHS = ((32, 3), (32, 2), (16, 3))  # used if a tile fits at none of the above
_SHALLOWEST_BK = 16
# These are the sizes that are tried on an Ascend's cube unit.
_CUBE_SIDES = (16, 32, 64, 128, 256)
_CUBE_DEPTHS = (64, 128, 256, 512)
# The tuned kernels try these values of (BM, BN, BK, warps, stages), by the kind of launch.
_PERSISTENT = ((128, 256, 64, 8, 4), (128, 128, 64, 4, 6), (64, 256, 64, 4, 5))
_ONE_WAVE = (
    (128, 256, 64, 8, 4), (128, 128, 64, 4, 7), (128, 128, 64, 4, 3), (128, 64, 64, 4, 8),
    (64, 128, 64, 4, 8), (64, 128, 128, 4, 4), (64, 128, 64, 4, 4), (64, 64, 128, 4, 6),
    (64, 32, 128, 4, 8),
)  # fmt: skip
_SKINNY = ((16, 32, 256, 4, 6), (16, 64, 256, 4, 4), (16, 64, 128, 4, 7), (16, 128, 64, 4, 4))
_SIDE_BY_SIDE = (128, 128, 32, 4, 6)  # two of these blocks fit on one SM
_SMALLEST_PIECE = 64 * 64


def _fitting(
    hw: Hardware, tiles: Iterable[TileConfig], dtype: str, layout: Layout
) -> list[TileConfig]:
    return [tile for tile in tiles if resources(hw, tile, dtype, layout).fits]


def _vector_unit_space(hw: Hardware, dtype: str, layout: Layout) -> list[TileConfig]:
    """Lists shallow tiles for the vector unit. Larger ones spill, and take a minute to compile."""
    tiles = (
        tile_config(bm, bn, _SHALLOWEST_BK, warps=4 if bm * bn <= 64 * 64 else 8, stages=2)
        for bm, bn in _TILES
    )
    fitting = _fitting(hw, tiles, dtype, layout)
    return [tile for tile in fitting if not resources(hw, tile, dtype, layout).spilled_registers]


@cache
def plain_space(hw: Hardware, dtype: str, layout: Layout) -> tuple[TileConfig, ...]:
    """Lists the configurations of the plain kernel that fit this chip."""
    if not hw.has_warps:
        sides = product(_CUBE_SIDES, _CUBE_SIDES, _CUBE_DEPTHS)
        return tuple(_fitting(hw, (tile_config(*side) for side in sides), dtype, layout))
    if not hw.triton_uses_matrix_unit and DTYPE_BYTES[dtype] >= 2:
        return tuple(_vector_unit_space(hw, dtype, layout))
    space = []
    for bm, bn in _TILES:
        warps = (4, 8) if bm * bn == 128 * 128 else (None,)
        for depths in (_DEPTHS, _SHALLOW_DEPTHS):
            tiles = (
                tile_config(bm, bn, bk, warps=w, stages=s) for (bk, s), w in product(depths, warps)
            )
            if fitting := _fitting(hw, tiles, dtype, layout):
                space += fitting
                break
    return tuple(space)


def has_tuned_path(hw: Hardware, problem: Matmul) -> bool:
    """Tells whether the tuned kernels apply: Hopper, 16 bits, aligned rows and a row-major A."""
    suits = problem.element_bytes == 2 and has_aligned_rows(problem) and max(problem.sizes) < 2**31
    return hw.pipeline is Pipeline.WARPGROUP and suits and not problem.layout.transposes_a


def _tuned_configs(hw: Hardware, problem: Matmul) -> Iterator[TileConfig]:
    def tiles(sides: tuple[int, ...]) -> int:
        return ceil_div(problem.m, sides[0]) * ceil_div(problem.n, sides[1])

    for sides in _PERSISTENT:
        waves, left = divmod(tiles(sides), hw.cores)
        tile = TileConfig(*sides, tuned=True, persistent=True)
        yield tile
        for cut in (2, 4, 8):
            if waves and 0 < left * cut <= hw.cores and tile.bm * tile.bn >= cut * _SMALLEST_PIECE:
                yield replace(tile, tail_cut=cut)
    for cut in (2, 4):
        if 0 < (tiles(_SIDE_BY_SIDE) - hw.cores) * cut <= hw.cores:
            yield TileConfig(*_SIDE_BY_SIDE, tuned=True, tail_cut=cut)
    for sides in _ONE_WAVE + (_SKINNY if problem.m <= 32 else ()):
        for split in (1, 2, 4):
            idle_cores = tiles(sides) * split <= 2 * hw.cores
            if split == 1 or (idle_cores and problem.k >= 4 * split * sides[2]):
                yield TileConfig(*sides, tuned=True, split_k=split)


def tuned_space(hw: Hardware, problem: Matmul) -> list[TileConfig]:
    """Lists the configurations of the tuned kernels that suit this problem and fit the chip."""
    return _fitting(hw, _tuned_configs(hw, problem), problem.dtype, problem.layout)


def rank(
    hw: Hardware, problem: Matmul, tiles: Iterable[TileConfig], timer: Timer, lookup: Lookup
) -> list[MatmulEstimate]:
    """Estimates each tile, and returns the estimates of the tiles that fit, fastest first."""
    cases = [Case(problem, kernel_with(tile), timer) for tile in tiles]
    estimates = estimate_cases(hw, cases, lookup)
    return sorted((e for e in estimates if e.fits), key=lambda e: e.time_s or 0)


def rank_or_refuse(
    hw: Hardware, problem: Matmul, tiles: Iterable[TileConfig], timer: Timer, lookup: Lookup
) -> list[MatmulEstimate]:
    if ranked := rank(hw, problem, tiles, timer, lookup):
        return ranked
    raise InputError(_("No tile fits the {memory} of {chip}", memory=hw.shared.label, chip=hw.name))
