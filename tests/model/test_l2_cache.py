"""These tests check what a kernel finds in an L2 of 2 MB, which can keep 1 MB."""

import pytest
from pytest import approx

from hwperf.model.l2_cache import cold_share, flush_bytes, miss_share
from tests.round_numbers import CHIP, MEMORY


@pytest.mark.parametrize(("size", "share"), [(0.5e6, 1 / 17), (1e6, 1 / 2), (2e6, 16 / 17)])
def test_misses_grow_with_the_fourth_power_of_the_working_set(size, share):
    assert miss_share(CHIP, MEMORY, size) == approx(share)


@pytest.mark.parametrize(("size", "share"), [(0.5e6, 1 / 257), (1e6, 1 / 2), (2e6, 256 / 257)])
def test_launches_back_to_back_miss_with_the_eighth_power(size, share):
    assert cold_share(CHIP, MEMORY, True, size) == approx(share)


def test_everything_starts_in_dram_after_a_flush():
    assert cold_share(CHIP, MEMORY, False, 1000) == 1


def test_reads_push_out_the_dirty_lines_of_up_to_half_of_l2():
    """A quarter of a byte is written back for each byte that is read."""
    assert flush_bytes(CHIP, MEMORY, False, 4000) == 4000 / 4
    assert flush_bytes(CHIP, MEMORY, False, 9e6) == 1e6 / 4
    assert flush_bytes(CHIP, MEMORY, True, 4000) == 0
