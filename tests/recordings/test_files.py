"""These tests check how a user's file of measurements is read, or why it is refused."""

import json
import zipfile

import pytest
from pytest import approx

from tests.conftest import CASES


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
