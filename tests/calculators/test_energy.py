"""`energy` is checked against hand arithmetic and against measurements."""

from pytest import approx

import hwperf
from tests.round_numbers import PRICES, assert_fields


def test_instruction_energy(rows):
    found = rows("energy")
    assert [r["instruction"] for r in found[:3]] == ["FFMA", "HMMA", "WGMMA"]
    assert [r["pj_per_fma"] for r in found[:3]] == approx([11.56, 2.46, 2.27], abs=0.005)
    assert [r["math_fraction"] for r in found[:3]] == approx([0.17, 0.81, 0.88], abs=0.005)
    # 0.34 + 0.38 for math, four register accesses of 1.5, and 21 over 32 lanes.
    assert rows("energy --node 7nm")[0]["pj_per_fma"] == approx(0.72 + 6 + 21 / 32)
    assert [r["instruction"] for r in rows("energy 910B2") if r["used_by_hardware"]] == ["CUBE"]


def test_a_kernels_energy_is_its_counts_times_their_prices(rows, constants):
    prices = {"vector_flop_j": 1e-11, "l2_byte_j": 2e-11, "dram_byte_j": 5e-11, "static_w": 100}
    (row,) = rows("energy --op add:1e8 --calibration", constants("energy", **prices))
    assert (row["vector_j"], row["l2_j"], row["dram_j"]) == approx((1e-3, 0.024, 0.06))
    assert row["static_j"] == approx(100 * row["time_s"])
    prices = {"matrix_flop_j": 1e-12, "l2_byte_j": 1e-11}
    command = "energy --op matmul:100x128x640 --tile 128x128x64 --calibration"
    (row,) = rows(command, constants("energy", **prices))
    assert row["matrix_j"] == approx(2 * 100 * 128 * 640 * 1e-12)  # padding is zeros, and free
    assert row["l2_j"] == approx((2 * 128 * 640 + 128 * 128) * 2 * 1e-11)


def test_kernel_energy_follows_the_sustained_measurements(rows):
    def pj(options):
        return rows(f"energy --op matmul:8192x8192x8192 {options}")[0]["j_per_flop"] * 1e12

    assert (pj(""), pj("--dtype fp32")) == approx((1.02, 13.2), rel=0.15)
    assert pj("--tile 32x64") / pj("--tile 128x256") == approx(3.6, rel=0.15)


def test_most_of_a_large_matmuls_energy_is_math(rows):
    (row,) = rows("energy --op matmul:8192x8192x8192")
    assert row["matrix_j"] > 0.45 * row["joules"] > 3 * row["l2_j"]


def test_every_part_of_an_instructions_energy():
    """HMMA does 16 x 8 x 16 FMAs on fp16 operands, which take half a register each."""
    hmma = hwperf.energy()[1]
    assert_fields(
        hmma,
        math_j=(1.1 + 0.9) * 1e-12, operands_j=(256 + 128) / 2 * 2e-12 / 2048,
        accumulator_j=2 * 128 * 2e-12 / 2048, instruction_j=50e-12 / 2048,
    )  # fmt: skip


def test_at_half_the_voltage_the_chip_pays_a_quarter_of_each_price(rows, constants):
    """The add moves 1.2 GB, and the cap of 20 W leaves 10 W for that. DRAM keeps its voltage."""
    path = constants("elementwise", prices=PRICES)
    (row,) = rows("energy --op add:1e8 --set power=20W --calibration", path)
    vector_j, l2_j, dram_j = 1e8 * 8e-12 / 4, 1.2e9 * 4e-11 / 4, 1.2e9 * 1e-10
    assert (row["vector_j"], row["l2_j"], row["dram_j"]) == approx((vector_j, l2_j, dram_j))
    assert (row["time_s"], row["watts"]) == approx(((vector_j + l2_j + dram_j) / 10, 20))


def test_a_familys_scale_multiplies_the_prices_on_the_chip(rows, constants):
    path = constants("library", prices=PRICES, energy_scale=3)
    (row,) = rows("energy --op matmul:1024x1024x1024 --set power=null --calibration", path)
    assert row["matrix_j"] == approx(3 * 2 * 1024**3 * 1e-12)
