"""`tune` ranks the tiles that fit, and prints them for Triton."""

from types import SimpleNamespace

import pytest
from hypothesis import strategies as st

import hwperf

sizes = st.integers(1, 300) | st.integers(1, 4096).map(lambda n: 16 * n) | st.integers(1, 2**24)


@pytest.mark.parametrize("hw", ["H100", "A100", "T4", "MI300X", "910B3"])
def test_tune_lists_what_fits_fastest_first(rows, hw):
    found = rows(f"tune 2048x2048x2048 --top 8 --hw {hw}")
    assert [r["time_s"] for r in found] == sorted(r["time_s"] for r in found) and len(found) == 8
    for r in found:
        sides = (r["bm"], r["bn"], r["bk"])
        assert hwperf.tile(sides, hw=hw, stages=r["stages"], warps=r["warps"]).fits


def test_tune_prints_triton_configs(cli):
    triton = SimpleNamespace(Config=lambda sizes, **options: sizes | options)
    configs = eval(f"[{cli('tune 4096x4096x4096 --triton').out}]", {"triton": triton})
    assert len(configs) == 5 and configs[0]["BLOCK_M"] * configs[0]["BLOCK_N"] == 128 * 256
    assert "num_warps" not in cli("tune 512x512x512 --triton --hw 910B2").out
