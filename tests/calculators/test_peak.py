"""`peak` is checked against data sheets and hand arithmetic."""

import pytest
from pytest import approx

import hwperf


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
