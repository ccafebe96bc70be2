"""These tests check a collective's route, latency and bandwidth."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hwperf
from hwperf.ops.registry import names_in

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


@pytest.mark.parametrize(
    ("op", "hops"), [("all-reduce", 14), ("all-gather", 7), ("reduce-scatter", 7), ("p2p", 1)]
)
def test_a_ring_visits_every_rank(rows, constants, op, hops):
    path = constants("collective", launch_s=1e-7, hop_s=1e-4, direct_setup_s=1e-7)
    (row,) = rows(f"comm {op} --bytes 8 --ranks 8 --hw A100 --calibration", path)
    assert row["latency_s"] == approx(hops * 1e-4, rel=0.01)


def test_a_large_collective_runs_at_its_links_share(rows, constants):
    """An A100 sends 300 GB/s; half of that carries 2 x 7/8 of the buffer."""
    path = constants("collective", link_efficiency=0.5)
    (row,) = rows("comm all-reduce --bytes 100GB --ranks 8 --hw A100 --calibration", path)
    assert row["bandwidth_s"] == approx(175e9 / 150e9)


def test_a_tree_goes_up_and_down_the_nodes(rows, constants):
    """Four nodes make a tree two deep. A hop of NCCL's LL protocol over the network is 2.7 us."""
    path = constants("collective", launch_s=1e-6, hop_s=5e-7)
    (row,) = rows("comm all-reduce --bytes 8 --ranks 32 --nodes 4 --calibration", path)
    assert row["latency_s"] == approx(1e-6 + 2 * 7 * 5e-7 + 2 * 2 * 2.7e-6)
