"""How tiles cover a product, and the DRAM traffic that follows from the order they run in."""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, N
from hwperf.model.constants import Values
from hwperf.model.l2_cache import cold_share, flush_bytes, miss_share
from hwperf.model.timer import ROTATED_COPIES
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


@dataclass(frozen=True, slots=True)
class Reuse(Generic[N]):
    """The blocks of a wave cover a patch of C, and share its panels of A and B."""

    rows: N  # of tiles in the patch
    columns: N
    panel_a: N  # the bytes of A that it needs
    panel_b: N
    a_passes: N  # waves that need each part of A
    b_passes: N
    cold_inputs: N  # the share that starts in DRAM
    cold_output: N  # the share that must go there
    a_missed: N  # of A's panel, which each wave of a group reads again
    b_missed: N  # of B, which each group reads again
    slice_missed: N  # of a slice of a panel, which one block of a wave fetches for the others


def reuse(hw: Hardware, c: Values, t: Tiling[Any], grid: Grid[Any]) -> Reuse[Any]:
    a, b = t.a_bytes, t.b_bytes
    at_once = np.minimum(grid.blocks, hw.cores * grid.resident) / t.split
    rows = np.minimum(t.tiles_m, np.maximum(t.group_m, at_once / t.tiles_n))
    columns = np.clip(at_once / rows, 1, t.tiles_n)
    panel_a, panel_b = a * rows / t.tiles_m, b * columns / t.tiles_n
    in_flight = (panel_a + panel_b) * np.minimum(1, grid.stages / grid.steps)
    # Launches back to back take their inputs in turn, and all write the same output.
    inputs, output = t.batch * (a + b), t.batch * t.c_bytes
    return Reuse(
        rows=rows,
        columns=columns,
        panel_a=panel_a,
        panel_b=panel_b,
        a_passes=t.tiles_n / columns,
        b_passes=t.tiles_m / rows,
        cold_inputs=cold_share(hw, c, grid.back_to_back, ROTATED_COPIES * inputs + output),
        cold_output=cold_share(hw, c, grid.back_to_back, inputs + output),
        a_missed=miss_share(hw, c, panel_a + panel_b),
        b_missed=miss_share(hw, c, panel_a + b),
        slice_missed=miss_share(hw, c, in_flight),
    )


def dram_traffic(hw: Hardware, c: Values, t: Tiling[Array], grid: Grid[Array]) -> Traffic[Array]:
    """Each input once, and again wherever L2 has lost it by the time that it is wanted."""
    a, b, r = t.a_bytes, t.b_bytes, reuse(hw, c, t, grid)
    read = (
        (a + b) * r.cold_inputs
        + a * (r.a_passes - 1) * r.a_missed
        + b * (r.b_passes - 1) * r.b_missed
        + (a * (t.tiles_n - r.a_passes) + b * (t.tiles_m - r.b_passes)) * r.slice_missed
    )
    return Traffic(
        read_bytes=t.batch * read + flush_bytes(hw, c, grid.back_to_back, t.batch * (a + b)),
        write_bytes=t.batch * t.c_bytes * r.cold_output,
        cold_share=r.cold_inputs,
    )
