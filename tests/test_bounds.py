"""peak, roofline and energy against data sheets and hand arithmetic."""

import pytest
from pytest import approx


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


def test_instruction_energy(rows):
    found = rows("energy")
    assert [r["instruction"] for r in found[:3]] == ["FFMA", "HMMA", "WGMMA"]
    assert [r["pj_per_fma"] for r in found[:3]] == approx([11.56, 2.46, 2.27], abs=0.005)
    assert [r["math_fraction"] for r in found[:3]] == approx([0.17, 0.81, 0.88], abs=0.005)
    # 0.34 + 0.38 for math, four register accesses of 1.5, and 21 over 32 lanes.
    assert rows("energy --node 7nm")[0]["pj_per_fma"] == approx(0.72 + 6 + 21 / 32)
    assert [r["instruction"] for r in rows("energy 910B2") if r["used_by_hardware"]] == ["CUBE"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("peak V100 --dtype bf16", "has no bf16. Choose from"),
        ("peak --dtype quad", "Unknown dtype"),
        ("peak --clock 1.83", "give it a unit"),
        ("peak --format xml", "Unknown format"),
        ("roofline --op fft:3", "Unknown operation"),
        ("roofline --op matmul:3x3", "MxNxK"),
        ("roofline --flops 1e9", "both flops and bytes"),
        ("roofline --flops nan --bytes 1", "flops"),
        ("roofline --time 1us", "one --time for each"),
        ("energy --node 3nm", "Unknown node"),
        ("tile 128", "not a tile"),
        ("tile 0x64", "at least 1"),
        ("tile 64x64 --stages 1e9", "at most"),
        ("launch --block 1,2,3,4", "not a block"),
        ("launch --block 32 --thread-index 32", "lies outside"),
        ("launch", "--block"),
        ("matmul", "--shapes"),
        ("matmul 1x1x1e30", "at most"),
        ("matmul 8x8x8 --stages 3", "belong to a tile"),
        ("add -- -5", "at least 1"),
        ("add 1.5", "whole number"),
        ("tune 8x8x8 --tuned --hw A100", "need Hopper"),
        ("comm all-reduce --bytes 1MB --ranks 1", "at least 2"),
        ("comm all-reduce --bytes 1MB --ranks 12 --nodes 5", "divide evenly"),
        ("overlap gemm 8x8x8 --ranks 2", "Unknown pattern"),
        ("validate T4", "No recording of T4"),
        ("validate absent.csv", "no such file"),
        ("peak --plot x.gif", "must end in"),
        ("replay --plot x.png", "nothing to draw"),
    ],
)
def test_bad_input(cli, command, cause):
    outcome = cli(command)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
