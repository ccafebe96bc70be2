import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.ops.overlap.pattern import OverlapPattern
from hwperf.ops.registry import names_in
from tests.conftest import python

OPS = names_in("collective")
chips = st.sampled_from(["H100", "A100", "L40S", "MI300X", "910B2"])
ranks = st.sampled_from([2, 4, 8, 16, 64])


@pytest.mark.parametrize(
    ("op", "factor"),
    [("all-reduce", 14 / 8), ("AllGather", 7 / 8), ("reduce_scatter", 7 / 8), ("all-to-all", 7 / 8),
     ("broadcast", 1), ("point-to-point", 1)],
)  # fmt: skip
def test_bus_bandwidth_is_nccl_tests(rows, op, factor):
    (row,) = rows(f"comm {op} --bytes 1GB --ranks 8")
    assert row["bus_bytes_per_s"] == approx(1e9 / row["time_s"] * factor)
    assert row["latency_s"] + row["bandwidth_s"] == approx(row["time_s"])


def test_protocols_change_with_size(rows):
    small, large = rows("comm all-reduce --bytes 1KiB --bytes 1GiB --ranks 8")
    assert (small["algorithm"], large["algorithm"]) == ("ring LL", "NVLS")


@pytest.mark.parametrize("hw", ["910B2", "MI300X"])
def test_a_mesh_has_a_link_to_each_peer(hw):
    two, eight = (hwperf.comm("all-gather", bytes="16GiB", ranks=p, hw=hw) for p in (2, 8))
    assert eight.bus_bytes_per_s / two.bus_bytes_per_s == approx(7, rel=0.02)


def test_one_adapter_limits_a_send_between_nodes():
    assert 40e9 < hwperf.comm("p2p", bytes="1GiB", ranks=2, nodes=2).bus_bytes_per_s < 50e9


@given(chips, st.sampled_from(OPS), ranks, st.integers(1, 2**36))
def test_more_bytes_take_longer(hw, op, count, size):
    count = count if hwperf.load(hw).network else min(count, 8)
    less, more = (hwperf.comm(op, bytes=b, ranks=count, hw=hw).time_s for b in (size, 2 * size))
    assert 0 < less < more < math.inf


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


def test_two_gloo_ranks(tmp_path, rows):
    launcher = ("-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1")
    options = ("--kernel", ",".join(OPS), "--sizes", "4KiB", "--device", "cpu", "--format", "json")
    saved = tmp_path / "run.json"
    outcome = python(
        *launcher, "--nproc-per-node", "2", "-m", "hwperf", "measure", *options, "--save", saved
    )
    assert [(r["kernel"], r["ranks"], r["correct"]) for r in outcome.rows] == [
        (op, 2, True) for op in OPS
    ]
    assert all(r["time_s"] > 0 and r["predicted_time_s"] > 0 for r in rows("replay", saved))
