"""What an answer says beside its figures: the true cause, and how far to trust it."""

import os
import subprocess
import sys

import pytest
from pytest import approx

import hwperf
from tests.conftest import CASES


@pytest.mark.parametrize(
    "command",
    [
        "show",
        "tile 128x128",
        "launch --block 64",
        "energy",
        "matmul 4096x4096x4096",
        "add 2^20",
        "estimate softmax:64x64",
        "tune 512x512x512",
        "comm all-reduce --bytes 1MB --ranks 2",
        "overlap gemm-all-reduce 512x512x512 --ranks 2",
        "replay h100-add",
        "validate h100-add",
    ],
)
def test_each_chip_that_is_named_is_answered(rows, command):
    both = rows(command, "--hw", "A100", "--hw", "H100")
    assert both == rows(command, "--hw", "A100") + rows(command, "--hw", "H100")


@pytest.mark.parametrize("command", ["matmul 512x512x512", "replay h100-add", "validate h100-add"])
def test_a_plot_has_every_chip(cli, tmp_path, command):
    assert cli(command, "--hw", "A100", "--hw", "H200", "--plot", tmp_path / "p.svg").code == 0
    drawn = (tmp_path / "p.svg").read_text(encoding="utf-8")
    assert "A100" in drawn and "H200" in drawn


def test_an_option_that_is_repeated_gets_a_note(as_json):
    answer = as_json("matmul 64x64x64 --dtype fp32 --dtype fp16")
    assert answer.rows[0]["dtype"] == "fp16" and "--dtype takes one value" in answer.notes
    assert "takes one value" not in as_json("matmul 64x64x64 --hw A100 --hw H100").notes


def test_with_one_stage_a_and_b_share_an_mi300xs_memory(rows):
    """Compiled for gfx942, this tile takes what B does: 256 x 128 x 2 B."""
    (row,) = rows("tile 128x256x128 --hw MI300X --stages 1 --dtype fp16")
    assert (row["shared_bytes"], row["fits"]) == (65_536, True)


@pytest.mark.parametrize(("chip", "tops"), [("A100", 1248), ("T4", 260), ("RTX4090", 1321.2)])
def test_int4_peaks_are_the_data_sheets(chip, tops):
    assert hwperf.peak(chip, dtype="int4")[0].flops_per_s == approx(tops * 1e12, rel=0.005)


def test_output_is_utf8_whatever_the_locale_says():
    command = [sys.executable, "-m", "hwperf", "matmul", "4096x4096x4096"]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "gbk"})
    assert "139 µs" in shown.decode("utf-8")


@pytest.mark.parametrize(
    ("shape", "options", "cause", "padded"),
    [
        ("16x248077x2560", "--layout nt", "8 does not divide N = 248077", "16x248080x2560"),
        ("2304x1544x4096", "--tile 256x128 --hw A100", "16 does not divide N", "2304x1552x4096"),
    ],
)
def test_misalignment_is_named_with_the_padded_time(cli, shape, options, cause, padded):
    before, after = cli(f"matmul {shape} {padded} {options} --format json").rows
    assert before["limiter"] == "alignment" != after["limiter"]
    text = cli(f"matmul {shape} {options}").text
    assert cause in text and f"Padded to {padded}, it takes {after['time_s'] * 1e6:.0f} µs" in text


def test_data_that_stays_in_l2_is_not_limited_by_dram(cli, rows):
    command = "add 2^18 --hw L4 --timer graph"
    assert rows(command)[0]["limiter"] == "l2"
    assert "stays in L2" in cli(command).text and "of the bound" not in cli(command).text


def test_work_that_exceeds_the_memory_says_so(cli, rows):
    assert rows("add 2^40")[0]["time_s"] > 12 * 2**40 / 3.35e12
    assert "its 12 TiB exceed the 80 GiB" in cli("add 2^40").text
    assert "its 96 GiB exceed the 80 GiB" in cli("matmul 2^17x2^17x2^17").text
    assert "exceed" not in cli("add 2^32").text


def test_rows_above_the_peak_are_explained(as_json):
    """2 x 8192^3 in 4,658 us is 236 TFLOP/s, and an RTX 5090 is rated at 209.5."""
    path = CASES / "rtx5090-above-bound.csv"
    assert "by up to 13%. That is real" in as_json("validate --hw RTX5090", path).notes
    assert "check the chip and the dtype" in as_json("validate --hw L4", path).notes


def test_a_small_grid_leaves_the_chip_empty(cli):
    assert "131 of its 132 SMs have nothing to run" in cli("launch --block 3 --grid 1").text
    assert "empty" not in cli("launch --block 3 --grid 1e6").text


@pytest.mark.parametrize("name", ["H30", "MI350X", "A30", "B300"])
def test_another_chip_is_no_misspelling(refusal, name):
    message = refusal("peak", name)
    assert "Did you mean" not in message and "To add a chip" in message


@pytest.mark.parametrize(
    ("name", "meant"), [("H1OO", "H100"), ("MI300", "MI300X"), ("1H00", "H100")]
)
def test_a_misspelling_gets_a_suggestion(refusal, name, meant):
    assert f"Did you mean {meant}" in refusal("peak", name)


def test_rows_across_nodes_are_unvalidated(as_json, written):
    path = written("x.csv", "op,ranks,bytes,time_us\nall-reduce,16,1073741824,6000\n")
    notes = as_json("validate", path).notes
    assert "across nodes" in notes and "held-out rows" not in notes


def test_int8_is_unvalidated(as_json):
    answer = as_json("matmul 4096x4096x4096 --dtype int8")
    assert "never been validated in int8" in answer.notes and "Mean error" not in answer.notes
    assert not answer.rows[0]["validated"]


def test_only_a_chip_with_its_own_fit_can_be_flattered(as_json):
    assert "flatter" in as_json("validate h100-add").notes
    assert "flatter" not in as_json("validate h200-add").notes
