"""These tests check softmax and the norms: their bounds, and torch's choice of kernel."""

import json

import pytest
from pytest import approx

import hwperf
from tests.conftest import CLOCK_HZ


def test_a_large_softmax_is_a_stream(rows):
    (row,) = rows("estimate softmax:65536x1024")
    assert row["bound_time_s"] == approx(2 * 65536 * 1024 * 4 / 3.35e12)
    assert row["limiter"] == "dram" and 1 < row["time_s"] / row["bound_time_s"] < 1.3


@pytest.mark.parametrize(
    ("cols", "dtype", "family"),
    [
        (2048, "fp32", "softmax-short"),
        (2049, "fp16", "softmax-medium"),
        (9216, "fp16", "softmax-medium"),
        (9217, "fp16", "softmax-long"),
    ],
)
def test_torch_changes_kernel_with_the_rows_length(as_json, written, cols, dtype, family):
    path = written("x.csv", f"op,rows,cols,dtype,time_us\nsoftmax,64,{cols},{dtype},9\n")
    assert [group["group"] for group in as_json("validate", path).json["groups"]] == [family]


def test_a_thread_waits_for_each_element_that_it_holds(written):
    """A row of 8,192 is shared by 1,024 threads. In fp16, each of the 8 is widened as well."""
    constants = {"row_cycles": 1e5, "element_cycles": 2000, "widen_cycles": 1000}
    head = {"hardware": "H100 SXM5", "architecture": "Hopper", "kind": "gpu"}
    families = {"families": {"softmax-medium": {"constants": constants}}}
    path = written("c.yaml", json.dumps(head | families))
    fp32, fp16 = (
        hwperf.estimate("softmax:1x8192", dtype=dtype, calibration=path).time_s
        for dtype in ("fp32", "fp16")
    )
    assert fp32 == approx(5e-6 + (1e5 + 8 * 2000) / CLOCK_HZ, rel=0.01)
    assert fp16 - fp32 == approx(8 * 1000 / CLOCK_HZ, rel=0.01)


def test_rows_too_long_for_l2_are_read_three_times(as_json):
    """Once each for the maximum, the sum and the result."""
    steps = as_json("estimate softmax:4096x2^22 --explain").json["steps"]
    (moved,) = (step["terms"]["dram_bytes"] for step in steps if step["name"] == "dram")
    assert moved == approx((3 + 1) * 4096 * 2**22 * 4, rel=0.01)


def test_a_layernorm_reads_its_weight_and_bias_once():
    assert hwperf.roofline("layernorm:10x100").cost.bytes == (2 * 10 + 2) * 100 * 4


@pytest.mark.parametrize("norm", [hwperf.rmsnorm, hwperf.layernorm])
def test_torchs_norms_are_slow_on_short_rows(norm):
    """A block of 128 threads takes each row, however few elements that has."""
    short, usual = (norm(shape, dtype="bf16").time_s for shape in ("524288x64", "8192x4096"))
    assert short > 3 * usual
