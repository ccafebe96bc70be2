"""The algorithms and protocols that can run a collective over a chip's links."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hwperf.basics.keywords import Keyword
from hwperf.hardware.parts import Topology
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Values
from hwperf.ops.collective.problem import Collective


class Algorithm(Keyword):
    RING = "ring"
    TREE = "tree"
    DIRECT = "direct"
    NVLS = "NVLS"  # NVLink SHARP, in which the switch does the adding
    MESH = "mesh"
    MESH_AND_NETWORK = "mesh + network"


class Protocol(Keyword):
    LL = "LL"  # LL (low latency) sends a flag with every word, and so needs no fence
    LL128 = "LL128"
    SIMPLE = "Simple"


# These come from the tuning tables of NCCL 2.30 (src/graph/tuning.cc), and are not fitted.
NETWORK_HOP_S = {Protocol.LL: 2.7e-6, Protocol.LL128: 4.0e-6, Protocol.SIMPLE: 14e-6}
NVLINK_SIMPLE_HOP_S = 3.4e-6
_PCIE_HOP_FACTOR = 1.0 / 0.6  # a hop's latency over PCIe, relative to NVLink
_TREE_SHARE = 0.92  # a tree's bandwidth, relative to a ring's
NETWORK_EFFICIENCY = 0.94  # nccl-tests reach 46-48 GB/s of an NDR adapter's 50


@dataclass(frozen=True, slots=True, kw_only=True)
class Route:
    """One way to run a collective: an algorithm, with a protocol if it has a choice of them."""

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
        """Returns the collective's time: a fixed latency, and then the bytes at a steady rate.

            time = launch + protocol set-up + hops * hop latency + wire bytes / rate

        A ring of P ranks takes P - 1 hops, or twice that for an all-reduce. The protocols are
        NCCL's, and the constants within a node are fitted to published runs. Times across nodes
        have never been checked, and small all-to-alls have taken up to 2.6 times the estimate.
        """
        return self.latency_s + self.bandwidth_s


class _Path(NamedTuple):
    """The hops, the bytes and the rate of an algorithm, before a protocol is chosen."""

    local_hops: int
    network_hops: int
    wire_bytes: float
    bytes_per_s: float


def _protocols(constants: Values, algorithm: Algorithm) -> dict[Protocol, tuple[float, float]]:
    """Returns each protocol's extra latency, and the share of the bandwidth that it reaches."""
    if algorithm is Algorithm.DIRECT:
        return {
            Protocol.LL: (constants["hop_s"], constants["ll_share"] / 4),
            Protocol.SIMPLE: (constants["direct_setup_s"], 1.0),
        }
    return {
        Protocol.LL: (0.0, constants["ll_share"]),
        Protocol.LL128: (constants["ll128_setup_s"], constants["ll128_share"]),
        Protocol.SIMPLE: (constants["simple_setup_s"], 1.0),
    }


def _network_rate(hw: Hardware) -> float:
    return hw.network.bandwidth * NETWORK_EFFICIENCY if hw.network else math.inf


def _paths(hw: Hardware, constants: Values, problem: Collective) -> dict[Algorithm, _Path]:
    op, ranks, local, nodes = problem.op, problem.ranks, problem.local_ranks, problem.node_count
    direct, wire, passes = op in ("all-to-all", "p2p"), problem.bus_bytes, problem.passes
    rate = problem.link_on(hw).bandwidth * constants["link_efficiency"] if local > 1 else math.inf
    if nodes > 1:
        # Parallel rings leave a node through all its network adapters. A direct send has only its
        # rank's adapter, which carries the share of the traffic that is for other nodes.
        remote = 1 if op == "p2p" else (ranks - local) / (ranks - 1)
        rate = min(rate, _network_rate(hw) * (1 / remote if direct else local))
    elif op in ("all-gather", "reduce-scatter", "all-to-all"):
        # A rank copies its own share within its memory, which is counted as extra wire bytes.
        wire += constants["copy_efficiency"] * problem.bytes / ranks
    if direct:
        return {Algorithm.DIRECT: _Path(0, 1, wire, rate) if nodes > 1 else _Path(1, 0, wire, rate)}
    paths = {Algorithm.RING: _Path(passes * (ranks - nodes), passes * (nodes - 1), wire, rate)}
    if op == "all-reduce" and nodes > 1:
        depth, tree_rate = math.ceil(math.log2(nodes)), rate * _TREE_SHARE
        paths[Algorithm.TREE] = _Path(2 * (local - 1), 2 * depth, 2 * problem.bytes, tree_rate)
    return paths


def _switched_routes(hw: Hardware, constants: Values, problem: Collective) -> list[Route]:
    """Lists the rings, trees and direct sends that run through a switch or over PCIe."""
    link = problem.link_on(hw)
    hop_s = constants["hop_s"] * (_PCIE_HOP_FACTOR if link.topology is Topology.PCIE else 1)
    found = [
        Route(
            algorithm=algorithm,
            protocol=protocol,
            setup_s=constants["launch_s"] + setup_s,
            hops=path.local_hops + path.network_hops,
            hops_s=path.local_hops * hop_s + path.network_hops * NETWORK_HOP_S[protocol],
            wire_bytes=path.wire_bytes,
            bytes_per_s=path.bytes_per_s * share,
        )
        for algorithm, path in _paths(hw, constants, problem).items()
        for protocol, (setup_s, share) in _protocols(constants, algorithm).items()
    ]
    if link.reduces and problem.op == "all-reduce" and problem.node_count == 1:
        # Each rank sends its buffer once, and its share of the sum once more.
        in_switch = Route(
            algorithm=Algorithm.NVLS,
            setup_s=constants["launch_s"] + constants["simple_setup_s"],
            hops=2,
            hops_s=2 * hop_s,
            wire_bytes=problem.bytes * (1 + 1 / problem.ranks),
            bytes_per_s=link.bandwidth * constants["switch_efficiency"],
        )
        found.append(in_switch)
    return found


def _mesh_bytes(problem: Collective) -> tuple[float, float]:
    """Returns the bytes that a rank sends within its node, and those that it sends to others."""
    size, local, nodes = problem.bytes, problem.local_ranks, problem.node_count
    if problem.op == "p2p":
        return (0, size) if nodes > 1 else (size, 0)
    if problem.op == "all-to-all":
        return size * (local - 1) / problem.ranks, size * (problem.ranks - local) / problem.ranks
    across = problem.passes * size / local * (nodes - 1) / nodes
    if problem.op == "broadcast" and local == 2:
        return size, across
    return _mesh_passes(problem) * size * (local - 1) / local, across


def _mesh_passes(problem: Collective) -> int:
    """Counts the passes. A broadcast to several peers takes two: a scatter, and then a gather."""
    return 2 if problem.op == "broadcast" and problem.local_ranks > 2 else problem.passes


def _mesh_peers(problem: Collective) -> int:
    return 1 if problem.op == "p2p" else max(1, problem.local_ranks - 1)


def _mesh_route(hw: Hardware, constants: Values, problem: Collective) -> Route:
    """Returns the route over a full mesh, where a rank's bandwidth grows with its peers."""
    inside, across = _mesh_bytes(problem)
    nodes, passes = problem.node_count, _mesh_passes(problem)
    if problem.op in ("all-to-all", "p2p"):
        network_hops = min(1, nodes - 1)
    else:  # between nodes, the algorithm is recursive halving and doubling
        network_hops = problem.passes * math.ceil(math.log2(nodes))
    rate = problem.link_on(hw).bandwidth * constants["link_efficiency"] * _mesh_peers(problem)
    return Route(
        algorithm=Algorithm.MESH if nodes == 1 else Algorithm.MESH_AND_NETWORK,
        setup_s=constants["launch_s"] + constants["direct_setup_s"],
        hops=passes + network_hops,
        hops_s=passes * constants["hop_s"] + network_hops * NETWORK_HOP_S[Protocol.SIMPLE],
        wire_bytes=problem.bus_bytes,
        bytes_per_s=problem.bus_bytes / (inside / rate + across / _network_rate(hw)),
    )


def routes(hw: Hardware, constants: Values, problem: Collective) -> list[Route]:
    """Lists every way to run a collective, fastest first. `placed_on` must have set its nodes."""
    if problem.link_on(hw).topology is Topology.MESH:
        return [_mesh_route(hw, constants, problem)]
    return sorted(_switched_routes(hw, constants, problem), key=lambda route: route.time_s)


def link_rate(hw: Hardware, problem: Collective) -> float:
    """Returns the datasheet rate of one rank's links within its node."""
    link = problem.link_on(hw)
    return link.bandwidth * (_mesh_peers(problem) if link.topology is Topology.MESH else 1)
