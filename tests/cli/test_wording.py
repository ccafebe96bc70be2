"""A command names the cause of a refusal, and describes each chip in its own terms."""

import re

import pytest


@pytest.mark.parametrize(
    "command",
    ["peak", "roofline", "tile", "add 2^20 --block 512", "matmul 99x999x999", "tune 512x512x512"],
)
def test_it_speaks_in_its_own_words(cli, command):
    assert not re.search(r"\bSMs?\b|[Ww]arp|[Ss]hared", cli(f"{command} --hw 910B3").text)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("peak V100 --dtype bf16", "has no bf16. Choose from"),
        ("peak --dtype quad", "Unknown dtype"),
        ("peak --clock 1.83", "give it a unit"),
        ("peak --format xml", "Unknown format"),
        ("roofline --op fft:3", "Unknown operation"),
        ("roofline --op matmul:3x3", "MxNxK"),
        ("roofline --flops 1e9", "both flops and bytes"),
        ("roofline --flops nan --bytes 1", "flops"),
        ("roofline --time 1us", "one --time for each"),
        ("energy --node 3nm", "Unknown node"),
        ("tile 128", "not a tile"),
        ("tile 0x64", "at least 1"),
        ("tile 64x64 --stages 1e9", "at most"),
        ("launch --block 1,2,3,4", "not a block"),
        ("launch --block 32 --thread-index 32", "lies outside"),
        ("launch", "--block"),
        ("matmul", "--shapes"),
        ("matmul 1x1x1e30", "at most"),
        ("matmul 8x8x8 --stages 3", "belong to a tile"),
        ("add -- -5", "at least 1"),
        ("add 1.5", "whole number"),
        ("tune 8x8x8 --tuned --hw A100", "need Hopper"),
        ("comm all-reduce --bytes 1MB --ranks 1", "at least 2"),
        ("comm all-reduce --bytes 1MB --ranks 12 --nodes 5", "divide evenly"),
        ("overlap gemm 8x8x8 --ranks 2", "Unknown pattern"),
        ("validate T4", "No recording of T4"),
        ("validate absent.csv", "no such file"),
        ("peak --plot x.gif", "must end in"),
        ("replay --plot x.png", "nothing to draw"),
    ],
)
def test_bad_input(cli, command, cause):
    outcome = cli(command)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err
