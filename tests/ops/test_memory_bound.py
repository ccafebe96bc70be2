"""These tests check the pace of a stream whose threads wait for their elements in turn."""

import pytest

import hwperf
from tests.round_numbers import CHIP, assert_fields, round_chip


def test_rows_that_overflow_l2_are_partly_read_again(constants):
    """L2 can keep just the 160 rows that are in flight, so half of the re-reads miss."""
    pace = {"row_cycles": 1000, "element_cycles": 20, "elements_per_clock": 8}
    once, again = (2 * 320 + 1) * 3200, 320 * 3200 / 2
    path = constants("rmsnorm", l2_usable_share=once / 2 / 2e6, **pace)
    estimate = hwperf.rmsnorm("320x800", hw=CHIP, calibration=path)
    assert_fields(estimate.stream, resident=16, moved_bytes=once + again, read_bytes=3 * again)
    # The row is padded to 1,024 elements, which are 8 for each thread.
    rate = 8 * (once + again) / (320 * 1024)
    assert_fields(estimate.timing, block_cycles=1000 + 8 * 20, block_bytes_per_clock=rate)


@pytest.mark.parametrize(("cols", "resident"), [(6 * 1024, 2), (7 * 1024, 1)])
def test_held_elements_take_registers(cols, resident):
    """Two blocks of 1,024 threads fit while a thread has 26 + 6 = 32 registers."""
    assert hwperf.softmax((99, cols), hw=CHIP).stream.resident == resident


def test_an_npu_launches_one_program_on_each_vector_core():
    assert_fields(hwperf.elementwise(2**20, hw="910B2").stream, blocks=48, resident=1)


def test_a_block_that_is_too_large_for_a_core_is_still_priced_as_one():
    hw = round_chip({"threads.registers_per_core": 1024})
    assert hwperf.softmax("99x4096", hw=hw).stream.resident == 1


def test_no_more_rows_are_in_flight_than_there_are(constants):
    """The chip has room for 160 rows, and L2 can keep just the 40 that there are."""
    once, again = (2 * 40 + 1) * 3200, 40 * 3200 / 2
    path = constants("rmsnorm", l2_usable_share=once / 2e6)
    assert_fields(
        hwperf.rmsnorm("40x800", hw=CHIP, calibration=path).stream, moved_bytes=once + again
    )
