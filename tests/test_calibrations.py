"""Priors, bounds, borrowing, and calibration files from earlier releases."""

import csv
import json
from types import SimpleNamespace

import pytest
import yaml
from pytest import approx

import hwperf
from hwperf.calibration.borrowing import lookup_for
from hwperf.calibration.error_bands import RANGES_FILE
from hwperf.calibration.files import families, read_calibration, shipped_calibrations
from hwperf.calibration.scoring import compare
from hwperf.recordings import runner
from hwperf.recordings.sources import shipped_by_name
from tests.conftest import DATA, ROOT, python

STORED = DATA / "version-1"
PRIORS = ROOT / "specs" / "priors"


def adds(written, bytes_per_us):
    lines = "".join(f"{2**power},{9 + 12 * 2**power / bytes_per_us}\n" for power in range(12, 30))
    return written("adds.csv", "n,time_us\n" + lines)


def test_calibrate_warns_of_a_constant_on_its_bound(as_json, written, tmp_path):
    """An H100's memory gives 3.35 TB/s."""
    too_fast, usual = (
        as_json("calibrate", adds(written, rate), "--save", tmp_path / "c.yaml").notes
        for rate in (4e6, 3e6)
    )
    assert "Warning" in too_fast and "elementwise.dram_efficiency = 1" in too_fast
    assert "dram_efficiency" not in usual


def test_a_prior_is_kept_and_never_scored(rows, written, tmp_path):
    saved, prior = tmp_path / "c.yaml", PRIORS / "host-time.yaml"
    (score,) = rows("calibrate", adds(written, 3e6), "--prior", prior, "--save", saved)
    fitted = read_calibration(saved).families
    assert score["rows_scored"] == 18 and fitted["library_fp32"].held_out == ()
    assert fitted["elementwise"].priors == ("launch_cold_s",)
    assert fitted["elementwise"].constants["launch_cold_s"] == 4.6e-6  # where the rows say 9


def test_a_prior_of_version_1_is_refused(refusal, written, tmp_path):
    files = ("--prior", STORED / "calibration.yaml", "--save", tmp_path / "c.yaml")
    assert "--prior: needs `schema_version: 2`" in refusal("calibrate", adds(written, 3e6), *files)
    assert "--prior: needs" in refusal("calibrate", *files)  # before any device is swept


def test_the_ascend_recording_holds_only_measurements(as_json):
    recording = shipped_by_name()["ascend-published"]
    assert [row.problem.op for row in recording.rows] == ["matmul"] * 15 + ["add"] * 3
    answer = as_json("comm all-reduce --bytes 1GiB --ranks 8 --hw 910B2")
    assert not answer.rows[0]["validated"] and "not fitted" in answer.notes
    assert answer.rows[0]["bus_bytes_per_s"] == approx(126e9, rel=0.05)  # as published
    assert answer.rows[0]["time_high_s"] > 1.3 * answer.rows[0]["time_s"]


def test_no_check_repeats_a_matmul_of_the_fit():
    recordings = shipped_by_name()

    def matmuls(*names):
        rows = (row for name in names for row in recordings[name].rows)
        return {row.problem for row in rows if row.problem.op == "matmul"}

    fitted = [name for c in shipped_calibrations() for name in c.data if name in recordings]
    assert len(fitted) == 18
    assert matmuls(*fitted) & matmuls("h100-sweep", "h200-sweep", "h100-matmul-batched") == set()


def test_the_shipped_prices_follow_from_the_probes(tmp_path):
    """By hand from two probes under the cap: 33 SMs more add 33 / 66 of a rate, and some watts."""
    path = tmp_path / "prior.yaml"
    assert python("benchmarks/energy_prices.py", PRIORS / "h100-probes.csv", path).code == 0
    prices = read_calibration(path).families["energy"].constants
    assert prices.items() <= lookup_for(hwperf.load("H100"))(families()["energy"]).values.items()
    assert prices["vector_flop_j"] == approx((290.56 - 205.66) / 10.34e12, rel=0.05)
    assert prices["l2_byte_j"] == approx((367.81 - 244.46) / 2.939e12, rel=0.05)


@pytest.mark.parametrize(
    ("chip", "lender"),
    [
        ("H800", "borrowed from H100 SXM5"),
        ("A40", "borrowed from L40S"),
        ("A100 PCIe 40GB", "borrowed from A100 SXM4 80GB"),
        ("L20", "borrowed from L40S and RTX 4090"),
        ("MI325X", "generic, from A100"),
    ],
)
def test_a_chip_borrows_from_its_nearest_relative(rows, chip, lender):
    (row,) = rows("matmul 512x512x512 --hw", chip)
    assert row["calibration"].startswith(lender) and not row["validated"]


def test_a_new_architecture_does_not_inherit_a_lender(written):
    assert (
        hwperf.load(written("x.yaml", "extends: H800\narchitecture: Next\n")).borrows_from is None
    )


def test_inline_ecc_costs_a_borrower_bandwidth():
    """The two differ in little else, and both borrow the L4's add."""
    shares = [hwperf.add(2**28, hw=hw) for hw in ("L40", "RTX 6000 Ada")]
    assert [e.bound_time_s / e.time_s for e in shares] == approx([0.786, 0.786 / 0.85], rel=0.01)


def test_borrowed_static_power_goes_with_cores_and_clock(rows):
    (row,) = rows("energy --op add:2^26 --set cores=66 --set clock=990MHz")
    assert row["static_j"] / row["time_s"] == approx(120 / 4)  # the probes found 120 W


def test_a_borrowed_range_is_what_borrowing_has_been_worth(rows):
    far = yaml.safe_load(RANGES_FILE.read_text())["far"]["library"]
    (own,), (lent,) = (rows("matmul 4096x4096x4096 --hw", hw) for hw in ("L40S", "A40"))
    assert lent["time_high_s"] / lent["time_s"] == approx(far["high"])
    assert far["high"] > own["time_high_s"] / own["time_s"] and {"T4", "V100 SXM2"} < {
        *far["chips"]
    }


def test_that_range_holds_an_h100_which_has_only_other_chips_to_go_by():
    hw = hwperf.load("H100")
    lookup = lookup_for(hw, None, frozenset({"H100 SXM5", "H200 SXM"}))
    compared = compare(hw, shipped_by_name()["h100-sweep"].rows, lookup)
    library = [c for c in compared if c.constants.family.name == "library"]
    bands = [c.constants.interval(c.predicted, c.sample.timer) for c in library]
    inside = [low < c.measured < high for c, (low, high) in zip(library, bands, strict=True)]
    assert library[0].constants.origin.basis == "generic" and sum(inside) > 0.9 * len(inside)


def test_list_gives_each_chips_evidence(rows, cli):
    evidence = {row["hardware"]: row["evidence"] for row in rows("list")}
    chips = ("B200", "H200 SXM", "L4", "H20", "MI325X")
    assert [evidence[c] for c in chips] == ["fitted", "checked", "partial", "borrowed", "generic"]
    assert "H100 SXM5 Hopper 132 989.4 80 GiB 3.35 fitted 6%" in cli("list").text


with (STORED / "answers.csv").open() as file:
    RELEASED_ANSWERS = list(csv.DictReader(file))


@pytest.mark.parametrize("row", RELEASED_ANSWERS, ids=lambda row: "-".join(row.values()))
def test_a_version_1_calibration_keeps_its_answers(row):
    settings = {key: row[key] or None for key in ("hw", "dtype", "tile", "timer")}
    estimate = hwperf.matmul(row["shape"], calibration=STORED / row["file"], **settings)
    assert estimate.time_s * 1e6 == approx(float(row["time_us"]), rel=0.1)
    assert all(v <= 1 for k, v in estimate.constants.values.items() if k.endswith("_efficiency"))


def test_version_2_refuses_what_only_version_1_allowed(refusal, written):
    def stored(version, **constants):
        head = {"schema_version": version, "hardware": "x", "architecture": "x", "kind": "gpu"}
        return written(
            "c.yaml", json.dumps(head | {"families": {"library": {"constants": constants}}})
        )

    command = "matmul 64x64x64 --calibration"
    assert "1.5 lies outside 0.1 to 1" in refusal(command, stored(2, l2_efficiency=1.5))
    assert "unknown key" in refusal(command, stored(2, flop_energy_j=1e-12))
    assert "upgrade hwperf" in refusal(command, stored(3))


def test_a_sweep_draws_new_cases_unless_it_is_given_a_seed(monkeypatch):
    drawn = []
    bench = SimpleNamespace(sweep=lambda draw: drawn.append(draw.random()) or iter(()))
    monkeypatch.setattr(runner, "benches", lambda *arguments: {"any": bench})
    runs = [runner.MeasuringRun(None, hwperf.load("H100")) for _ in range(6)]
    for run, seed in zip(runs, (7, 7, None, None, None, None), strict=True):
        runner.sweep(run, None, 1, seed)
    assert drawn[0] == drawn[1] and len(set(drawn)) > 3
    assert "--seed 7" in runs[0].notes[0]
