"""These tests check the Python API: its names, its types, and tables in and out."""

import sys

import numpy as np
import pandas as pd
import pytest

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


def test_the_layers_below_an_operation_name_none():
    layers = ("recordings", "calibration", "measure", "report")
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
    assert all((ROOT / "hwperf" / name).is_dir() for name in layers)
    assert [p.name for p in sources if any(n in p.read_text("utf-8") for n in names)] == []


def test_two_launches_give_two_rows():
    frame = hwperf.Results([hwperf.launch(256), hwperf.launch(128)]).to_pandas()
    assert list(frame.warps_per_block) == [256 / 32, 128 / 32]
