"""Users' files: what their columns mean, what is refused, and what is never overwritten."""

import json
import zipfile

import pytest
from pytest import approx

import hwperf
from tests.conftest import CASES, DATA

ADDS = "n,time_us\n1024,5\n16777216,72\n134217728,530\n"


def test_tritons_names_for_warps_and_stages_are_read(rows):
    """Five stages of (128 + 256) x 64 x 2 B are 245,760 B, and an SM gives a block 232,448."""
    (row,) = rows("matmul --shapes", CASES / "num-warps.csv")
    assert (row["warps"], row["stages"], row["fits"]) == (4, 5, False)


def test_tritons_names_for_a_tile_are_read(rows):
    found = rows("replay", CASES / "triton-names.csv")
    assert [[r[key] for key in ("bm", "bn", "bk", "warps", "stages")] for r in found] == [
        [32, 32, 32, 2, 2],
        [128, 256, 64, 8, 3],
    ]
    assert [(r["provider"], r["time_s"]) for r in found] == [
        ("triton", approx(1.2e-3)),
        ("triton", approx(186e-6)),
    ]


def test_a_batch_is_used_and_other_columns_are_named(as_json):
    answer = as_json("matmul --shapes", CASES / "batch.csv")
    (row,) = answer.rows
    assert row["bound_time_s"] == approx(32 * 2 * 1024**3 / 989.4e12, rel=1e-3)
    assert row["tiles"] * row["bm"] * row["bn"] == 32 * 1024 * 1024
    assert "batch.csv: time_us." in answer.notes


def test_a_batch_of_thin_products_reads_every_matrix(rows, written):
    (row,) = rows("matmul --shapes", written("x.csv", "batch,m,n,k\n64,16,4096,4096\n"))
    moved = 64 * (16 * 4096 + 4096 * 4096 + 16 * 4096) * 2
    assert row["bound_time_s"] == approx(moved / 3.35e12)
    assert row["bound_time_s"] < row["time_s"] < 1.3 * row["bound_time_s"]


def test_a_program_hears_of_ignored_columns_too(caplog):
    hwperf.matmuls([{"m": 8, "n": 8, "k": 8, "alpha": 1}])
    assert caplog.messages == ["Ignored columns of the table: alpha."]


def test_a_kernels_name_may_be_in_any_case(rows):
    (row,) = rows("replay", CASES / "kernel-case.json")
    assert (row["kernel"], row["flops_per_s"]) == ("matmul", approx(2 * 4096**3 / 177e-6))


def test_an_unknown_kernel_is_an_error(refusal, written):
    text = (CASES / "kernel-case.json").read_text().replace("Matmul", "fft")
    assert "'fft'" in refusal("replay", written("x.json", text))
    assert "'fft'" in refusal("replay", written("x.csv", "kernel,n,time_us\nfft,4096,9\n"))


def test_a_wrong_result_is_not_scored(as_json, written):
    (row,) = json.loads((CASES / "kernel-case.json").read_text())["rows"]
    recording = json.dumps({"rows": [row, row | {"correct": False, "time_s": 1e-3}]})
    table = "m,n,k,correct,time_us\n4096,4096,4096,TRUE,177\n4096,4096,4096,FALSE,1000\n"
    for path in (written("x.json", recording), written("x.csv", table)):
        answer = as_json("validate", path)
        assert answer.rows[0]["rows_scored"] == 1 and answer.rows[0]["mean_abs_error"] < 0.1
        assert "1 row gave a wrong result" in answer.notes


def test_a_bare_capacity_that_is_absurd_asks_for_its_unit(refusal, written):
    message = refusal("peak", CASES / "bare-capacity.yaml")
    assert "like 50 MiB" in message and "like 80 GiB" in message
    in_bytes = written("x.yaml", "extends: H100\nl2: {capacity: 52428800}\n")
    assert hwperf.load(in_bytes).l2.capacity == 50 << 20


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


def test_a_workbook_is_to_be_saved_as_csv(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "times.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    for command in ("validate", "replay", "matmul --shapes"):
        assert "save the sheet as CSV" in refusal(command, tmp_path / "times.xlsx")


@pytest.mark.parametrize("command", ["validate", "matmul --shapes"])
def test_too_many_rows_are_refused_before_any_is_read(refusal, written, command):
    path = written("x.csv", "m,n,k,time_us\n" + "x,x,x,x\n" * 260_000)
    assert "limit of 250,000 rows" in refusal(command, path)


@pytest.mark.parametrize("command", ["replay", "validate", "matmul --shapes", "estimate --shapes"])
@pytest.mark.parametrize("text", ["", " \n\n"])
def test_an_empty_file_is_an_error(refusal, written, command, text):
    assert "found no header row" in refusal(command, written("x.csv", text))


def test_a_missing_time_is_named_by_the_files_own_column(refusal, written):
    path = written("x.csv", "n,time_ms\n4096,\n")
    assert "line 2: column time_ms has no value" in refusal("validate", path)
