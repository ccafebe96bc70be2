"""What no chip can do, the one power model, and what-ifs."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.calibration.borrowing import lookup_for
from hwperf.calibration.files import families
from hwperf.cli.commands import COMMANDS
from hwperf.hardware.catalogue import shipped

every_chip = pytest.mark.parametrize("hw", shipped(), ids=lambda hw: hw.name)
sides = st.integers(1, 64) | st.integers(1, 4096).map(lambda n: 16 * n)


@every_chip
def test_no_efficiency_exceeds_one(hw):
    for family in families().values():
        values = lookup_for(hw)(family).values
        assert all(0 < v <= 1 for name, v in values.items() if name.endswith("_efficiency"))


@every_chip
def test_a_result_far_larger_than_l2_must_cross_dram(hw):
    for tile in (None, "64x64x32"):
        estimate = hwperf.matmul("32768x32768x16", hw=hw, tile=tile)
        assert estimate.time_s > 32768**2 * 2 / hw.dram.bandwidth
        assert sum(estimate.parts_s.values()) == approx(estimate.time_s)
        assert estimate.parts_s["tail"] < 0.05 * estimate.time_s


@given(st.tuples(sides, sides, sides), st.sampled_from([None, "64x128x32"]), st.data())
def test_no_cold_estimate_beats_its_bound(shape, tile, data):
    for hw in data.draw(st.lists(st.sampled_from(shipped()), min_size=8, max_size=8)):
        dtype = data.draw(st.sampled_from(hw.dtypes))
        (m, n, _k) = shape
        for estimate in (
            hwperf.matmul(shape, hw=hw, dtype=dtype, tile=tile),
            hwperf.add(m * n, hw=hw),
            hwperf.estimate(f"softmax:{m}x{n}", hw=hw),
        ):
            assert not estimate.fits or estimate.time_s > estimate.bound_time_s


def test_without_an_l2_every_tile_reads_dram():
    """32 x 16 tiles of 128x256 each load (128 + 256) x 4096 values."""
    tiny = hwperf.load("H100", {"l2.capacity": "50 B"})
    estimate = hwperf.matmul("4096x4096x4096", hw=tiny, tile="128x256")
    assert estimate.dram_bytes == approx((512 * 384 * 4096 + 4096**2) * 2)
    usual, starved = (hwperf.matmul("4096x4096x4096", hw=hw) for hw in ("H100", tiny))
    assert starved.time_s > 2 * usual.time_s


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


def test_most_of_a_large_matmuls_energy_is_math(rows):
    (row,) = rows("energy --op matmul:8192x8192x8192")
    assert row["matrix_j"] > 0.45 * row["joules"] > 3 * row["l2_j"]


def test_the_working_derives_what_it_uses(as_json):
    steps = as_json("matmul 8192x8192x8192 --explain").json["steps"]
    assert {"read", "written", "latency", "epilogue", "power_cap"} <= {s["name"] for s in steps}


def test_a_what_if_is_a_spec_that_extends_the_chip(rows, written):
    spec = written("x.yaml", "extends: H100\npower: 350 W\ndram: {bandwidth: 6.7 TB/s}\n")
    command = "matmul 16x28672x4096 8192x8192x8192"
    by_flag = rows(command, "--set", "dram.bandwidth=6.7TB/s", "--set", "power=350W")
    assert [r["time_s"] for r in by_flag] == [r["time_s"] for r in rows(command, "--hw", spec)]
    assert by_flag[0]["hardware"] == "H100 SXM5 (dram.bandwidth=6.7TB/s, power=350W)"
    assert not by_flag[0]["validated"] and rows(command)[0]["hardware"] == "H100 SXM5"


@every_chip
def test_a_what_if_changes_nothing_else(hw):
    before, after = hw.model_dump(), hwperf.load(hw, {"core_name": "unit"}).model_dump()
    differing = {key for key in before if before[key] != after[key]}
    assert differing - {"aliases"} == {"name", "core_name", "borrows_from"}
    for dtype in (None, "fp32"):
        times = [
            hwperf.matmul("4096x4096x4096", hw=chip, dtype=dtype).time_s
            for chip in (hw, hwperf.load(hw, {"core_name": "unit"}))
        ]
        assert times[0] == times[1]


def test_changes_may_be_numbers_lists_and_nulls():
    hw = hwperf.load("H100", set={"clock": 1e9, "cores": 100, "matrix.fma_per_clock.half": 256})
    (peak,) = (p for p in hwperf.peak(hw, dtype="fp16") if p.unit == "matrix")
    assert (peak.flops_per_s, peak.published_flops_per_s) == (100 * 4 * 256 * 2 * 1e9, None)
    hw = hwperf.load("H100", ["power = null", "library_tiles=[64x64, 16x32]"])
    assert (hw.power, hw.library_tiles) == (None, ((64, 64), (16, 32)))


def test_every_command_takes_a_what_if(cli, rows):
    assert all("--set" in cli(name, "--help").out for name in COMMANDS)
    for command in ("list", "peak", "replay h100-add", "validate h100-add", "validate 910B2"):
        assert all("(cores=2)" in row["hardware"] for row in rows(command, "--set", "cores=2"))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("power", "is not a change like power=350W"),
        ("dram.bandwith=1TB/s", "dram.bandwith: unknown key. Did you mean"),
        ("power=350", "needs a unit"),
        ("l2.capacity=50", "give the unit"),
        ("power=1W --set power=2W", "set twice"),
        ("dram=1 --set dram.name=x", "set twice"),
        ("clock.top=1GHz", "expected a single value"),
        ("borrows_from=H101", "Unknown hardware"),
    ],
)
def test_a_bad_what_if_names_its_cause(refusal, settings, cause):
    message = refusal(f"peak --set {settings}")
    assert "--set" in message and cause in message
