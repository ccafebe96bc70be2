"""validate, calibrate, and the files that users keep."""

import pytest
from pytest import approx

import hwperf
from hwperf.calibration.files import read_calibration
from hwperf.recordings.files import parse_recording, save_recording
from tests.conftest import DATA, ROOT

STORED = DATA / "version-1"


def test_scores_by_hand(rows, tmp_path):
    """Measurements placed so that the model is 25% slow, right, and 50% fast."""
    lines = ["n,time_s"]
    for n, ratio in ((2**20, 1.25), (2**22, 1), (2**24, 0.5)):
        lines.append(f"{n},{hwperf.add(n).time_s / ratio!r}")
    (tmp_path / "add.csv").write_text("\n".join(lines))
    (score,) = rows("validate", tmp_path / "add.csv")
    assert (score["rows_scored"], score["mean_abs_error"]) == (3, approx(0.25))
    assert (score["median_abs_error"], score["bias"]) == (approx(0.25), approx(-0.25 / 3))


def test_calibrate_recovers_a_known_machine(cli, rows, tmp_path):
    """Its adds take 9 us, plus their bytes at half the datasheet's bandwidth."""
    sizes = [3**power for power in range(6, 19)] + [2**power for power in range(10, 30)]
    lines = (f"{n},{9 + 12 * n / 1.675e6}" for n in sizes)
    (tmp_path / "add.csv").write_text("n,time_us\n" + "\n".join(lines))
    first, second = tmp_path / "1.yaml", tmp_path / "2.yaml"
    (score,) = rows("calibrate", tmp_path / "add.csv", "--save", first)
    assert score["rows_scored"] == len(sizes) and score["mean_abs_error"] < 0.03
    assert rows("add 1e9 --calibration", first)[0]["bytes_per_s"] == approx(1.675e12, rel=0.02)
    assert cli("calibrate", tmp_path / "add.csv", "--save", second).code == 0
    assert first.read_text() == second.read_text()
    # Families that the file lacks keep the shipped constants.
    assert hwperf.matmul("64x64x64", calibration=first).time_s == hwperf.matmul("64x64x64").time_s


def test_the_held_out_error_is_from_fits_that_did_not_see_the_row(rows, tmp_path):
    """Two rows that a fit to both would meet, and that a fit to either cannot."""
    (tmp_path / "add.csv").write_text("n,time_us\n1024,50\n1073741824,20000\n")
    (held_out,) = rows("calibrate", tmp_path / "add.csv", "--save", tmp_path / "c.yaml")
    (seen,) = rows("validate", tmp_path / "add.csv", "--calibration", tmp_path / "c.yaml")
    assert seen["mean_abs_error"] < 0.02 and held_out["mean_abs_error"] > 0.2


def test_the_shipped_ascend_calibration_is_reproducible(rows, tmp_path):
    prior = ROOT / "specs" / "priors" / "910b2.yaml"
    rows("calibrate ascend-published --prior", prior, "--save", tmp_path / "c.yaml")
    again = rows("replay ascend-published --calibration", tmp_path / "c.yaml")
    shipped = rows("replay ascend-published")
    assert [r["predicted_time_s"] for r in again] == approx(
        [r["predicted_time_s"] for r in shipped], rel=0.02
    )


def test_calibrate_does_not_overwrite_its_input(cli, tmp_path):
    (path := tmp_path / "add.csv").write_text("n,time_us\n1,5\n2,5\n")
    assert cli("calibrate", path, "--save", path).code == 2
    assert path.read_text() == "n,time_us\n1,5\n2,5\n"


def test_validate_a_chip_scores_its_recordings(cli):
    answer = cli("validate H200 --format json").json
    assert (
        answer["rows"][0]["rows_scored"] == sum(g["rows_scored"] for g in answer["groups"]) > 3000
    )
    assert answer["rows"][0]["mean_abs_error"] < answer["rows"][0]["datasheet_mean_abs_error"] / 5


def test_kernel_energy_follows_the_sustained_measurements(rows):
    def pj(options):
        return rows(f"energy --op matmul:8192x8192x8192 {options}")[0]["j_per_flop"] * 1e12

    assert (pj(""), pj("--dtype fp32")) == approx((1.02, 13.2), rel=0.15)
    assert pj("--tile 32x64") / pj("--tile 128x256") == approx(3.6, rel=0.15)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"schema_version": 2, "rows": []}', "upgrade hwperf"),
        (
            '{"rows": [{"kernel": "add", "provider": "torch", "timer": "cold"}]}',
            "rows.1: dtype: missing",
        ),
        ('{"rows": [], "rows": []}', "duplicate key"),
        ('{"rows": ' + "[" * 100_000, "nested too deeply"),
        ("n,time_us\n5,0", "line 2: column time_us"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_measurement_files(cli, tmp_path, text, cause):
    (tmp_path / "m.json").write_text(text)
    outcome = cli("validate", tmp_path / "m.json")
    assert outcome.code == 2 and "m.json" in outcome.err and cause in outcome.err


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
