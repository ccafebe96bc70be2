"""Each kind of bug is found at its line, program and index, and right kernels have no fault."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import hwperf
from hwperf.basics.errors import RunError
from tests.launches import kernels
from tests.launches.stand_in import (
    NPU,
    QUICK,
    launch,
    line_with,
    normal,
    right_launch,
    row_of,
    sampled,
    unfilled,
)


def places(estimate):
    return sorted((f.kind, f.line, f.program, f.index) for f in estimate.faults)


def kinds(estimate):
    return [fault.kind for fault in estimate.faults]


def out_of_bounds(kernel, text, program, index):
    return ("out-of-bounds", line_with(kernel, text), program, index)


@pytest.mark.parametrize("hw", [QUICK, NPU])
def test_a_missing_mask_is_caught_before_it_touches_memory(hw):
    memory = np.full(1200, 7, np.float32)
    x, out = normal(1000), torch.from_numpy(memory[100:1100])
    e = launch(kernels.strided_copy, (8,), x, out, 1, 1, 128, hw=hw)
    assert places(e) == [
        out_of_bounds(kernels.strided_copy, text, (7,), 1000) for text in ("tl.load", "tl.store")
    ]
    assert {fault.file for fault in e.faults} == {kernels.__file__}
    assert memory.tolist() == [7] * 100 + x.tolist() + [7] * 100


@pytest.mark.parametrize(("shift", "program", "index"), [(-1, 0, -1), (1, 3, 512), (300, 1, 512)])
def test_the_first_program_to_leave_its_tensor_is_named(shift, program, index):
    e = launch(kernels.shifted_copy, (4,), normal(512), torch.empty(512), shift, 128)
    assert places(e) == [out_of_bounds(kernels.shifted_copy, "tl.load", (program,), index)]


def test_the_last_program_of_a_sampled_grid_is_checked():
    n = 2**26
    e = sampled(kernels.strided_copy, (n // 128,), unfilled(n), unfilled(n - 1), 1, 1, 128)
    assert places(e) == [out_of_bounds(kernels.strided_copy, "tl.store", (n // 128 - 1,), n - 1)]
    assert row_of(e)["sampled"]


def test_the_last_trip_of_a_sampled_loop_is_checked():
    cols = 500 * 256 + 16
    e = sampled(kernels.row_sums, (3,), unfilled(3, cols), unfilled(3), cols, 256)
    assert places(e) == [out_of_bounds(kernels.row_sums, "tl.load", (2,), 3 * cols)]


def test_a_program_of_a_grid_with_two_axes_is_named_by_both():
    e = launch(kernels.fill_tiles, (2, 3), torch.empty(32 * 48 - 1), 48, 16)
    assert places(e) == [out_of_bounds(kernels.fill_tiles, "tl.store", (1, 2), 32 * 48 - 1)]


def test_one_bad_index_in_the_data_is_found():
    indices, counts = torch.arange(512) % 10, torch.zeros(10, dtype=torch.int32)
    indices[300] = 10
    e = launch(kernels.gather, (4,), normal(10), indices, torch.empty(512), 128)
    assert places(e) == [out_of_bounds(kernels.gather, "tl.load", (300 // 128,), 10)]
    e = launch(kernels.count_into, (4,), counts, indices, 128)
    assert places(e) == [out_of_bounds(kernels.count_into, "atomic", (300 // 128,), 10)]
    assert counts.sum() == 511


def test_a_second_launch_with_other_indices_is_checked_again():
    def call():
        x, indices = torch.zeros(10, device="cuda"), torch.arange(128, device="cuda") % 10
        for _launch in range(2):
            kernels.gather[(1,)](x, indices, torch.empty(128, device="cuda"), 128)
            indices += 1

    assert [kinds(e) for e in hwperf.kernels(call, hw=QUICK)] == [[], ["out-of-bounds"]]


def test_programs_that_store_their_sums_to_one_place_race():
    e = launch(kernels.total, (4,), normal(512), torch.zeros(1), 128, False)
    ((kind, line, program, index),) = places(e)
    assert (kind, line, index) == ("race", line_with(kernels.total, "tl.store"), 0)
    assert program in [(1,), (2,), (3,)]


def test_adding_in_place_without_an_atomic_is_a_race():
    assert kinds(launch(kernels.unlocked_total, (8,), torch.ones(8), torch.zeros(1))) == ["race"]


def test_one_repeated_index_of_a_scatter_is_a_race():
    indices = torch.arange(512)
    indices[400] = 5
    e = launch(kernels.scatter, (4,), normal(512), indices, torch.empty(512), 128)
    assert places(e) == [("race", line_with(kernels.scatter, "tl.store"), (400 // 128,), 5)]


def test_a_race_is_found_among_programs_that_mostly_agree():
    """Of 64 programs, only one has a sum that is not 0."""
    x = torch.zeros(64, 128)
    x[30] = 1
    assert kinds(launch(kernels.total, (64,), x, torch.zeros(1), 128, False)) == ["race"]


def test_an_offset_past_32_bits_overflows_unless_it_is_widened():
    """Row 2,048 starts at 2^11 * 2^20 = 2^31, which wraps to -2^31."""
    x, out = unfilled(2049, 2**20, dtype=torch.int8), unfilled(2049, 128, dtype=torch.int8)
    narrow, wide = (
        sampled(kernels.first_columns, (2049,), x, out, 2**20, 128, each) for each in (False, True)
    )
    line = line_with(kernels.first_columns, "row * pitch")
    assert places(narrow) == [("index-overflow", line, (2048,), -(2**31))]
    assert places(wide) == []


def test_programs_may_store_the_same_value_to_one_place():
    for value in (1.0, float("nan")):
        x, out = torch.full((512,), value), torch.zeros(1)
        right_launch(kernels.total, (4,), x, out, 128, False)
        assert_close(out[0], torch.tensor(128 * value), equal_nan=True)


def test_an_atomic_sum_is_no_race():
    x, out = normal(512), torch.zeros(1)
    right_launch(kernels.total, (4,), x, out, 128, True)
    assert_close(out[0], x.sum())


def test_work_in_place_is_done_once():
    x = normal(4096)
    right_launch(kernels.add, (4,), x, x, x, 4096, 1024)
    assert_close(x, 2 * normal(4096))


def test_views_of_one_tensor_are_no_fault():
    whole, expected = normal(128, 6), normal(128, 6)
    expected[:, 5] = expected[:, 2]
    right_launch(kernels.strided_copy, (1,), whole[:, 2], whole[:, 5], 6, 6, 128)
    assert_close(whole, expected)


def test_a_hash_may_wrap_around():
    table, out = normal(256), torch.empty(512)
    right_launch(kernels.hashed_lookup, (4,), table, out, 128)
    assert_close(out, table[[(at * 1664525 * 22695477 >> 8) & 255 for at in range(512)]])


def remarks_on_filling(n, *stretches, make=torch.empty):
    """Adds into stretches of one output, each given by its first element and its programs."""

    def call():
        x, out = torch.ones(n, device="cuda"), make(n, device="cuda")
        for first, programs in stretches:
            kernels.add[(programs,)](x, x, out[first:], n - first, 1024)

    estimates = hwperf.kernels(call, hw=QUICK)
    assert not any(e.faults for e in estimates)
    return [remark for e in estimates for remark in e.remarks]


@pytest.mark.parametrize("n", [4 * 1024 + 80, 2**26 + 80])
def test_a_grid_that_is_too_short_gets_a_remark(n):
    (remark,) = remarks_on_filling(n, (0, n // 1024))
    assert "80 " in remark and f"{n:,}" in remark


def test_an_output_that_is_filled_gets_no_remark():
    assert remarks_on_filling(4096, (0, 4)) == []
    assert remarks_on_filling(4096, (0, 1), (1024, 3)) == []
    assert remarks_on_filling(4096, (0, 1), make=torch.ones) == []


def test_a_kernel_that_needs_too_much_shared_memory_cannot_launch():
    """Three stages of two tiles of 64 x 128 fp16 are 96 KiB, which this H100 does not have."""
    a, out = unfilled(512, 512, dtype=torch.float16), unfilled(512, 512, dtype=torch.float16)
    small = hwperf.load("H100", {"shared.capacity": "64 KiB"})
    fitting, e = (
        sampled(kernels.matmul, (8, 8), a, a, out, 512, 512, 64, 128, hw=hw)
        for hw in ("H100", small)
    )
    assert (fitting.fits, kinds(fitting), fitting.shared_bytes) == (True, [], 96 * 1024)
    assert (e.fits, e.time_s, kinds(e)) == (False, None, ["out-of-resources"])
    assert e.faults[0].line == line_with(kernels.matmul, "def ")


@pytest.mark.parametrize(("across", "fits"), [(65_535, True), (65_536, False)])
def test_cudas_second_axis_has_at_most_65535_programs(across, fits):
    out = unfilled(16, 16 * across)
    e = sampled(kernels.fill_tiles, (1, across), out, 16 * across, 16, hw="H100")
    assert (e.fits, kinds(e)) == (fits, [] if fits else ["out-of-resources"])


@pytest.mark.parametrize(
    ("programs", "block", "fits"),
    [(65_535, 1024, True), (65_536, 1024, False), (40, 4096, True), (40, 32_768, False)],
)
def test_ascends_grid_and_buffer(programs, block, fits):
    """Three blocks of 32,768 fp32 are 384 KiB even with one buffer each, and UB has 192."""
    n = programs * block
    e = sampled(kernels.add, (programs,), unfilled(n), unfilled(n), unfilled(n), n, block, hw=NPU)
    assert (e.fits, kinds(e)) == (fits, [] if fits else ["out-of-resources"])
    assert row_of(e)["buffer_bytes"] == 3 * 2 * 4 * block  # each block that moves has two buffers
    assert e.registers is None


def test_a_wait_that_never_ends_is_an_error_that_names_its_line():
    with pytest.raises(RunError, match=rf"\b{line_with(kernels.wait_for_ever, 'while')}\b"):
        launch(kernels.wait_for_ever, (1,), torch.zeros(1, dtype=torch.int32))


def test_a_grid_of_floats_is_refused_as_tritons_launcher_refuses_it():
    x = torch.ones(2560)
    with pytest.raises(TypeError, match="float"):
        launch(kernels.add, (2560 / 1024,), x, x, x, 2560, 1024)


def test_a_store_past_the_end_of_a_slice():
    x, whole = normal(1024), torch.zeros(2048)
    e = launch(kernels.strided_copy, (8,), x, whole[:1000], 1, 1, 128)
    assert places(e) == [out_of_bounds(kernels.strided_copy, "tl.store", (7,), 1000)]
