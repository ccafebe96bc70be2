"""From a call to the product that it computes, where the kernel names its sizes."""

from dataclasses import dataclass, field, replace

import numpy as np

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.calculators.tile.config import Layout, TileConfig
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import vector
from hwperf.model.timer import Timer
from hwperf.ops.matmul.problem import Matmul
from hwperf.tuning.call import USUAL_OPTIONS, Call, Settings, option_of
from hwperf.tuning.names import Names, size_for
from hwperf.tuning.operands import Operands, find_operands, is_packed, lies_along_k, multiplied_in
from hwperf.tuning.readings.matmul import Product

_CLUSTER_ROWS, _CLUSTER_COLUMNS = 128, 64  # the least that Triton gives one block of a cluster
_SCALED_STRETCHES = (16, 32, 64, 128, 256, 512)  # elements along k that may share a scale


@dataclass(frozen=True)
class Hints:
    """What the user says of the kernel."""

    names: Names = field(default_factory=dict)
    dtype: object = None
    layout: Layout | None = None
    timer: Timer = Timer.COLD


def _in_a_cluster(tile: TileConfig, ctas: int) -> TileConfig:
    """Its blocks share the tile out, by rows while those last."""
    down = min(ctas, max(1, tile.bm // _CLUSTER_ROWS))
    if tile.bn * down < _CLUSTER_COLUMNS * ctas:
        down = min(ctas, max(1, 2 * tile.bm // _CLUSTER_ROWS))
    return replace(tile, bm=tile.bm // down, bn=max(1, tile.bn * down // ctas))


def _tile(call: Call, settings: Settings, names: Names, weights: int) -> TileConfig:
    values = {**settings, **call.arguments, **settings}  # the config's own names come first
    bm, bn, bk, group_m, split_k = (
        size_for(role, values, names) for role in ("bm", "bn", "bk", "group_m", "split_k")
    )
    warps, stages, ctas = (option_of(settings, name) for name in USUAL_OPTIONS)
    tile = TileConfig(bm, bn * weights, bk, warps, stages, group_m, split_k=split_k)
    return _in_a_cluster(tile, ctas)


def _layout(found: Operands, m: int, n: int, k: int, dtype: str) -> Layout:
    a_along_k = lies_along_k(found.a, k, m) is not False
    b_along_k = lies_along_k(next(iter(found.weights), None), k, n)
    if b_along_k is None:
        b_along_k = DTYPE_BYTES[dtype] != 2  # the fast way, wherever it matters
    return Layout(("n" if a_along_k else "t") + ("t" if b_along_k else "n"))


def _has_scales(call: Call, found: Operands, k: int) -> bool:
    """Whether some other tensor has a value for each row, or block of columns, and stretch of k."""
    stretches = {ceil_div(k, length) for length in _SCALED_STRETCHES} - {1}
    others = [t for t in call.tensors if t not in (found.a, found.result, *found.weights)]
    return any(len(t.shape) > 1 and stretches.intersection(t.shape[-2:]) for t in others)


def named_product(hw: Hardware, call: Call, hints: Hints) -> Product:
    """It raises InputError where a size is missing, or the chip lacks the dtype."""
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

    # The grid tells of a batch where it has more blocks than tiles, and of persistence if fewer.
    needed = vector(ceil_div(m, t.bm) * ceil_div(n * weights, t.bn) * t.split_k for t in tiles)
    launched = needed if call.blocks is None else call.blocks * call.option("num_ctas")
    batch = max(1, round(float(np.min(launched / needed))))
    layout = hints.layout or _layout(found, m, n, k, dtype)
    return Product(
        problem=Matmul.of(
            "matmul", (m, n * weights, k), dtype, layout=layout, batch=batch, **stored
        ),
        tiles=tiles,
        timer=hints.timer,
        has_three_tensors=len(call.tensors) <= 3,
        has_scales=_has_scales(call, found, k),
        programs=launched if np.any(launched < needed) else None,
    )
