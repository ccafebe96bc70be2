"""Options that every command shares: several chips, and an option that is given twice."""

import pytest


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
