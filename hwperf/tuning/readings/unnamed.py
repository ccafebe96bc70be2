"""A product whose sizes go by other names, as found from its tensors' shapes and its grid."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hwperf.basics.arithmetic import round_up
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array
from hwperf.tuning.call import Call, is_order
from hwperf.tuning.names import Names, name_for
from hwperf.tuning.operands import is_matrix, is_packed
from hwperf.tuning.readings.matmul import Product
from hwperf.tuning.readings.products import Hints, named_product

Shape = tuple[int, int, int]


def _tile_names(call: Call, given: Names) -> Names | None:
    """Two sides and a depth make a tile, whatever they are called."""
    usual = {role: name_for(role, call.sizes, given) for role in ("bm", "bn", "bk")}
    names = {role: name for role, name in usual.items() if name in call.sizes}
    if len(names) < len(usual):
        if len(call.sides) != 2 or not call.depths:
            return None
        names = dict(zip(usual, (*call.sides, call.depths[0]), strict=True))
    if orders := [name for name in call.sizes if is_order(name)]:
        names["group_m"] = orders[0]
    if call.splits:
        names["split_k"] = call.splits[0]
    return names


def _shapes(call: Call) -> Iterator[tuple[Shape, int]]:
    """With each tensor as the result: the shapes that might do, with 2 if a B suits and 1 an A."""
    matrices = [t for t in call.tensors if len(t.shape) > 1 and t.elements]
    for result in reversed(matrices):
        others, n = [t for t in matrices if t is not result], result.shape[-1]
        depths = [k for t in others for k in (*t.shape[-2:], t.elements // n) if k]
        for m in (result.shape[-2], result.elements // n):
            for k in depths:
                lefts = [t for t in others if is_matrix(t, m, k)]
                rights = [t for t in others if t not in lefts[:1]]
                has_b = any(is_matrix(t, k, n) or is_packed(t, k, n) for t in rights)
                # A convolution's filters are such a B, though its image is no such A.
                has_b |= any(t.elements == k * n and n in t.shape for t in rights)
                yield (m, n, k), 2 * has_b + bool(lefts)


def _square(call: Call, tiles: Array) -> Shape:
    """With about as many results as the grid covers, and as many inputs as two tensors hold."""
    side = round_up(max(1, int(np.sqrt(np.min(tiles)))), 16)
    inputs = sum(tensor.elements for tensor in call.tensors[:2])
    return side, side, round_up(max(1, inputs // (2 * side)), 16)


def guessed_product(hw: Hardware, call: Call, hints: Hints) -> Product | None:
    names = _tile_names(call, hints.names)
    if names is None or len(call.tensors) < 3:
        return None
    bm, bn = call.sizes[names["bm"]], call.sizes[names["bn"]]
    tiles = None if call.blocks is None else call.blocks / call.product(call.splits)

    def likelihood(candidate: tuple[Shape, int]) -> tuple[int, bool, bool]:
        (m, n, _k), suiting = candidate
        batch = np.ones(1) if tiles is None else tiles / (np.ceil(m / bm) * np.ceil(n / bn))
        return suiting, bool(np.all(batch == 1)), bool(np.all(batch == max(1, round(batch[0]))))

    shape, suiting = max(_shapes(call), key=likelihood, default=((1, 1, 1), 0))
    if not suiting:
        if tiles is None:
            return None
        shape = _square(call, tiles * bm * bn)
    sizes = {f"<{side}>": size for side, size in zip("mnk", shape, strict=True)}
    named = replace(call, arguments={**call.arguments, **sizes})
    names = {**names, **{side: f"<{side}>" for side in "mnk"}}
    return named_product(hw, named, replace(hints, names=names))
