"""The kernels that might run a matmul: the vendor library's family of tiles, or a given tile."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from hwperf.calculators.peak.model import Peak, matrix_peak, triton_peak
from hwperf.calculators.tile.config import DotInstruction, TileConfig
from hwperf.calculators.tile.resources import ACCUMULATOR_BYTES, Resources, resources
from hwperf.hardware.parts import UnitKind
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, column
from hwperf.model.constants import Family
from hwperf.model.l2_cache import LINE_BYTES
from hwperf.model.power import flop_weight
from hwperf.model.timer import Timer
from hwperf.model.waves import Grid
from hwperf.ops.matmul.families import (
    LIBRARY_FP32,
    LIBRARY_GROUPED,
    LIBRARY_TF32,
    LIBRARY_UNALIGNED,
    loads_narrowly,
)
from hwperf.ops.matmul.problem import MatmulCase
from hwperf.ops.matmul.traffic import Tiling


class MatmulArrays:
    """Each attribute has one row a case. `rates` are those of the units that multiply them."""

    def __init__(self, cases: Sequence[MatmulCase], rates: Sequence[Peak]) -> None:
        problems = [case.problem for case in cases]
        self.batch = column(p.products for p in problems)
        self.m = column(p.rows for p in problems)
        self.n = column(p.n for p in problems)
        self.k = column(p.k for p in problems)
        self.in_bytes = column(p.element_bytes for p in problems)
        self.a_width = column(p.a_element_bytes for p in problems)
        self.b_width = column(p.b_element_bytes for p in problems)
        self.out_bytes = column(p.out_element_bytes for p in problems)
        self.b_bytes = column(p.b_bytes for p in problems)
        self.a_transposed = column(p.layout.transposes_a for p in problems)
        self.b_transposed = column(p.layout.transposes_b for p in problems)
        # The sizes along which each operand lies in memory.
        self.along_a = np.where(self.a_transposed, np.ceil(self.m), self.k)
        self.along_b = np.where(self.b_transposed, self.k, self.n)
        self.back_to_back = column(case.timer.back_to_back for case in cases)
        self.sustained = column(case.timer is Timer.SUSTAINED for case in cases)
        self.flops_per_cycle = column(rate.flops_per_top_cycle for rate in rates)
        self.flop_weight = column(flop_weight(rate.unit, rate.dtype) for rate in rates)
        self.on_matrix_unit = column(rate.unit is UnitKind.MATRIX for rate in rates)

    def tiling(
        self, bm: Array, bn: Array, bk: Array, *, split: Array, group_m: Array
    ) -> Tiling[Array]:
        return Tiling(
            bm=bm,
            bn=bn,
            bk=bk,
            split=split,
            group_m=group_m,
            batch=self.batch,
            tiles_m=np.ceil(self.m / bm),
            tiles_n=np.ceil(self.n / bn),
            a_bytes=self.m * self.k * self.a_width,
            b_bytes=self.b_bytes,
            c_bytes=self.m * self.n * self.out_bytes,
        )

    def grid_terms(self, t: Tiling[Array]) -> dict[str, Array]:
        """The fields of a Grid that follow from the tiling alone, whatever kernel runs it."""
        partial_sums = t.split * self.batch * self.m * self.n * ACCUMULATOR_BYTES
        weighted_flops = 2 * self.batch * self.m * self.n * self.k * self.flop_weight
        # A's rows are wanted by every tile beside this one, and B's columns by every one below.
        rows_a, rows_b = self.m / t.tiles_m, self.n / t.tiles_n
        common_rows = rows_a * (t.tiles_n > 1) + rows_b * (t.tiles_m > 1)
        return {
            "blocks": self.batch * t.tiles_m * t.tiles_n * t.split,
            "back_to_back": self.back_to_back,
            "flops_per_cycle": self.flops_per_cycle,
            "sustained": self.sustained,
            "matrix_flops": weighted_flops * self.on_matrix_unit,
            "vector_flops": weighted_flops * (1 - self.on_matrix_unit),
            "common_share": common_rows / (rows_a + rows_b),
            "partial_sum_bytes": np.where(t.split > 1, partial_sums, 0),
            "step_flops": 2 * t.bm * t.bn * t.bk,
        }

    def stored_element_bytes(self, t: Tiling[Array]) -> Array:
        return np.where(t.split > 1, ACCUMULATOR_BYTES, self.out_bytes)

    def alignment(self, side: Array) -> Array:
        """The bytes, up to a cache line, that every row of this length starts at a multiple of."""
        aligned: Array = np.gcd(np.ceil(side * self.in_bytes).astype(np.int64), LINE_BYTES)
        return aligned

    def load_bytes(self, rows_a: Array, rows_b: Array, bk: Array) -> Array:
        loaded: Array = (rows_a * self.a_width + rows_b * self.b_width) * bk
        return loaded

    def straddled_bytes(self, rows_a: Array, rows_b: Array, runs: Array | None = None) -> Array:
        """Bytes of the cache lines that a step touches but does not use.

        An operand that does not lie along k comes in `runs` pieces, or else in boxes a line wide.
        """
        runs_a = rows_a if runs is None else np.where(self.a_transposed, runs, rows_a)
        runs_b = rows_b if runs is None else np.where(self.b_transposed, rows_b, runs)
        waste_a, waste_b = (LINE_BYTES - self.alignment(s) for s in (self.along_a, self.along_b))
        straddled: Array = runs_a * waste_a + runs_b * waste_b
        return straddled

    def rows_to_turn(self, hw: Hardware, t: Tiling[Array]) -> Array:
        """Of a step's operands, where the matrix unit takes narrow ones only along k."""
        must_turn = (self.in_bytes < 2) * self.on_matrix_unit * (not hw.transposes_narrow_operands)
        rows: Array = must_turn * (t.bm * self.a_transposed + t.bn * (1 - self.b_transposed))
        return rows

    def converting_cycles(self, hw: Hardware, t: Tiling[Array]) -> Array:
        """A lane converts an element a clock. To turn, one leaves shared memory and returns."""
        converted = t.bm * (self.a_width != self.in_bytes) + t.bn * (self.b_width != self.in_bytes)
        turning = 2 * self.rows_to_turn(hw, t) * self.in_bytes / hw.shared.bytes_per_clock
        cycles: Array = (converted / hw.lanes + turning) * t.bk
        return cycles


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


def _library_tilings(hw: Hardware, p: MatmulArrays, sides: Tiles) -> Tiling[Array]:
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
    p = MatmulArrays(cases, [rate_of(hw, case) for case in cases])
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
    return has_faster and used.instruction is DotInstruction.MMA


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
    p = MatmulArrays(cases, [rate_of(hw, case) for case in cases])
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
