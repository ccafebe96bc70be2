"""`--set` changes one figure of a chip, and nothing else."""

import pytest

import hwperf
from hwperf.cli.commands import COMMANDS
from hwperf.hardware.catalogue import shipped

every_chip = pytest.mark.parametrize("hw", shipped(), ids=lambda hw: hw.name)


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
    assert {row["cores"] for row in rows("peak --set cores=2")} == {2}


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
