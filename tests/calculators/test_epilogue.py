"""These tests work out by hand which thread holds which element of an accumulator."""

import pytest

from hwperf.calculators.tile.epilogue import OutputTile, _matrix_thread_bits

# Lane i of a warp holds row i // 4, and the pair of columns that starts at 2 * (i % 4).
LANES = {("m", 0), ("m", 1), ("m", 2), ("n", 1), ("n", 2)}


@pytest.mark.parametrize(
    ("bm", "bn", "warps", "warp_bits"),
    [
        (64, 128, 4, {("m", 4), ("m", 5)}),  # four warps of 16 rows each
        (128, 128, 8, {("m", 4), ("m", 5), ("m", 6)}),  # the second warpgroup has rows 64 to 127
        (64, 128, 8, {("m", 4), ("m", 5), ("n", 6)}),  # here it has columns 64 to 127
        (64, 256, 16, {("m", 4), ("m", 5), ("n", 6), ("n", 7)}),
    ],
)
def test_warpgroups_divide_the_rows_before_the_columns(bm, bn, warps, warp_bits):
    assert _matrix_thread_bits(OutputTile(bm, bn, warps), warpgroup=True) == LANES | warp_bits
