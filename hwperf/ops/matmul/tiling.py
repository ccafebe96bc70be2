"""How tiles cover a product, and the DRAM traffic that follows from the order they run in."""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array, N
from hwperf.model.constants import Values
from hwperf.model.memory import cold_share, flush_bytes, miss_share
from hwperf.model.waves import Grid, Traffic


@dataclass(frozen=True, slots=True)
class Tiling(Generic[N]):
    bm: N
    bn: N
    bk: N
    split: N  # blocks that share one tile, each with a part of k
    group_m: N  # tile rows that are walked together
    batch: N  # products, each of the sizes below
    tiles_m: N
    tiles_n: N
    a_bytes: N
    b_bytes: N
    c_bytes: N


def dram_traffic(hw: Hardware, c: Values, t: Tiling[Array], grid: Grid[Array]) -> Traffic[Array]:
    """The blocks of a wave cover a patch of C, and share its panels of A and B.

    A's panel is read again by each wave of a group, and all of B by each group. Those re-reads
    miss once L2 has lost them.
    """
    a, b = t.a_bytes, t.b_bytes
    at_once = np.minimum(grid.blocks, hw.cores * grid.resident) / t.split
    rows = np.minimum(t.tiles_m, np.maximum(t.group_m, at_once / t.tiles_n))
    columns = np.clip(at_once / rows, 1, t.tiles_n)
    panel_a, panel_b = a * rows / t.tiles_m, b * columns / t.tiles_n
    cold = cold_share(hw, c, grid.graph, t.batch * (a + b + t.c_bytes))
    read = (
        (a + b) * cold
        + a * (t.tiles_n / columns - 1) * miss_share(hw, c, panel_a + panel_b)
        + b * (t.tiles_m / rows - 1) * miss_share(hw, c, panel_a + b)
    )
    read = t.batch * read + flush_bytes(hw, c, grid.graph, t.batch * (a + b))
    return Traffic(read_bytes=read, write_bytes=t.batch * t.c_bytes * cold, cold_share=cold)
