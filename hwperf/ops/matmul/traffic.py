"""The bytes that a tiled matmul moves to and from DRAM. `dram_traffic` holds the formula."""

from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, N
from hwperf.model.constants import Values
from hwperf.model.l2_cache import cold_share, flush_bytes, miss_share
from hwperf.model.timer import ROTATED_COPIES
from hwperf.model.waves import Grid, Traffic
from hwperf.ops.matmul.tiling import Tiling


@dataclass(frozen=True, slots=True)
class Reuse(Generic[N]):
    """How a kernel reuses data in L2. A wave covers a patch of C, and reads panels of A and B."""

    rows: N  # the height of the patch, in tiles
    columns: N
    panel_a: N  # the bytes of A that the patch needs
    panel_b: N
    a_passes: N  # the number of waves that read each part of A
    b_passes: N
    cold_inputs: N  # the share of A and B that starts in DRAM, and not in L2
    cold_output: N  # the share of C that must be written to DRAM
    a_missed: N  # the miss rate of A's panel, which each wave of a group of tile rows reads again
    b_missed: N  # the miss rate of B, which each group of tile rows reads again
    slice_missed: N  # the miss rate of a slice that one block fetches for the rest of its wave


def dram_traffic(
    hw: Hardware, values: Values, tiling: Tiling[Array], grid: Grid[Array]
) -> Traffic[Array]:
    """Returns the DRAM traffic: each input is read once, and again whenever a re-read misses L2.

        read = (A + B) * cold
             + A * (a_passes - 1) * a_missed + B * (b_passes - 1) * b_missed
             + (A * (tiles_n - a_passes) + B * (tiles_m - b_passes)) * slice_missed
        written = C * cold

    A, B and C are the bytes of one product of the batch, and `cold` is the share not left in L2.
    Every column of tiles reads all of A, and every row of tiles all of B. The second line counts
    the re-reads by later waves, and the third those within a wave. The cold timer adds the dirty
    lines that its flush left. This is the project's own derivation. The miss rate is a fitted curve
    of the working set, not a simulation of L2, so it is only a guess near L2's capacity.
    """
    a, b, batch = tiling.a_bytes, tiling.b_bytes, tiling.batch
    l2 = reuse(hw, values, tiling, grid)
    shared_in_wave = a * (tiling.tiles_n - l2.a_passes) + b * (tiling.tiles_m - l2.b_passes)
    read = (
        (a + b) * l2.cold_inputs
        + a * (l2.a_passes - 1) * l2.a_missed
        + b * (l2.b_passes - 1) * l2.b_missed
        + shared_in_wave * l2.slice_missed
    )
    return Traffic(
        read_bytes=batch * read + flush_bytes(hw, values, grid.back_to_back, batch * (a + b)),
        write_bytes=batch * tiling.c_bytes * l2.cold_output,
        cold_share=l2.cold_inputs,
    )


def reuse(hw: Hardware, values: Values, tiling: Tiling[Any], grid: Grid[Any]) -> Reuse[Any]:
    """Works out the patch that one wave covers, and how often each kind of re-read misses L2."""
    a, b = tiling.a_bytes, tiling.b_bytes
    wave_tiles = np.minimum(grid.blocks, hw.cores * grid.resident) / tiling.split
    rows = np.minimum(tiling.tiles_m, np.maximum(tiling.group_m, wave_tiles / tiling.tiles_n))
    columns = np.clip(wave_tiles / rows, 1, tiling.tiles_n)
    panel_a, panel_b = a * rows / tiling.tiles_m, b * columns / tiling.tiles_n
    in_flight = (panel_a + panel_b) * np.minimum(1, grid.stages / grid.steps)
    # Back-to-back launches rotate through copies of the inputs, but all write the same output.
    inputs, output = tiling.batch * (a + b), tiling.batch * tiling.c_bytes
    return Reuse(
        rows=rows,
        columns=columns,
        panel_a=panel_a,
        panel_b=panel_b,
        a_passes=tiling.tiles_n / columns,
        b_passes=tiling.tiles_m / rows,
        cold_inputs=cold_share(hw, values, grid.back_to_back, ROTATED_COPIES * inputs + output),
        cold_output=cold_share(hw, values, grid.back_to_back, inputs + output),
        a_missed=miss_share(hw, values, panel_a + panel_b),
        b_missed=miss_share(hw, values, panel_a + b),
        slice_missed=miss_share(hw, values, in_flight),
    )
