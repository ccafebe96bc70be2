"""These tests check what the columns of a user's file of shapes mean."""

import pytest
from pytest import approx

import hwperf
from tests.conftest import CASES


def test_tritons_names_for_warps_and_stages_are_read(rows):
    """Five stages of (128 + 256) x 64 x 2 B are 245,760 B, and an SM gives a block 232,448."""
    (row,) = rows("matmul --shapes", CASES / "num-warps.csv")
    assert (row["warps"], row["stages"], row["fits"]) == (4, 5, False)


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


@pytest.mark.parametrize("form", ["csv", "json"])
def test_an_answer_reads_back_as_the_same_cases(cli, rows, written, form):
    command = (
        "estimate attention:2x8x1x576,latent=512,kv_len=999,count=3 causal-attention:1x4x99x64 "
        "attention:1x8x512x64,bm=64,bn=32,window=9 conv:2x8x8x9x3,padding=0,layout=nhwc,label=a "
        "matmul:99x64x64,groups=4,b_dtype=int8,bias elementwise:99,inputs=0 experts:9x64x64x8x2 "
        "all-reduce:8MiBx8,count=2,label=sum reduction:9x9,along=columns "
        "attention:1x1x9x16,backend=naive"
    )
    saved = written(f"saved.{form}", cli(command, "--format", form).out)
    assert rows("estimate --shapes", saved) == rows(command)
    assert [(r["label"], r["count"]) for r in rows(command) if "ranks" in r] == [("sum", 2)]


def test_a_column_may_mean_what_its_operation_needs(rows, written):
    table = "op,rows_or_batch,cols_or_seq,heads,head_dim,backend\n"
    table += "softmax,9,64,,,\nattention,2,64,8,64,sdpa-default"
    softmax, attention = rows("estimate --shapes", written("x.csv", table))
    assert (softmax["rows"], softmax["cols"], attention["batch"], attention["q_len"]) == (
        9,
        64,
        2,
        64,
    )
