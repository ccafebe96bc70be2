"""These tests check the energy of a kernel, and how the power cap slows it down."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf


def only_flops(matrix_flop_j, lowest_voltage):
    """Prices under which 600 of an H100's 700 W go to the matrix FLOPs, or very nearly."""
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
