"""These tests work out every term of a streaming kernel's time, on the round chip."""

import pytest

from hwperf.model.streaming import StreamingKernel, time_streaming
from tests.round_numbers import (
    CHIP,
    HZ,
    MEMORY,
    POWER,
    assert_fields,
    in_arrays,
    in_floats,
    round_chip,
    soft,
)

CONSTANTS = MEMORY | POWER | {
    "dispatch_cycles": 40, "block_cycles": 500, "block_bytes_per_clock": 50, "pipe_overlap": 2,
}  # fmt: skip
KERNEL = {
    "moved_bytes": 4e6, "read_bytes": 0.8e6, "footprint_bytes": 3e6, "blocks": 250, "resident": 4,
    "launches": 3, "flops": 7e6, "back_to_back": False, "sustained": False,
}  # fmt: skip


def timing(hw=CHIP, constants=None, **changes):
    kernel = in_arrays(StreamingKernel, **KERNEL | changes)
    return in_floats(time_streaming(hw, CONSTANTS | (constants or {}), kernel))


def test_every_term_of_a_cold_stream():
    """Each core takes 25 blocks of 16,000 B, in 7 rounds, of which the launch pays for one."""
    dram_s, l2_s, dispatch_s = (4e6 + 0.8e6 / 4) / 200e9, 4e6 / 1.6e12, 250 * 40 / HZ
    cores_s = (25 * 16_000 / 50 + 6 * 500) / HZ
    launch_s = 5e-6 + 2 * 2e-6 + 3 * 500 / HZ  # Only the first launch pays for the cold timer.
    t = timing()
    assert_fields(t, dram_s=dram_s, l2_s=l2_s, dispatch_s=dispatch_s, cores_s=cores_s)
    assert_fields(
        t, launch_s=launch_s, time_s=launch_s + soft(2, dram_s, l2_s, dispatch_s, cores_s)
    )
    assert_fields(
        t.power.activity,
        matrix_flops=0, vector_flops=7e6, shared_bytes=0, l2_bytes=4e6, dram_bytes=4.2e6,
        clocked_s=launch_s + soft(2, l2_s, dispatch_s, cores_s),
    )  # fmt: skip


def test_launches_back_to_back_find_some_of_their_data_in_l2():
    """Six copies of the operands come to the 1 MB that L2 keeps, so half of the bytes miss."""
    t = timing(back_to_back=True, footprint_bytes=1e6 / 6)
    assert_fields(t, cold_share=0.5, dram_bytes=2e6, launch_s=3 * (2e-6 + 500 / HZ))


def test_the_cap_stretches_a_stream_until_its_energy_is_paid_for():
    """At half the voltage the chip spends a quarter of its energy, and 102 W are spare."""
    t = timing(round_chip({"power": "202 W"}), flops=1e12, sustained=True)
    chip_j = 2 * (1e12 * 8e-12 + 4e6 * 4e-11)
    assert_fields(t, time_s=(chip_j / 4 + 4.2e6 * 1e-10) / 102)
    assert t.limiter(0) == "power"


@pytest.mark.parametrize(
    ("constants", "bound_s", "limiter"),
    [
        ({}, 10e-6, "dram"),
        ({}, 1e-3, "l2"),  # Only data in L2 can beat DRAM's bound.
        ({"dispatch_cycles": 400}, 10e-6, "dispatch"),
        ({"block_bytes_per_clock": 5}, 10e-6, "cores"),
        ({"launch_cold_s": 50e-6}, 10e-6, "launch"),
    ],
)
def test_the_longest_term_is_the_limiter(constants, bound_s, limiter):
    """DRAM takes 21 us, and each change makes another term take longer."""
    assert timing(constants=constants).limiter(bound_s) == limiter
