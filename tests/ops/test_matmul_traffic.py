"""These tests work out by hand what a matmul reads from DRAM, when L2 can keep 1 MB.

The output is 12 x 20 tiles, and two blocks share each. The chip runs 40 blocks, and so 20 tiles, at
once. In groups of 4 rows, a wave therefore covers a patch of 4 x 5 tiles.
"""

from types import SimpleNamespace

import pytest

from hwperf.ops.matmul.traffic import Tiling, dram_traffic, reuse
from tests.round_numbers import CHIP, MEMORY, assert_fields

TILING = {
    "bm": 64, "bn": 64, "bk": 64, "split": 2, "group_m": 4, "batch": 2, "tiles_m": 12,
    "tiles_n": 20, "a_bytes": 1.5e6, "b_bytes": 6e6, "c_bytes": 3e6,
}  # fmt: skip
GRID = {"blocks": 960, "resident": 4, "stages": 4, "steps": 16, "back_to_back": False}


def worked(function, grid=None, **changes):
    return function(
        CHIP, MEMORY, Tiling(**TILING | changes), SimpleNamespace(**GRID | (grid or {}))
    )


def test_a_waves_patch_and_what_l2_loses_of_it():
    """The panels are 0.5 and 1.5 MB, and a quarter of them is in flight."""
    assert_fields(
        worked(reuse),
        rows=4, columns=5, panel_a=0.5e6, panel_b=1.5e6, a_passes=20 / 5, b_passes=12 / 4,
        a_missed=2**4 / (1 + 2**4), b_missed=6.5**4 / (1 + 6.5**4), slice_missed=1 / 17,
    )  # fmt: skip


@pytest.mark.parametrize(
    ("changes", "rows", "columns"),
    [({"tiles_n": 2}, 10, 2), ({"tiles_m": 2}, 2, 10), ({"split": 20}, 4, 1)],
)
def test_a_patch_stays_within_the_output_and_has_at_least_one_column(changes, rows, columns):
    assert_fields(worked(reuse, **changes), rows=rows, columns=columns)


def test_a_short_loop_has_its_whole_panels_in_flight():
    assert_fields(worked(reuse, {"steps": 2}), slice_missed=16 / 17)


def test_each_operand_is_read_once_and_again_where_l2_has_lost_it():
    """Of A's 20 readers, 4 are the first in their waves, and so are 3 of B's 12."""
    by_later_waves = 3 * 1.5e6 * 16 / 17 + 2 * 6e6 * 6.5**4 / (1 + 6.5**4)
    within_waves = (16 * 1.5e6 + 9 * 6e6) / 17
    read = 2 * (7.5e6 + by_later_waves + within_waves) + 1e6 / 4  # The flush adds the last term.
    assert_fields(worked(dram_traffic), read_bytes=read, write_bytes=2 * 3e6, cold_share=1)


def test_small_operands_push_out_a_quarter_of_their_size():
    """Operands of a few bytes never miss L2 again."""
    assert_fields(worked(dram_traffic, a_bytes=30, b_bytes=10), read_bytes=2 * 40 * 1.25)


def test_launches_back_to_back_go_round_six_inputs_and_one_output():
    """Six inputs of 0.3 MB and an output of 0.2 MB are 2 MB, and one of each is 0.5 MB."""
    sizes = {"a_bytes": 0.1e6, "b_bytes": 0.05e6, "c_bytes": 0.1e6}
    one_tile = {"tiles_m": 1, "tiles_n": 1}
    assert_fields(
        worked(dram_traffic, {"back_to_back": True}, **sizes, **one_tile),
        cold_share=256 / 257, read_bytes=0.3e6 * 256 / 257, write_bytes=0.2e6 / 257,
    )  # fmt: skip
