"""What is read from one instruction: its width, and its conflicts in shared memory."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hwperf.ir.banks import conflict_cycles
from hwperf.ir.layouts import width_bytes

LANES = np.arange(32)


@pytest.mark.parametrize(
    ("instruction", "width"),
    [
        ("ld.global.b8", 1),
        ("ld.global.b16", 2),
        ("ld.global.v2.b32", 8),
        ("st.global.v4.b32", 16),
        ("ld.global.v2.b64", 16),
        ("atom.global.gpu.acq_rel.add.noftz.f16x2", 4),
        ("atom.global.gpu.acq_rel.add.noftz.bf16", 2),
        ("cp.async.cg.shared.global [ %r1 + 0 ], [ %rd2 + 0 ], 0x10, %r3", 16),
        ("cp.async.ca.shared.global [ %r1 + 0 ], [ %rd2 + 0 ], 4", 4),
        ("global_load_ubyte", 1),
        ("global_load_ushort", 2),
        ("global_load_dword", 4),
        ("buffer_store_dwordx4", 16),
    ],
)
def test_the_bytes_that_a_thread_moves(instruction, width):
    assert width_bytes(instruction) == width


@given(st.integers(1, 200), st.integers(0, 99))
def test_a_stride_conflicts_as_often_as_it_shares_a_factor_with_the_banks(words, first):
    assert conflict_cycles(4 * (first + words * LANES), 4) == math.gcd(words, 32) - 1


@pytest.mark.parametrize(
    ("addresses", "width", "extra"),
    [
        (0 * LANES, 4, 0),  # one word is broadcast
        (LANES, 1, 0),  # four lanes share each word
        (LANES % 2 * 128, 4, 1),  # two words of one bank
        (LANES * 8, 8, 0),
        (LANES * 16, 8, 2 * 1),  # each half of the warp uses its banks twice
        (LANES * 16, 16, 0),
        (LANES * 128, 16, 4 * 7),  # in each quarter of the warp, 8 rows start in one bank
        (LANES * 128 + LANES % 8 * 16, 16, 0),  # the same rows, swizzled
    ],
)
def test_conflicts_of_narrow_and_wide_accesses(addresses, width, extra):
    assert conflict_cycles(addresses, width) == extra
