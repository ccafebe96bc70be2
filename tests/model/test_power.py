"""These tests check the energy of a kernel, and how the power cap slows it down."""

import math
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.hardware.parts import UnitKind
from hwperf.model.power import Activity, flop_weight, is_power_limited, settled_joules, throttle
from tests.round_numbers import POWER, assert_fields, in_arrays, in_floats, round_chip


def only_flops(matrix_flop_j, lowest_voltage):
    """Gives prices under which nearly 600 of an H100's 700 W go to the matrix FLOPs."""
    rest = {"shared_byte_j": 1e-13, "l2_byte_j": 1e-12, "dram_byte_j": 1e-11, "static_w": 100}
    return rest | {"matrix_flop_j": matrix_flop_j, "lowest_voltage": lowest_voltage}


def test_power_goes_as_the_clock_cubed(rows, constants):
    """At 900 TFLOP/s and 5.33 pJ it would draw 8 x 600 W, so the clock halves."""
    prices = only_flops(8 * 600 / 900e12, 0.4)
    path = constants("library", prices=prices, matrix_efficiency=900 / 989.4)
    (row,) = rows("matmul 16384x16384x16384 --timer sustained --calibration", path)
    assert (row["flops_per_s"], row["limiter"]) == (approx(450e12, rel=0.02), "power")


def test_at_the_lowest_voltage_the_energy_stays(rows, constants):
    """A FLOP takes 0.8^2 of 9 pJ however slowly it runs."""
    path = constants("energy", **only_flops(9e-12, 0.8))
    (row,) = rows("matmul 16384x16384x16384 --timer sustained --calibration", path)
    assert row["flops_per_s"] == approx(600 / (0.64 * 9e-12), rel=0.01)


def test_a_short_burst_partly_escapes_the_cap(constants):
    """Its energy needs 2 x 4096^3 x 9 pJ / 600 W = 2.06 ms, of which 1.88 are overdraft."""
    path = constants("library", prices=only_flops(9e-12, 1), burst_s=1.88e-3)
    short, settled = (
        hwperf.matmul("4096x4096x4096", timer=timer, calibration=path).parts_s["power"]
        for timer in ("graph", "sustained")
    )
    assert (short, settled) == approx((0.94e-3, 1.88e-3), rel=0.02)


def test_a_batch_moves_and_burns_as_much_as_its_products(constants):
    """Each of 4,096 products reads 2 x 512^2 values and writes 512^2."""
    path = constants("energy", **only_flops(9e-12, 1))
    shapes = [{"batch": 4096, "m": 512, "n": 512, "k": 512}]
    (estimate,) = hwperf.matmuls(shapes, timer="sustained", calibration=path)
    assert estimate.dram_bytes == approx(4096 * 3 * 512**2 * 2, rel=0.01)
    assert estimate.time_s == approx(4096 * 2 * 512**3 * 9e-12 / 600, rel=0.01)


def test_the_power_cap_holds_an_l40s_near_its_published_rate():
    rate = hwperf.matmul("8192x8192x8192", hw="L40S", timer="graph").flops_per_s
    assert rate == approx(195e12, rel=0.15)


sides = st.integers(1, 64) | st.integers(1, 4096).map(lambda n: 16 * n)


@pytest.mark.parametrize("power", ["100W", "350W", "700W"])
@pytest.mark.parametrize("op", ["matmul:8192x8192x8192", "add:2^28", "softmax:16384x8192"])
def test_energy_and_the_sustained_timer_agree(rows, op, power):
    (timed,) = rows(f"estimate {op} --timer sustained --set power={power}")
    (priced,) = rows(f"energy --op {op} --set power={power}")
    assert priced["time_s"] == approx(timed["time_s"])
    assert priced["watts"] <= float(power[:-1]) * (1 + 1e-9)
    parts = [value for key, value in priced.items() if key.endswith("_j")]
    assert min(parts) > 0 and sum(parts) == approx(priced["joules"])


def test_100_watts_buy_few_flops():
    """The probes put a FLOP at 0.88 pJ, and at two thirds of the voltage it still takes 0.37."""
    capped = hwperf.load("H100", "power=100W")
    assert hwperf.matmul("8192x8192x8192", hw=capped).flops_per_s < 100 / 0.37e-12 / 2


@given(st.tuples(sides, sides, sides), st.integers(50, 900), st.integers(1, 500))
def test_less_power_and_longer_runs_never_speed_a_matmul_up(shape, watts, more):
    low, high = (hwperf.load("H100", {"power": w}) for w in (watts, watts + more))

    def time_s(hw, timer):
        return hwperf.matmul(shape, hw=hw, timer=timer).time_s

    assert math.inf > time_s(low, "sustained") >= time_s(low, "graph") * (1 - 1e-9)
    assert time_s(low, "graph") >= time_s(high, "graph") * (1 - 1e-9)


@pytest.mark.parametrize(
    ("unit", "dtype", "weight"),
    [
        (UnitKind.MATRIX, "bf16", 1),
        (UnitKind.MATRIX, "fp16", 1.14),
        (UnitKind.MATRIX, "fp8", 8 / 16),
        (UnitKind.MATRIX, "tf32", 32 / 16),
        (UnitKind.VECTOR, "fp32", 1),
        (UnitKind.VECTOR, "fp16", 16 / 32),
    ],
)
def test_a_flop_costs_in_proportion_to_its_width(unit, dtype, weight):
    """The matrix unit's price is for bf16, and the vector unit's is for fp32."""
    assert flop_weight(unit, dtype) == weight


def test_an_fp8_matmul_spends_half_the_energy_of_a_bf16_one_on_its_flops(rows, constants):
    """A bf16 FLOP is priced at 1 pJ, and without a cap the voltage stays at its top."""
    command = "energy --op matmul:1024x1024x1024 --set power=null --calibration"
    path = constants("library", prices={"matrix_flop_j": 1e-12}, energy_scale=1)
    found = [rows(command, path, "--dtype", dtype)[0]["matrix_j"] for dtype in ("bf16", "fp8")]
    assert found == approx([2 * 1024**3 * 1e-12, 2 * 1024**3 * 0.5e-12])


# The chip spends 2 x (1 + 0.8 + 0.5 + 0.4) = 5.4 J on this work, and DRAM spends 0.6 J.
WORK = {
    "matrix_flops": 1e12, "vector_flops": 1e11, "shared_bytes": 1e11, "l2_bytes": 1e10,
    "dram_bytes": 6e9, "uncapped_s": 5e-3, "clocked_s": 4e-3, "sustained": True,
}  # fmt: skip


def capped(power, **changes):
    work = in_arrays(Activity, **WORK | changes)
    return in_floats(throttle(round_chip({"power": power}), POWER, work))


def test_every_term_of_the_cap():
    """400 W are spare, and the cube root of 5.4 J x (4 ms)^2 / 400 W is 6 ms."""
    assert_fields(
        capped("500 W"),
        chip_j=5.4, dram_j=0.6, slowed_s=6e-3 + 0.6 / (3 * 400),
        lowest_voltage_s=(5.4 * 0.5**2 + 0.6) / 400, settled_s=6.5e-3, lost_s=6.5e-3 - 5e-3,
    )  # fmt: skip


def test_a_burst_sees_a_share_of_the_loss():
    """6 J need 15 ms at 400 W, so the overdraft is 10 ms, against a `burst_s` of 30 ms."""
    assert_fields(
        capped("500 W", sustained=False), overdraft_s=10e-3, lost_s=1.5e-3 * 10 / (10 + 30)
    )


def test_work_under_the_cap_loses_nothing():
    assert_fields(capped("500 W", uncapped_s=0.02), overdraft_s=0, settled_s=0.02, lost_s=0)


def test_static_power_is_at_most_half_the_cap():
    assert (capped("500 W").static_w, capped("120 W").static_w) == (100, 60)


@pytest.mark.parametrize(("power", "joules"), [(None, 6 + 100 * 5e-3), ("500 W", 500 * 6.5e-3)])
def test_a_launch_spends_what_it_wants_or_what_the_cap_allows(power, joules):
    assert settled_joules(round_chip({"power": power}), capped(power)) == approx(joules)


def test_power_is_the_limiter_once_it_costs_15_percent_of_the_time():
    """Beside 5 ms of work, 0.8 ms is 14% of the whole and 1 ms is 17%."""
    found = [is_power_limited(replace(capped("500 W"), lost_s=lost_s)) for lost_s in (0.8e-3, 1e-3)]
    assert found == [False, True]
