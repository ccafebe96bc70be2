"""These tests check a reduction's estimate."""

import pytest

import hwperf
from tests.conftest import BANDWIDTH
from tests.round_numbers import CHIP, assert_fields


def test_a_reduction_with_few_results_is_shared_among_blocks():
    """One block alone would take milliseconds."""
    for shape, along in (("1x2^26", "rows"), ("2^18x256", "columns"), ("8192x8192", "rows")):
        estimate = hwperf.reduction(shape, along=along)
        assert 1 < estimate.time_s / (2**28 / BANDWIDTH) < 3


@pytest.mark.parametrize(
    ("shape", "along", "threads", "blocks", "steps"),
    [
        # A block is 16 warps. Each takes a short row, and all of them share a long one.
        ("1000x4096", "rows", 512, 63, 4096 / 32),
        ("1000x8192", "rows", 512, 1000, 8192 / 512),
        ("4x64", "rows", 4 * 64, 1, 1),
        # The 10 cores hold 40 blocks, so longer rows are cut into parts, which one block adds up.
        ("1x2^20", "rows", 512, 40, 52 + 39 * 4 / 512),
        ("2x2^17", "rows", 512, 2 * 16, 16 + 15 * 4 / 512),  # A thread keeps at least 16 elements.
        ("40x2^18", "rows", 512, 40 * 2, 256 + 1 * 4 / 512),  # It keeps at most 256.
        ("41x2^18", "rows", 512, 41, 512),
        # A block is 4 warps, and each thread takes 4 columns.
        ("32x1024", "columns", 128, 1024 / 512, 32),
        ("64x1024", "columns", 128, 1024 / 128, 64 / 4),
        ("4096x256", "columns", 128, 2 * 64, 16 + 63 * 4 / 4),
    ],
)
def test_threads_share_the_work_as_in_torchs_source(shape, along, threads, blocks, steps):
    plan = hwperf.reduction(shape, along=along, hw=CHIP).plan
    assert_fields(plan, threads=threads, blocks=blocks, steps=steps)


@pytest.mark.parametrize(("rows", "launches"), [(40, 2), (41, 1)])
def test_parts_need_a_launch_that_clears_their_counters(rows, launches):
    plan = hwperf.reduction((rows, 2**18), hw=CHIP).plan
    assert_fields(plan, launches=launches, read_bytes=rows * 2**18 * 4)
