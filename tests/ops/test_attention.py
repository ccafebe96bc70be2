"""These tests check attention's FLOPs, bytes and time against hand arithmetic."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.hardware.catalogue import shipped
from tests.conftest import BANDWIDTH, CLOCK_HZ

# 128 x 128 scores, each of 4 x 128 FLOPs, at 4,096 FLOPs a clock of 1.83 GHz; and 16 exponentials.
MATRIX_CYCLES, SOFTMAX_CYCLES = 128 * 128 * 512 / 4096 * 1.98 / 1.83, 128 * 128 / 16


@pytest.mark.parametrize(
    ("spelling", "flops", "moved"),
    [
        ("2x8x100x64", 2 * 8 * 100 * 100 * 4 * 64, 2 * 4 * 8 * 100 * 64 * 2),
        ("1x8x100x64,causal,kv_heads=2", 8 * 5000 * 256, (2 * 8 + 2 * 2) * 100 * 64 * 2),
        ("1x1x100x64,backward", 100 * 100 * 10 * 64, 8 * 100 * 64 * 2),
        ("1x1x1x64,kv_len=1000,kv_dtype=fp8", 1000 * 256, 2 * 64 * 2 + 2 * 1000 * 64),
        # A triangle of 10 x 10 / 2, and then 90 rows of 10.
        ("1x1x100x64,window=10", (50 + 900) * 256, 4 * 100 * 64 * 2),
        ("1x1x1x64,kv_len=1000,window=10", 10 * 256, (2 + 2 * 10) * 64 * 2),
        # DeepSeek-V3 caches 576 values a token, for all 128 heads.
        ("1x128x1x576,latent=512,kv_len=10", 128 * 10 * 2 * 1088, (128 * 1088 + 10 * 576) * 2),
        ("1x1x10x192,value_dim=128", 100 * 2 * 320, 2 * 10 * 320 * 2),
    ],
)
def test_flops_and_bytes(rows, spelling, flops, moved):
    (row,) = rows(f"roofline --op attention:{spelling}")
    assert (row["flops"], row["bytes"]) == (flops, moved)


@pytest.fixture
def ideal(written):
    """Gives the time when only the two products and the exponentials cost anything."""

    hw = hwperf.load("H100", {"dram.bandwidth": "99TB/s", "l2.bytes_per_clock": 1e5})

    def time_s(shape, changes=None, **options):
        constants = {
            **dict.fromkeys(("matrix_efficiency", "exponential_efficiency", "softmax_overlap"), 1),
            **dict.fromkeys(("step_cycles", "block_cycles", "mask_cycles", "imbalance"), 1),
            **dict.fromkeys(("dram_efficiency", "l2_efficiency"), 1),
            **dict.fromkeys(("query_passes", "key_passes", "dirty_share"), 0.001),
            **{"launch_cold_s": 1e-7, "rescale_cost": 0.01, "energy_scale": 0.05},
            **{"block_bytes_per_clock": 256, "store_bytes_per_clock": 1000},
            **(changes or {}),
        }
        head = {"schema_version": 2, "hardware": "x", "architecture": "Hopper", "kind": "gpu"}
        families = {"families": {"cudnn-prefill": {"constants": constants}}}
        path = written("c.yaml", json.dumps(head | families))
        return hwperf.attention(shape, hw=hw, calibration=path, **options).time_s

    return time_s


def test_waves_of_steps(ideal):
    """A head of 1,024 tokens is 8 blocks of 8 steps, and 132 heads are 8 waves."""
    wave_s = 8 * (MATRIX_CYCLES + SOFTMAX_CYCLES) / CLOCK_HZ
    assert ideal("1x132x1024x128") == approx(8 * wave_s, rel=0.015)
    assert ideal("1x133x1024x128") == approx(9 * wave_s, rel=0.015)


def test_the_exponentials_hide_behind_the_products_or_the_other_way_round(ideal):
    hidden = {"softmax_overlap": 16}
    assert ideal("1x132x1024x128", hidden) == approx(64 * MATRIX_CYCLES / CLOCK_HZ, rel=0.015)
    assert ideal("1x132x1024x16", hidden) == approx(64 * SOFTMAX_CYCLES / CLOCK_HZ, rel=0.015)


def test_a_causal_mask_leaves_whole_tiles_and_unequal_blocks(ideal):
    """Blocks take 1 to 8 steps, or 4.5 on average, and the longest may run on after the rest."""
    step_s = (MATRIX_CYCLES + SOFTMAX_CYCLES) / CLOCK_HZ
    assert ideal("1x132x1024x128", causal=True) == approx((8 * 4.5 + 8) * step_s, rel=0.015)
    assert ideal("1x1x1024x128", causal=True) == approx(8 * step_s, rel=0.015)


def test_helper_kernels_pass_over_the_queries_and_results(ideal):
    more_s = ideal("1x132x1024x128", {"query_passes": 3.001}) - ideal("1x132x1024x128")
    assert more_s == approx(3 * 2 * 132 * 1024 * 128 * 2 / 99e12)


@pytest.mark.parametrize("backend", ["flash2", "cudnn"])
def test_the_cache_is_split_as_the_profiler_saw(rows, backend):
    """On an H100, both launched 32 x 8 blocks for one sequence, and 8 x 32 for 32 sequences."""
    options = f"--kv-heads 8 --kv-len 8192 --backend {backend}"
    one, many = rows(f"attention 1x32x1x128 32x32x1x128 {options}")
    assert [(r["splits"], r["blocks"]) for r in (one, many)] == [(32, 256), (1, 256)]


def test_decoding_reads_the_cache(rows):
    command = "attention 64x32x1x128 --kv-heads 8 --kv-len 8192 --backend flash3"
    (whole,), (narrow,), (windowed,) = (
        rows(f"{command} {more}") for more in ("", "--kv-dtype fp8", "--window 1024")
    )
    assert (
        whole["time_s"] == approx(2**31 / BANDWIDTH / 0.9, rel=0.08) and whole["limiter"] == "dram"
    )
    assert 0.5 < narrow["time_s"] / whole["time_s"] < 0.7 and not narrow["validated"]
    assert windowed["time_s"] < 0.2 * whole["time_s"]
    assert windowed["memory_bytes"] == whole["memory_bytes"]


def test_naive_attention_stores_its_scores(rows, cli):
    """One product writes the scores, softmax reads and writes them, and the other reads them."""
    (row,) = rows("attention 1x32x8192x128")
    scores, tensors = 32 * 8192**2 * 2, 4 * 32 * 8192 * 128 * 2
    assert (row["moved_bytes"], row["naive_moved_bytes"]) == (tensors, tensors + 4 * scores)
    assert (row["memory_bytes"], row["naive_memory_bytes"]) == (tensors, tensors + 2 * scores)
    assert row["naive_time_s"] > 4 * scores / BANDWIDTH > 2 * row["time_s"]
    assert rows("attention 1x32x8192x128 --backend naive")[0]["time_s"] == row["naive_time_s"]
    assert "only the fused kernel can run" in cli("attention 1x32x32768x128").text


@pytest.mark.parametrize(
    ("options", "backend"),
    [
        ("--hw A100", "flash2"),
        ("--hw H200", "cudnn"),
        ("--hw H200 --window 64", "flash3"),
        ("--hw B200", "trtllm"),
        ("--hw B200 --backward", "cudnn"),
        ("--set attention=flash3", "flash3"),
    ],
)
def test_each_chip_states_its_default(as_json, cli, options, backend):
    assert as_json(f"attention 1x8x512x64 {options}").rows[0]["backend"] == backend
    assert f"{backend}, this chip's default" in cli(f"attention 1x8x512x64 {options}").text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--kv-heads 3", "8 heads do not divide evenly among 3"),
        ("--causal --kv-len 9", "counts the 512 queries too"),
        ("--latent 128", "a part of each head"),
        ("--backend flash3 --hw A100", "needs Hopper"),
        ("--backend trtllm --backward", "no backward pass"),
        ("--backend flush2", "Did you mean flash2?"),
        ("--backend cudnn --tile 64x64", "chooses its own"),
        ("--tile 64x64 --backward", "no backward pass"),
        ("--stages 2", "belong to a tile"),
        ("--window 0", "window"),
    ],
)
def test_bad_input_names_its_cause(refusal, options, cause):
    assert cause in refusal(f"attention 1x8x512x64 {options}")


def test_options_speak_for_rows_that_do_not(rows, written):
    path = written(
        "x.csv", "batch,heads,q_len,head_dim,causal,backend\n1,8,99,64,0,\n1,8,99,64,,fa2"
    )
    found = rows("attention --causal --backend flash3 --shapes", path)
    assert [(r["causal"], r["backend"]) for r in found] == [(False, "flash3"), (True, "flash2")]


@pytest.mark.parametrize("options", ["--causal", "--kv-len 4096 --backend naive", "--tile 256x256"])
def test_the_plot_has_both_over_the_length(cli, tmp_path, options):
    assert cli(f"attention 1x8x64x128 {options} --plot", tmp_path / "a.svg").code == 0
    drawn = (tmp_path / "a.svg").read_text()
    assert all(word in drawn for word in ("naive", "Sequence length", "Time, ms", "Memory, GiB"))


lengths = st.integers(1, 300) | st.integers(1, 512).map(lambda n: 128 * n)


@given(st.data())
def test_no_estimate_beats_its_bound_and_its_parts_add_up(data):
    draw, pick = data.draw, lambda *choices: data.draw(st.sampled_from(choices))
    kv_heads, q_len = draw(st.integers(1, 8)), pick(1, draw(lengths))
    estimate = hwperf.attention(
        (draw(st.integers(1, 64)), kv_heads * pick(1, 4, 7), q_len, pick(32, 64, 80, 128, 256)),
        kv_heads=kv_heads,
        kv_len=q_len + pick(0, draw(lengths)),
        causal=pick(False, True),
        window=pick(None, None, draw(lengths)),
        backward=pick(False, False, True),
        backend=pick(None, None, "flash2", "cudnn", "naive"),
        hw=pick(*shipped()),
    )
    assert estimate.time_s > estimate.bound_time_s
    assert sum(estimate.parts_s.values()) == approx(estimate.time_s)
    assert min(estimate.parts_s.values()) >= 0 and estimate.band_s[0] <= estimate.time_s


def test_a_causal_mask_halves_the_flops(rows):
    (row,) = rows("roofline --op causal-attention:3x5x1000x64")
    # Two products of 2 x S x S x D for each head, over half of the square.
    assert (row["flops"], row["bytes"]) == (15 * 4 * 1000**2 * 64 / 2, 15 * 4 * 1000 * 64 * 2)
