"""The algorithms and protocols that can run a collective over a chip's links."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hwperf.basics.keywords import Keyword
from hwperf.hardware.parts import Link, Topology
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Values
from hwperf.ops.collective.problem import Collective


class Algorithm(Keyword):
    RING = "ring"
    TREE = "tree"
    DIRECT = "direct"
    NVLS = "NVLS"  # the switch adds
    MESH = "mesh"
    MESH_AND_NETWORK = "mesh + network"


class Protocol(Keyword):
    LL = "LL"  # sends a flag with every word, and so needs no fence
    LL128 = "LL128"
    SIMPLE = "Simple"


# From the tuning tables of NCCL 2.30 (src/graph/tuning.cc). None of these is fitted.
NETWORK_HOP_S = {Protocol.LL: 2.7e-6, Protocol.LL128: 4.0e-6, Protocol.SIMPLE: 14e-6}
NVLINK_SIMPLE_HOP_S = 3.4e-6
_PCIE_HOP_FACTOR = 1.0 / 0.6
_TREE_SHARE = 0.92
NETWORK_EFFICIENCY = 0.94  # nccl-tests reach 46-48 GB/s of an NDR adapter's 50


@dataclass(frozen=True, slots=True, kw_only=True)
class Route:
    """One way to run a collective: fixed latency, then `wire_bytes` at `bytes_per_s`."""

    algorithm: Algorithm
    protocol: Protocol | None = None
    setup_s: float
    hops: int
    hops_s: float
    wire_bytes: float
    bytes_per_s: float

    @property
    def name(self) -> str:
        return f"{self.algorithm} {self.protocol}" if self.protocol else self.algorithm

    @property
    def latency_s(self) -> float:
        return self.setup_s + self.hops_s

    @property
    def bandwidth_s(self) -> float:
        return self.wire_bytes / self.bytes_per_s

    @property
    def time_s(self) -> float:
        return self.latency_s + self.bandwidth_s


class _Path(NamedTuple):
    """What an algorithm sends, under any protocol."""

    local_hops: int
    network_hops: int
    wire_bytes: float
    bytes_per_s: float


def _protocols(c: Values, algorithm: Algorithm) -> dict[Protocol, tuple[float, float]]:
    """Each one's extra latency, and its share of the bandwidth."""
    if algorithm is Algorithm.DIRECT:
        return {
            Protocol.LL: (c["hop_s"], c["ll_share"] / 4),
            Protocol.SIMPLE: (c["direct_setup_s"], 1.0),
        }
    return {
        Protocol.LL: (0.0, c["ll_share"]),
        Protocol.LL128: (c["ll128_setup_s"], c["ll128_share"]),
        Protocol.SIMPLE: (c["simple_setup_s"], 1.0),
    }


def _network_rate(hw: Hardware) -> float:
    return hw.network.bandwidth * NETWORK_EFFICIENCY if hw.network else math.inf


def _paths(hw: Hardware, link: Link, c: Values, x: Collective) -> dict[Algorithm, _Path]:
    direct, nodes, wire = x.op in ("all-to-all", "p2p"), x.node_count, x.bus_bytes
    rate = link.bandwidth * c["link_efficiency"] if x.local_ranks > 1 else math.inf
    if nodes > 1:
        # Parallel rings leave a node through all its adapters. A direct send has only its own,
        # which carries the share of the traffic that is for other nodes.
        remote = 1 if x.op == "p2p" else (x.ranks - x.local_ranks) / (x.ranks - 1)
        rate = min(rate, _network_rate(hw) * (1 / remote if direct else x.local_ranks))
    elif x.op in ("all-gather", "reduce-scatter", "all-to-all"):
        # A rank's own share is copied within its memory, counted here in link bytes.
        wire += c["copy_efficiency"] * x.bytes / x.ranks
    if direct:
        return {Algorithm.DIRECT: _Path(0, 1, wire, rate) if nodes > 1 else _Path(1, 0, wire, rate)}
    paths = {
        Algorithm.RING: _Path(x.passes * (x.ranks - nodes), x.passes * (nodes - 1), wire, rate)
    }
    if x.op == "all-reduce" and nodes > 1:
        depth = math.ceil(math.log2(nodes))
        paths[Algorithm.TREE] = _Path(
            2 * (x.local_ranks - 1), 2 * depth, 2 * x.bytes, rate * _TREE_SHARE
        )
    return paths


def _switched(hw: Hardware, link: Link, c: Values, x: Collective) -> list[Route]:
    """Rings, trees and direct sends through a switch or over PCIe."""
    hop_s = c["hop_s"] * (_PCIE_HOP_FACTOR if link.topology is Topology.PCIE else 1)
    found = [
        Route(
            algorithm=algorithm,
            protocol=protocol,
            setup_s=c["launch_s"] + setup_s,
            hops=path.local_hops + path.network_hops,
            hops_s=path.local_hops * hop_s + path.network_hops * NETWORK_HOP_S[protocol],
            wire_bytes=path.wire_bytes,
            bytes_per_s=path.bytes_per_s * share,
        )
        for algorithm, path in _paths(hw, link, c, x).items()
        for protocol, (setup_s, share) in _protocols(c, algorithm).items()
    ]
    if link.reduces and x.op == "all-reduce" and x.node_count == 1:
        # Each rank sends its buffer once, and its share of the sum once more.
        in_switch = Route(
            algorithm=Algorithm.NVLS,
            setup_s=c["launch_s"] + c["simple_setup_s"],
            hops=2,
            hops_s=2 * hop_s,
            wire_bytes=x.bytes * (1 + 1 / x.ranks),
            bytes_per_s=link.bandwidth * c["switch_efficiency"],
        )
        found.append(in_switch)
    return found


def _mesh_bytes(x: Collective) -> tuple[float, float]:
    """What a rank sends within its node, and what to other nodes."""
    size, local, nodes = x.bytes, x.local_ranks, x.node_count
    if x.op == "p2p":
        return (0, size) if nodes > 1 else (size, 0)
    if x.op == "all-to-all":
        return size * (local - 1) / x.ranks, size * (x.ranks - local) / x.ranks
    across = x.passes * size / local * (nodes - 1) / nodes
    if x.op == "broadcast" and local == 2:
        return size, across
    return _mesh_passes(x) * size * (local - 1) / local, across


def _mesh_passes(x: Collective) -> int:
    """A broadcast scatters the buffer over all links and then gathers it."""
    return 2 if x.op == "broadcast" and x.local_ranks > 2 else x.passes


def _mesh_peers(x: Collective) -> int:
    return 1 if x.op == "p2p" else max(1, x.local_ranks - 1)


def _meshed(hw: Hardware, link: Link, c: Values, x: Collective) -> Route:
    """Every pair has a link of its own, so a rank's bandwidth grows with its peers."""
    (inside, across), nodes, passes = _mesh_bytes(x), x.node_count, _mesh_passes(x)
    if x.op in ("all-to-all", "p2p"):
        network_hops = min(1, nodes - 1)
    else:  # recursive halving and doubling between nodes
        network_hops = x.passes * math.ceil(math.log2(nodes))
    rate = link.bandwidth * c["link_efficiency"] * _mesh_peers(x)
    return Route(
        algorithm=Algorithm.MESH if nodes == 1 else Algorithm.MESH_AND_NETWORK,
        setup_s=c["launch_s"] + c["direct_setup_s"],
        hops=passes + network_hops,
        hops_s=passes * c["hop_s"] + network_hops * NETWORK_HOP_S[Protocol.SIMPLE],
        wire_bytes=x.bus_bytes,
        bytes_per_s=x.bus_bytes / (inside / rate + across / _network_rate(hw)),
    )


def routes(hw: Hardware, c: Values, x: Collective) -> list[Route]:
    """Every way to run a collective that has been placed on the chip, fastest first."""
    link = x.link_on(hw)
    if link.topology is Topology.MESH:
        return [_meshed(hw, link, c, x)]
    return sorted(_switched(hw, link, c, x), key=lambda route: route.time_s)


def link_rate(hw: Hardware, x: Collective) -> float:
    """The datasheet rate of a rank's links within the node."""
    link = x.link_on(hw)
    return link.bandwidth * (_mesh_peers(x) if link.topology is Topology.MESH else 1)
