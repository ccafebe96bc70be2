"""The kernels that might run a matmul: the vendor library's family of tiles, or a given tile."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from hwperf.basics.dtypes import DTYPE_BYTES, output_bytes
from hwperf.calculators.tile.config import Layout, TileConfig
from hwperf.calculators.tile.resources import resources
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array, vector
from hwperf.model.config import Matmul
from hwperf.model.rates import matrix_rate
from hwperf.model.waves import LINE_BYTES, Kernels

VECTOR_BYTES = 16
_VECTOR_FLOP_WEIGHT = 4  # a vector FLOP's energy over a matrix FLOP's, at the same width
_LIBRARY_MAX_STAGES = 8
_LIBRARY_MAX_SPLIT = 64
# Off its main path the library falls back on kernels of an older design, with fewer tiles.
_OLD_TILES = ((128, 256), (128, 128), (64, 128), (64, 64))
_FALLBACK_TILES = {
    "library_tf32": _OLD_TILES,
    "library_fp32": (*_OLD_TILES, (32, 64), (32, 32)),
    "library_unaligned": (*_OLD_TILES, (32, 64), (32, 32)),
}


def family_of(hw: Hardware, problem: Matmul) -> str:
    """The family whose constants price this problem."""
    if problem.tile:
        return "tuned" if problem.tile.tuned else "triton"
    size = DTYPE_BYTES[problem.dtype]
    if hw.is_npu:
        return "library"
    if problem.dtype not in hw.matrix.fma_per_clock:
        return "library_fp32"
    if size <= 2 and (problem.k * size % VECTOR_BYTES or problem.n * size % VECTOR_BYTES):
        return "library_unaligned"
    return "library" if size == 2 else "library_fp8" if size < 2 else "library_tf32"


@cache
def _dtype_terms(hw: Hardware, dtype: str) -> tuple[float, ...]:
    peak, size = matrix_rate(hw, dtype), DTYPE_BYTES[dtype]
    weight = size / 2 * (_VECTOR_FLOP_WEIGHT if peak.unit == "vector" else 1)
    return size, output_bytes(dtype), peak.flops_per_core_clock, weight


def _columns(rows: Sequence[Sequence[float]]) -> list[Array]:
    return list(np.array(rows, float).T[:, :, None])


def _problem_terms(hw: Hardware, problems: Sequence[Matmul]) -> tuple[dict[str, Array], Array]:
    """The fields of Kernels that no tile changes, and whether each problem is `nt`."""
    names = "m n k graph in_bytes out_bytes flops_per_cycle flop_weight".split()  # noqa: SIM905
    nt, *columns = _columns(
        [
            (p.layout == "nt", p.m, p.n, p.k, p.timer == "graph", *_dtype_terms(hw, p.dtype))
            for p in problems
        ]
    )
    return dict(zip(names, columns, strict=True)), nt


def _alignment(row_bytes: Array) -> Array:
    aligned: Array = np.gcd(np.ceil(row_bytes).astype(np.int64), LINE_BYTES)
    return aligned


def _straddled(p: dict[str, Array], nt: Array, rows_a: Array, rows_b: Array, runs: Array) -> Array:
    """Bytes of the cache lines that a step touches but does not use.

    `runs` counts the contiguous pieces in which a row-major B is fetched.
    """
    waste_k, waste_n = (LINE_BYTES - _alignment(p[side] * p["in_bytes"]) for side in "kn")
    straddled: Array = rows_a * waste_k + np.where(nt, rows_b * waste_k, runs * waste_n)
    return straddled


@cache
def _library_tiles(hw: Hardware, family: str) -> Array:
    tiles = _FALLBACK_TILES.get(family, hw.library_tiles)
    return np.array(sorted({side for a, b in tiles for side in ((a, b), (b, a))}), float).T


def library_kernels(hw: Hardware, problems: Sequence[Matmul], family: str) -> Kernels:
    """Every tile of the family: whole, with k in thirds, and split to fill the chip."""
    p, nt = _problem_terms(hw, problems)
    bm, bn = _library_tiles(hw, family)[:, None, :]
    tiles = np.ceil(p["m"] / bm) * np.ceil(p["n"] / bn)
    filling = np.clip(np.floor(hw.cores / tiles), 2, _LIBRARY_MAX_SPLIT)
    split = np.hstack([np.ones_like(filling), np.full_like(filling, 3), filling])
    bm, bn, bk = np.tile(bm, 3), np.tile(bn, 3), LINE_BYTES / p["in_bytes"]
    # Loads stop at the matrix's edge, so the mean block loads less than a whole tile.
    rows_a, rows_b = p["m"] / np.ceil(p["m"] / bm), p["n"] / np.ceil(p["n"] / bn)
    width = np.minimum(*(_alignment(p[side] * p["in_bytes"]) for side in "kn"))
    narrow = (bm + bn) * LINE_BYTES / width / 32 if family == "library_unaligned" else 0
    depth = np.clip(hw.shared.per_block // ((bm + bn) * LINE_BYTES), 2, _LIBRARY_MAX_STAGES)
    square_waves = np.sqrt(np.minimum(np.tile(tiles, 3) * split, hw.cores) * bn / bm)
    zero, one = np.zeros((1, 1)), np.ones((1, 1))
    return Kernels(
        **p, bm=bm, bn=bn, bk=bk, stages=depth, resident=one, split=split,
        steps=np.ceil(np.ceil(2 * p["k"] / bk) / split) / 2,  # k is padded to half steps
        group_m=square_waves if hw.library_group is None else one * hw.library_group,
        load_bytes=(rows_a + rows_b) * LINE_BYTES,
        straddled_bytes=_straddled(p, nt, rows_a, rows_b, rows_b),  # in boxes one line wide
        narrow_loads=zero + narrow,
        shared_bytes=(bm + bn) * LINE_BYTES,
        store_bytes=rows_a * rows_b * np.where(split > 1, 4, p["out_bytes"]),
        fill_bytes=zero, spills=zero, warp_mma=zero, serial=zero, persistent=one,
        cut_m=one, cut_n=one, grain=one,
    )  # fmt: skip


def _tile_terms(hw: Hardware, tile: TileConfig, dtype: str, layout: Layout) -> dict[str, float]:
    used = resources(hw, tile, dtype, layout)
    if used.instruction in ("wgmma", "tcgen05"):
        # Each 64 rows read all of B; warpgroups side by side read A again.
        reads = tile.bm * max(1, 16 * tile.warps / tile.bm) + tile.bm / 64 * tile.bn
    else:  # each warp reads the two sides of its own patch
        reads = 2 * math.sqrt(tile.bm * tile.bn * (1 if hw.is_npu else tile.warps))
    faster = hw.pipeline in ("warpgroup", "tensor-memory")
    piece = tile.piece if tile.persistent else (tile.bm, tile.bn)
    stages = 2 if hw.pipeline in ("cube", "synchronous") else tile.stages
    return {
        "bm": tile.bm, "bn": tile.bn, "bk": tile.bk, "split": tile.split_k, "stages": stages,
        "group_m": tile.group_m,
        "resident": 1 if tile.persistent else max(1, used.resident_blocks),
        "shared_bytes": (reads + tile.bm + tile.bn) * tile.bk * DTYPE_BYTES[dtype],
        "spills": used.spilled_registers * tile.warps,
        "warp_mma": faster and used.instruction == "mma" and dtype != "fp64",
        "serial": stages <= 2 and not hw.is_npu,
        "persistent": tile.persistent or hw.is_npu,
        "cut_m": tile.bm // piece[0], "cut_n": tile.bn // piece[1],
        "grain": 1 if tile.persistent else tile.tail_cut,
    }  # fmt: skip


def given_kernels(hw: Hardware, problems: Sequence[Matmul]) -> Kernels:
    """Each problem's own tile, in the plain Triton kernel or the tuned one."""
    p, nt = _problem_terms(hw, problems)
    rows = [_tile_terms(hw, x.tile, x.dtype, x.layout) for x in problems if x.tile]
    t: dict[str, Any] = {name: vector(row[name] for row in rows)[:, None] for name in rows[0]}
    bm, bn, bk, size = t["bm"], t["bn"], t["bk"], p["in_bytes"]
    # A copy engine clips its loads at the edge, and needs no thread to issue them.
    engine = vector(hw.is_npu or x.tile.tuned for x in problems if x.tile)[:, None]
    rows_a = np.where(engine, p["m"] / np.ceil(p["m"] / bm), bm)
    rows_b = np.where(engine, p["n"] / np.ceil(p["n"] / bn), bn)
    # Triton vectorises only along a size that 16 divides; otherwise it loads element by element,
    # and cannot pipeline elements of under 4 bytes.
    scalar = bm * (p["k"] % 16 > 0) + bn * (np.where(nt, p["k"], p["n"]) % 16 > 0)
    scalar = scalar * (1 - engine)
    stalls = (scalar > 0) & (size < 4)
    t |= {"stages": np.where(stalls, 1, t["stages"]), "serial": np.maximum(stalls, t["serial"])}
    load_bytes = (rows_a + rows_b) * bk * size
    return Kernels(
        **p, **t,
        steps=np.ceil(np.ceil(p["k"] / bk) / t["split"]),
        load_bytes=load_bytes,
        straddled_bytes=_straddled(p, nt, rows_a, rows_b, bk),
        narrow_loads=scalar * bk / 32,
        store_bytes=bm * bn * np.where(t["split"] > 1, 4, p["out_bytes"]),
        fill_bytes=(1 - engine) * (t["stages"] - 1) * load_bytes,
    )  # fmt: skip


def kernels_for(hw: Hardware, problems: Sequence[Matmul], family: str) -> Kernels:
    """The candidates for problems of one family."""
    if problems[0].tile:
        return given_kernels(hw, problems)
    return library_kernels(hw, problems, family)
