"""The Python API: its types, tables in and out, and estimates that add up."""

import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import hwperf
from tests.conftest import ROOT, python

SHAPES = [(64, 128, 256), (4096, 1024, 512)]
FRAME = pd.DataFrame(SHAPES, columns=["M", "N", "K"])


def test_every_public_name_is_there():
    assert all(getattr(hwperf, name).__name__ == name for name in hwperf.__all__)
    assert isinstance(hwperf.matmul("9x9x9"), hwperf.MatmulEstimate)


def test_a_misspelt_name_fails_a_type_check():
    code = "import hwperf; hwperf.matmull; hwperf.matmul('9x9x9').time; hwperf.peak()[0].dtype"
    complaints = python(
        "-m",
        "mypy",
        "--config-file=",
        "--follow-imports=silent",
        "--cache-dir",
        ROOT / ".mypy_cache",
        "-c",
        code,
    ).out
    assert '"matmull"' in complaints and 'no attribute "time"' in complaints
    assert "Found 2 errors" in complaints


@pytest.mark.parametrize(
    "table",
    [
        FRAME,
        FRAME.astype(float),
        FRAME.to_numpy(),
        FRAME.to_records(),
        FRAME.to_dict("records"),
        FRAME.to_dict("list"),
        np.array(SHAPES, float),
        iter(SHAPES),
    ],
    ids=lambda table: type(table).__name__,
)
def test_matmuls_takes_any_table(table):
    assert [(e.problem.m, e.problem.n, e.problem.k) for e in hwperf.matmuls(table)] == SHAPES


def test_a_tables_columns_override_the_arguments():
    frame = FRAME.assign(dtype=["fp32", None], bm=[None, 64], bn=[None, 32])
    first, second = hwperf.matmuls(frame, dtype="fp16")
    assert (first.problem.dtype, first.tile) == ("fp32", None)
    assert (second.problem.dtype, str(second.tile)) == ("fp16", "64x32x64")
    with pytest.raises(hwperf.HwperfError, match="row 1: column k has no value"):
        hwperf.matmuls([{"m": 1, "n": 1, "k": 1}, {"m": 1, "n": 1}])


def test_results_become_a_dataframe(monkeypatch):
    results = hwperf.matmuls(FRAME)
    frame = results.to_pandas()
    assert frame[["m", "n", "k"]].to_numpy().tolist() == [list(shape) for shape in SHAPES]
    assert list(frame.time_s) == [e.time_s for e in results]
    assert hwperf.tile("64x64").to_pandas().stage_bytes.item() == 16 * 1024
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(hwperf.HwperfError, match="This needs pandas"):
        results.to_pandas()


def test_estimates_of_any_operations_add_up():
    parts = [
        hwperf.matmul("4096x4096x4096"),
        hwperf.add(2**20),
        hwperf.comm("p2p", bytes=9, ranks=2),
    ]
    assert all(sum(e.parts_s.values()) == approx(e.time_s) for e in parts)
    whole = sum(parts) + 99 * parts[1]
    for name in ("time_s", "bound_time_s"):
        product, add, send = (getattr(e, name) for e in parts)
        assert getattr(whole, name) == approx(product + 100 * add + send)
    assert whole.parts_s["add:1048576"] == approx(100 * parts[1].time_s)
    assert whole.band_s[0] < whole.time_s < whole.band_s[1]
    assert (whole.limiter, sum(parts).limiter) == (parts[1].limiter, "matrix")
    assert [origin.chips for origin in whole.origins] == [("H100 SXM5",)]


def test_a_total_needs_one_chip_and_kernels_that_fit():
    whole = hwperf.add(9) + hwperf.matmul("9x9x9", tile="256x256x256")
    assert (whole.fits, whole.time_s, whole.limiter) == (False, None, "does not fit")
    with pytest.raises(hwperf.HwperfError, match="cannot be added up"):
        hwperf.add(9) + hwperf.add(9, hw="A100")


def test_estimate_answers_each_row_in_order(cli, tmp_path):
    (tmp_path / "ops.csv").write_text(
        "op,m,n,k,bytes,ranks\ngate,,99,,,\nall-gather,,,,1024,4\nmatmul,8,16,32,,\n"
    )
    answer = cli("estimate add:2^24 --format json --shapes", tmp_path / "ops.csv").json
    assert [row["op"] for row in answer["rows"]] == ["add", "gate", "all-gather", "matmul"]
    assert answer["rows"][0]["bound_time_s"] == approx(12 * 2**24 / 3.35e12)
    assert answer["total"]["time_s"] == approx(sum(row["time_s"] for row in answer["rows"]))
    assert "Did you mean attention?" in cli("estimate atention:1x1x64x64").err


def test_the_layers_below_an_operation_name_none():
    layers = ("evaluate", "measure", "report")
    sources = [path for name in layers for path in (ROOT / "hwperf" / name).rglob("*.py")]
    names = (
        '"matmul"',
        '"add"',
        '"gate"',
        '"softmax"',
        '"all-reduce"',
        '"elementwise"',
        '"collective"',
    )
    assert [p.name for p in sources if any(n in p.read_text("utf-8") for n in names)] == []
