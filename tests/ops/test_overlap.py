"""These tests check the pipeline that overlaps a matmul with a collective."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.ops.overlap.pattern import OverlapPattern


@pytest.mark.parametrize(
    ("pattern", "moved"),
    [
        ("all-gather-gemm", 1024 * 4096 * 2),
        ("gemm-reduce-scatter", 1024 * 512 * 2),
        ("gemm-all-reduce", 1024 * 512 * 2),
    ],
)
def test_a_gather_sends_a_and_a_reduction_c(rows, pattern, moved):
    assert rows(f"overlap {pattern} 1024x512x4096 --ranks 8")[0]["bytes"] == moved


def test_cores_that_copy_do_not_multiply(rows):
    """Half of an H100's 132 cores copy, and the transfers are short beside the matmul."""
    (row,) = rows("overlap gemm-all-reduce 8192x8192x65536 --ranks 2 --comm-cores 66")
    assert row["time_s"] == approx(2 * row["compute_time_s"], rel=0.02)


chips = st.sampled_from(["H100", "A100", "L40S", "MI300X", "910B2"])
ranks = st.sampled_from([2, 4, 8, 16, 64])


@given(
    chips, st.sampled_from(list(OverlapPattern)), ranks, st.tuples(*[st.integers(1, 20_000)] * 3)
)
def test_the_pipeline_is_a_possible_schedule(hw, pattern, count, shape):
    count = count if hwperf.load(hw).network else min(count, 8)
    x = hwperf.overlap(pattern, shape, ranks=count, hw=hw)
    assert x.time_s >= x.compute_time_s and x.time_s == min(p.time_s for p in x.alternatives)
    for lane in (("compute", "wait"), ("transfer", "notify")):
        spans = [span for span in x.plan.spans if span.kind in lane]
        assert all(a.end_s <= b.start_s + 1e-12 for a, b in pairwise(spans))


def test_the_published_ascend_run(rows):
    (row,) = rows(
        "overlap gemm-all-reduce 5416x1408x6144 --ranks 8 --hw 910B2 --dtype fp16 --comm-time 437us"
    )
    assert row["compute_time_s"] == approx(368.1e-6, rel=0.15)
    assert row["time_s"] == approx(560.6e-6, rel=0.15)
    assert row["serial_time_s"] == approx(row["compute_time_s"] + 437e-6)


def test_overlap_can_lose(cli):
    assert "Overlap loses" in cli("overlap all-gather-gemm 256x256x256 --ranks 8").text


def test_the_timeline_names_the_primitives(cli):
    command = "overlap all-gather-gemm 8192x3584x8192 --ranks"
    assert all(word in cli(command, 8).text for word in ("symm_at", "intra_node", "consume_token"))
    assert all(word in cli(command, 16).text for word in ("extern_call", "inter_node", "rank 3"))
