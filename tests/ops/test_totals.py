"""Estimates of any operations add up to a total."""

import pytest
from pytest import approx

import hwperf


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


MIXED = """Layer,count,op,dtype,rows,cols,batch,heads,q_len,head_dim,causal,\
in_channels,out_channels,side,kernel
[red]norm,65,rmsnorm,bf16,2048,4096,,,,,,,,,
=注意力,32,attention,,,,1,32,2048,128,1,,,,
,,conv,,,,8,,,,,64,64,56,3
"""


def test_estimate_keeps_labels_and_counts(as_json, cli, written):
    path = written("model.csv", MIXED)
    answer = as_json("estimate add:2^20,count=0.5,label=softmax softmax:9x9 --shapes", path)
    tallies = [("softmax", 0.5), (None, 1), ("[red]norm", 65), ("=注意力", 32), (None, 1)]
    assert [(r["label"], r["count"]) for r in answer.rows] == tallies
    norm, attention = answer.rows[2:4]
    assert norm["time_s"] == hwperf.rmsnorm("2048x4096", dtype="bf16").time_s
    assert attention["time_s"] == hwperf.attention("1x32x2048x128", causal=True).time_s
    whole_s = sum(r["count"] * r["time_s"] for r in answer.rows)
    assert answer.json["total"]["time_s"] == approx(whole_s) and "Ignored" not in answer.notes
    assert norm["share"] == approx(65 * norm["time_s"] / whole_s)
    assert "65 × [red]norm" in cli("estimate --shapes", path).text
    assert "[red]norm" in hwperf.estimate(shapes=path).parts_s
