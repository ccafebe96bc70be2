"""`peak` is checked against data sheets and hand arithmetic."""

import pytest
from pytest import approx

import hwperf
from hwperf.calculators.peak.model import headline_of
from tests.round_numbers import assert_fields, round_chip


@pytest.mark.parametrize(("chip", "tops"), [("A100", 1248), ("T4", 260), ("RTX4090", 1321.2)])
def test_int4_peaks_are_the_data_sheets(chip, tops):
    assert hwperf.peak(chip, dtype="int4")[0].flops_per_s == approx(tops * 1e12, rel=0.005)


def rate(rows, unit, dtype):
    (row,) = (r for r in rows if (r["unit"], r["dtype"]) == (unit, dtype))
    return row["flops_per_s"] / 1e12


def test_h100_peaks(rows):
    assert rate(rows("peak H100"), "matrix", "bf16") == approx(989.4, abs=0.05)
    assert rate(rows("peak"), "vector", "fp32") == approx(66.9, abs=0.05)
    assert rate(rows("peak --clock 1.83GHz"), "vector", "fp32") == approx(61.8, abs=0.05)
    assert rate(rows("peak --sparse"), "matrix", "bf16") == approx(1978.9, abs=0.1)


def test_matrix_to_vector_ratios(rows):
    found = rows("peak V100 A100 H100 --dtype half")
    ratios = [row["vector_ratio"] for row in found if row["unit"] == "matrix"]
    assert ratios == approx([8, 16, 989.4 / 66.9], rel=1e-3)


def test_a_unit_with_a_slower_clock_does_less_in_a_cycle_of_the_top_clock():
    """Each of 10 cores has 4 units of 512 FMAs, at 1.5 of the chip's 2 GHz."""
    peak = hwperf.peak(round_chip({"matrix.clock": "1.5 GHz"}), dtype="bf16")[0]
    assert_fields(peak, flops_per_s=10 * 4096 * 1.5e9, flops_per_top_cycle=4096 * 3 / 4)


def test_sparsity_doubles_the_published_peak():
    assert hwperf.peak("H100", dtype="bf16", sparse=True)[0].published_flops_per_s == 2 * 989.4e12


def test_the_headline_is_the_16_bit_peak_or_else_the_first():
    assert headline_of(hwperf.peak("H100")).dtype == "bf16"
    assert headline_of(hwperf.peak("H100", dtype="fp64")).unit == "matrix"
