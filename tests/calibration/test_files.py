"""Calibration files of earlier releases still open, and saving one harms no other file."""

import csv
import json

import pytest
from pytest import approx

import hwperf
from hwperf.calibration.files import read_calibration
from hwperf.recordings.files import parse_recording, save_recording
from tests.conftest import CASES, DATA

STORED = DATA / "version-1"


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


def test_version_1_files_open_whole(rows, tmp_path):
    """These files stand for users' own. Never edit them: migrate them as they are read."""
    assert (
        rows("peak --dtype bf16", STORED / "spec.yaml")[0]["flops_per_s"]
        == 100 * 4 * 512 * 2 * 1.5e9
    )
    constants = read_calibration(STORED / "calibration.yaml").families["library"].constants
    assert len(constants) == 19 and constants["launch_cold_s"] > 0
    assert rows("matmul 64x64x64 --calibration", STORED / "calibration.yaml")[0]["time_s"] > 0
    text = (STORED / "recording.json").read_text()
    save_recording(parse_recording(text, "stored"), tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == text


ADDS = "n,time_us\n1024,5\n16777216,72\n134217728,530\n"


def test_times_in_the_wrong_unit_are_not_fitted(refusal, as_json, written, tmp_path):
    saved = tmp_path / "c.yaml"
    assert "should be time_ms" in refusal("calibrate", CASES / "ms-as-us.csv", "--save", saved)
    slow = written("slow.csv", ADDS.replace("time_us", "time_ms"))
    assert "unit is probably wrong" in refusal("calibrate", slow, "--save", saved)
    assert not saved.exists()
    assert "should be time_ms" in as_json("validate", CASES / "ms-as-us.csv").notes


def test_save_replaces_no_measurements_and_no_spec(refusal, written):
    first, second = written("a.csv", ADDS), written("b.csv", ADDS)
    base, child = written("base.yaml", "extends: H100"), written("child.yaml", "extends: base.yaml")
    assert "not a calibration" in refusal("calibrate --save", first, second)
    assert "not a calibration" in refusal("calibrate", first, "--hw", child, "--save", base)
    assert "not a recording" in refusal("measure --save", first)
    assert (first.read_text(), base.read_text()) == (ADDS, "extends: H100")


def test_save_replaces_an_earlier_calibration(rows, written):
    saved = written("c.yaml", (DATA / "version-1" / "calibration.yaml").read_text())
    rows("calibrate", written("adds.csv", ADDS), "--save", saved)
    assert "adds.csv" in saved.read_text()


def test_files_leave_no_sweep_to_record(refusal, written, tmp_path):
    targets = ("--save", tmp_path / "c.yaml", "--record", tmp_path / "r.json")
    assert "there is no sweep" in refusal("calibrate", written("a.csv", ADDS), *targets)
