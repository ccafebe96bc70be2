"""`validate` scores the model against measurements."""

from pytest import approx

import hwperf
from tests.conftest import CASES


def test_rows_above_the_peak_are_explained(as_json):
    """2 x 8192^3 in 4,658 us is 236 TFLOP/s, and an RTX 5090 is rated at 209.5."""
    path = CASES / "rtx5090-above-bound.csv"
    assert "by up to 13%. That is real" in as_json("validate --hw RTX5090", path).notes
    rates = [row["flops_per_s"] for row in as_json("replay --hw RTX5090", path).rows]
    assert max(rates) == approx(2 * 8192**3 / 4658e-6, rel=1e-3)
    assert "check the chip and the dtype" in as_json("validate --hw L4", path).notes


def test_rows_across_nodes_are_unvalidated(as_json, written):
    path = written("x.csv", "op,ranks,bytes,time_us\nall-reduce,16,1073741824,6000\n")
    notes = as_json("validate", path).notes
    assert "across nodes" in notes and "held-out rows" not in notes


def test_only_a_chip_with_its_own_fit_can_be_flattered(as_json):
    assert "flatter" in as_json("validate h100-add").notes
    assert "flatter" not in as_json("validate h200-add").notes


def test_picks_follow_the_models_order(rows, tmp_path):
    """The model's first choice took 400 us, the best of its five 125, and the best of all 100."""
    ranked = hwperf.tune("2048x2048x2048", top=80)[::12]
    lines = ["m,n,k,bm,bn,bk,warps,stages,time_us"]
    for estimate, time_us in zip(ranked, (400, 300, 200, 500, 125, 100, 600), strict=True):
        t = estimate.tile
        lines.append(f"2048,2048,2048,{t.bm},{t.bn},{t.bk},{t.warps},{t.stages},{time_us}")
    (tmp_path / "tiles.csv").write_text("\n".join(lines))
    (score,) = rows("validate", tmp_path / "tiles.csv")
    assert (score["triton_first_pick"], score["triton_best_of_five"]) == approx((0.25, 0.8))


def test_the_range_is_of_measurements_over_the_estimate(rows, tmp_path):
    """The 21 measurements run from 1.0 to 3.0 times the estimate, in steps of 0.1."""
    estimate_s = hwperf.add(2**24).time_s
    lines = [f"{2**24},{estimate_s * (1 + step / 10)!r}" for step in range(21)]
    (tmp_path / "add.csv").write_text("n,time_s\n" + "\n".join(lines))
    (score,) = rows("validate", tmp_path / "add.csv")
    assert (score["low"], score["high"]) == approx((1.1, 2.9))
    assert score["p95_abs_error"] == approx(1 - 1 / 2.9)
    bound_s = 12 * 2**24 / 3.35e12
    misses = [1 - bound_s / (estimate_s * (1 + step / 10)) for step in range(21)]
    assert score["datasheet_mean_abs_error"] == approx(sum(misses) / 21)


def test_an_estimate_takes_its_range_from_the_calibration(constants):
    check = {"hardware": "H100 SXM5", "timer": "cold", "rows": 9, "mean_abs_error": 0.1}
    path = constants("library", [check | {"low": 0.9, "high": 1.5}])
    estimate = hwperf.matmul("999x1024x1024", calibration=path)
    assert estimate.band_s == approx((0.9 * estimate.time_s, 1.5 * estimate.time_s))


def test_scores_by_hand(rows, tmp_path):
    """The measurements are placed so that the model is 25% slow, right, and 50% fast."""
    lines = ["n,time_s"]
    for n, ratio in ((2**20, 1.25), (2**22, 1), (2**24, 0.5)):
        lines.append(f"{n},{hwperf.add(n).time_s / ratio!r}")
    (tmp_path / "add.csv").write_text("\n".join(lines))
    (score,) = rows("validate", tmp_path / "add.csv")
    assert (score["rows_scored"], score["mean_abs_error"]) == (3, approx(0.25))
    assert (score["median_abs_error"], score["bias"]) == (approx(0.25), approx(-0.25 / 3))


def test_validate_a_chip_scores_its_recordings(cli):
    answer = cli("validate H200 --format json").json
    assert (
        answer["rows"][0]["rows_scored"] == sum(g["rows_scored"] for g in answer["groups"]) > 3000
    )
    assert answer["rows"][0]["mean_abs_error"] < answer["rows"][0]["datasheet_mean_abs_error"] / 5
