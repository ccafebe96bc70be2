"""`roofline` is checked against data sheets and hand arithmetic."""

import pytest
from pytest import approx

import hwperf
from tests.round_numbers import CHIP, assert_fields


def test_the_roofline_says_that_it_is_fused(as_json):
    assert "is fused" in as_json("roofline --op attention:1x1x64x64").notes
    assert "fused" not in as_json("roofline --op matmul:64x64x64").notes


def test_ridges(rows):
    ridges = {r["level"]: r for r in rows("roofline --dtype bf16") if r["unit"] == "matrix"}
    assert ridges["dram"]["ridge_flops_per_byte"] == approx(989.4 / 3.35, rel=1e-3)
    assert ridges["shared"]["ridge_flops_per_byte"] == approx(32)


@pytest.mark.parametrize(
    ("work", "flops", "moved", "bound"),
    [
        ("--op add:1000", 1000, 12_000, "memory"),
        ("--op add:64MiB --dtype fp16", 2**25, 3 * 2**26, "memory"),
        ("--op matmul:4096x4096x4096", 2 * 4096**3, 6 * 4096**2, "compute"),
        ("--op matmul:10x20x30 --dtype fp8", 12_000, 300 + 600 + 400, "memory"),
        ("--op softmax:10x100", 5000, 8000, "memory"),
        ("--op rmsnorm:10x100", 4000, 8400, "memory"),
        ("--op attention:1x2x4096x128", 8 * 4096**2 * 128, 16 * 4096 * 128, "compute"),
        ("--flops 1e12 --bytes 1GB", 1e12, 1e9, "compute"),
    ],
)
def test_work(rows, work, flops, moved, bound):
    (row,) = rows(f"roofline {work}")
    assert (row["flops"], row["bytes"], row["bound"]) == (flops, moved, bound)
    expected = flops / 989.4e12 if bound == "compute" else moved / 3.35e12
    assert row["time_s"] == approx(expected, rel=1e-3)


def test_a_time_above_the_roof_is_a_warning(cli):
    outcome = cli("roofline --flops 1 --bytes 3.35GB --time 0.5ms --format json")
    assert outcome.rows[0]["achieved_fraction"] == approx(2)
    assert "above 100%" in outcome.err
    assert not cli("roofline --flops 1 --bytes 3.35GB --time 2ms").err


def test_work_at_the_ridge_counts_as_compute_bound():
    """The round chip does 81.92 TFLOP/s and reads 400 GB/s, so both parts take one second."""
    roofline = hwperf.roofline(flops=81.92e12, bytes=400e9, hw=CHIP)
    assert_fields(roofline, flops_per_byte=204.8, ridge_flops_per_byte=204.8, time_s=1)
    assert roofline.bound == "compute"
