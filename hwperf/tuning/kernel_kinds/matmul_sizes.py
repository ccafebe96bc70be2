"""Works out which matmul a call computes, from its arguments' names or from its tensors' shapes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from hwperf.basics.arithmetic import ceil_div, round_up
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.calculators.tile.config import Layout, TileConfig
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, vector
from hwperf.model.timer import Timer
from hwperf.ops.matmul.problem import Matmul
from hwperf.tuning.call import DEFAULT_OPTIONS, KernelCall, Settings, is_order, option_of
from hwperf.tuning.kernel_kinds.matmul import KnownMatmul
from hwperf.tuning.kernel_kinds.matmul_names import Names, name_for, size_for
from hwperf.tuning.kernel_kinds.matmul_operands import (
    MatmulOperands,
    find_operands,
    is_matrix,
    is_packed,
    lies_along_k,
    multiplied_in,
)

_CLUSTER_ROWS, _CLUSTER_COLUMNS = 128, 64  # the smallest tile that Triton gives a cluster's block
_SCALED_STRETCHES = (16, 32, 64, 128, 256, 512)  # how many elements along k may share a scale
Shape = tuple[int, int, int]


@dataclass(frozen=True)
class Hints:
    """What the user has said about the kernel, which overrides what is inferred."""

    names: Names = field(default_factory=dict)
    dtype: object = None
    layout: Layout | None = None
    timer: Timer = Timer.COLD


def _in_a_cluster(tile: TileConfig, ctas: int) -> TileConfig:
    """Returns one block's part of a cluster's tile, which is cut by rows while enough remain."""
    down = min(ctas, max(1, tile.bm // _CLUSTER_ROWS))
    if tile.bn * down < _CLUSTER_COLUMNS * ctas:
        down = min(ctas, max(1, 2 * tile.bm // _CLUSTER_ROWS))
    return replace(tile, bm=tile.bm // down, bn=max(1, tile.bn * down // ctas))


def _tile(call: KernelCall, settings: Settings, names: Names, weights: int) -> TileConfig:
    values = {**settings, **call.arguments, **settings}  # the config's own names come first
    bm, bn, bk, group_m, split_k = (
        size_for(role, values, names) for role in ("bm", "bn", "bk", "group_m", "split_k")
    )
    warps, stages, ctas = (option_of(settings, name) for name in DEFAULT_OPTIONS)
    tile = TileConfig(bm, bn * weights, bk, warps, stages, group_m, split_k=split_k)
    return _in_a_cluster(tile, ctas)


def _layout(found: MatmulOperands, m: int, n: int, k: int, dtype: str) -> Layout:
    a_along_k = lies_along_k(found.a, k, m) is not False
    b_along_k = lies_along_k(next(iter(found.weights), None), k, n)
    if b_along_k is None:
        b_along_k = DTYPE_BYTES[dtype] != 2  # assume the fast layout for dtypes where it matters
    return Layout(("n" if a_along_k else "t") + ("t" if b_along_k else "n"))


def _has_scales(call: KernelCall, found: MatmulOperands, k: int) -> bool:
    """Tells whether another tensor has a dimension that suits one scale for each stretch of k."""
    stretches = {ceil_div(k, length) for length in _SCALED_STRETCHES} - {1}
    others = [t for t in call.tensors if t not in (found.a, found.result, *found.weights)]
    return any(len(t.shape) > 1 and stretches.intersection(t.shape[-2:]) for t in others)


def matmul_from_names(hw: Hardware, call: KernelCall, hints: Hints) -> KnownMatmul:
    """Reads the matmul from named sizes. Raises InputError for a missing size or a bad dtype."""
    m, n, k = (size_for(side, call.arguments, hints.names) for side in "mnk")
    found = find_operands(call, m, n, k)
    b, weights = next(iter(found.weights), None), max(1, len(found.weights))
    tiles = [_tile(call, settings, hints.names, weights) for settings in call.configs]
    stored: dict[str, object] = {"out_dtype": found.result and found.result.dtype}
    if hints.dtype is not None:
        dtype = hw.supported(hints.dtype)
    elif b and is_packed(b, k, n):
        dtype, stored["b_dtype"] = multiplied_in(hw, found.a), "int4"
    else:
        dtype = multiplied_in(hw, found.a, b)
        stored |= {"a_dtype": found.a and found.a.dtype, "b_dtype": b and b.dtype}

    # A grid with more blocks than tiles means a batch, and one with fewer a persistent kernel.
    needed = vector(ceil_div(m, t.bm) * ceil_div(n * weights, t.bn) * t.split_k for t in tiles)
    launched = needed if call.blocks is None else call.blocks * call.option("num_ctas")
    batch = max(1, round(float(np.min(launched / needed))))
    layout = hints.layout or _layout(found, m, n, k, dtype)
    return KnownMatmul(
        problem=Matmul.of(
            "matmul", (m, n * weights, k), dtype, layout=layout, batch=batch, **stored
        ),
        tiles=tiles,
        timer=hints.timer,
        has_three_tensors=len(call.tensors) <= 3,
        has_scales=_has_scales(call, found, k),
        programs=launched if np.any(launched < needed) else None,
    )


def _tile_names(call: KernelCall, given: Names) -> Names | None:
    """Finds the settings for BM, BN and BK: by name, or else as two sides and a depth."""
    conventional = {role: name_for(role, call.sizes, given) for role in ("bm", "bn", "bk")}
    names = {role: name for role, name in conventional.items() if name in call.sizes}
    if len(names) < len(conventional):
        if len(call.sides) != 2 or not call.depths:
            return None
        names = dict(zip(conventional, (*call.sides, call.depths[0]), strict=True))
    if orders := [name for name in call.sizes if is_order(name)]:
        names["group_m"] = orders[0]
    if call.splits:
        names["split_k"] = call.splits[0]
    return names


def _candidate_shapes(call: KernelCall) -> Iterator[tuple[Shape, int]]:
    """Yields each (m, n, k) that the tensors allow, scored 2 if a B fits plus 1 if an A does."""
    matrices = [t for t in call.tensors if len(t.shape) > 1 and t.elements]
    for result in reversed(matrices):
        others, n = [t for t in matrices if t is not result], result.shape[-1]
        depths = [k for t in others for k in (*t.shape[-2:], t.elements // n) if k]
        for m in (result.shape[-2], result.elements // n):
            for k in depths:
                lefts = [t for t in others if is_matrix(t, m, k)]
                rights = [t for t in others if t not in lefts[:1]]
                has_b = any(is_matrix(t, k, n) or is_packed(t, k, n) for t in rights)
                # A convolution's filters count as B, although its image does not count as A.
                has_b |= any(t.elements == k * n and n in t.shape for t in rights)
                yield (m, n, k), 2 * has_b + bool(lefts)


def _square_shape(call: KernelCall, outputs: Array) -> Shape:
    """Invents a square matmul with the grid's outputs and the first two tensors' inputs."""
    side = round_up(max(1, int(np.sqrt(np.min(outputs)))), 16)
    inputs = sum(tensor.elements for tensor in call.tensors[:2])
    return side, side, round_up(max(1, inputs // (2 * side)), 16)


def matmul_from_shapes(hw: Hardware, call: KernelCall, hints: Hints) -> KnownMatmul | None:
    """Infers the likeliest matmul from the tensors and the grid, or returns None if none fits."""
    names = _tile_names(call, hints.names)
    if names is None or len(call.tensors) < 3:
        return None
    bm, bn = call.sizes[names["bm"]], call.sizes[names["bn"]]
    tiles = None if call.blocks is None else call.blocks / call.product(call.splits)

    def likelihood(candidate: tuple[Shape, int]) -> tuple[int, bool, bool]:
        (m, n, _k), score = candidate
        batch = np.ones(1) if tiles is None else tiles / (np.ceil(m / bm) * np.ceil(n / bn))
        return score, bool(np.all(batch == 1)), bool(np.all(batch == max(1, round(batch[0]))))

    shape, score = max(_candidate_shapes(call), key=likelihood, default=((1, 1, 1), 0))
    if not score:
        if tiles is None:
            return None
        shape = _square_shape(call, tiles * bm * bn)
    sizes = {f"<{side}>": size for side, size in zip("mnk", shape, strict=True)}
    named = replace(call, arguments={**call.arguments, **sizes})
    names = {**names, **{side: f"<{side}>" for side in "mnk"}}
    return matmul_from_names(hw, named, replace(hints, names=names))
