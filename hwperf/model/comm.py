"""Collectives: the fastest of the algorithms and protocols that the links allow."""

import math
from dataclasses import dataclass, field

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.errors import InputError
from hwperf.hardware.parts import Link
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Constants, Values
from hwperf.model.result import Result

OPS = ("all-reduce", "all-gather", "reduce-scatter", "all-to-all", "broadcast", "p2p")
TIMER = "stream"  # back-to-back calls, as nccl-tests times them

# From the tuning tables of NCCL 2.30 (src/graph/tuning.cc). None of these is fitted.
NETWORK_HOP_S = {"LL": 2.7e-6, "LL128": 4.0e-6, "Simple": 14e-6}
NVLINK_SIMPLE_HOP_S = 3.4e-6
_PCIE_HOP_FACTOR = 1.0 / 0.6
_TREE_SHARE = 0.92
NETWORK_EFFICIENCY = 0.94  # nccl-tests reach 46-48 GB/s of an NDR adapter's 50


@dataclass(frozen=True, slots=True)
class Collective:
    """`bytes` is the whole buffer, as nccl-tests counts it; `ranks` is the total over all nodes."""

    op: str
    bytes: float
    ranks: int
    nodes: int = 1

    @property
    def local_ranks(self) -> int:
        return self.ranks // self.nodes

    @property
    def passes(self) -> int:
        """An all-reduce is a reduce-scatter and then an all-gather."""
        return 2 if self.op == "all-reduce" else 1

    @property
    def bus_factor(self) -> float:
        """Bytes through each rank's link for each byte of the buffer."""
        if self.op in ("broadcast", "p2p"):
            return 1.0
        return self.passes * (self.ranks - 1) / self.ranks

    @property
    def bus_bytes(self) -> float:
        return self.bytes * self.bus_factor


@dataclass(frozen=True, slots=True)
class Route:
    """One way to run a collective: fixed latency, then `wire_bytes` at `bytes_per_s`."""

    algorithm: str
    setup_s: float
    hops: int
    hops_s: float
    wire_bytes: float
    bytes_per_s: float

    @property
    def latency_s(self) -> float:
        return self.setup_s + self.hops_s

    @property
    def bandwidth_s(self) -> float:
        return self.wire_bytes / self.bytes_per_s

    @property
    def time_s(self) -> float:
        return self.latency_s + self.bandwidth_s


def collective(hw: Hardware, op: str, size: float, ranks: int, nodes: int | None) -> Collective:
    """A collective that the chip's links can carry. By default, nodes are filled in turn."""
    if hw.link is None:
        raise InputError(f"{hw.name} has no `link` in its spec")
    nodes = nodes or ceil_div(ranks, hw.link.ranks)
    if ranks % nodes:
        raise InputError(f"{ranks} ranks in all do not divide evenly over {nodes} nodes")
    if ranks // nodes > hw.link.ranks:
        raise InputError(f"A node of {hw.name} holds {hw.link.ranks} ranks, not {ranks // nodes}")
    if nodes > 1 and hw.network is None:
        raise InputError(f"{hw.name} has no `network` in its spec, which several nodes need")
    return Collective(op, size, ranks, nodes)


def _protocols(c: Values, direct: bool) -> dict[str, tuple[float, float]]:
    """Extra latency and bandwidth share. LL sends a flag with every word and needs no fence."""
    if direct:
        return {"LL": (c["hop_s"], c["ll_share"] / 4), "Simple": (c["direct_setup_s"], 1.0)}
    return {
        "LL": (0.0, c["ll_share"]),
        "LL128": (c["ll128_setup_s"], c["ll128_share"]),
        "Simple": (c["simple_setup_s"], 1.0),
    }


def _network_rate(hw: Hardware) -> float:
    return hw.network.bandwidth * NETWORK_EFFICIENCY if hw.network else math.inf


def _copied(c: Values, x: Collective) -> float:
    """A rank's own share is copied within its memory, counted here in link bytes."""
    own = x.op in ("all-gather", "reduce-scatter", "all-to-all")
    return c["copy_efficiency"] * x.bytes / x.ranks if own else 0.0


def _switched(hw: Hardware, link: Link, c: Values, x: Collective) -> list[Route]:
    """Rings, trees and direct sends through a switch or over PCIe."""
    direct = x.op in ("all-to-all", "p2p")
    hop_s = c["hop_s"] * (_PCIE_HOP_FACTOR if link.topology == "pcie" else 1)
    rate = link.bandwidth * c["link_efficiency"] if x.local_ranks > 1 else math.inf
    if x.nodes > 1:
        # Parallel rings leave a node through all its adapters. A direct send has only its own,
        # which carries the share of the traffic that is for other nodes.
        remote = 1 if x.op == "p2p" else (x.ranks - x.local_ranks) / (x.ranks - 1)
        rate = min(rate, _network_rate(hw) * (1 / remote if direct else x.local_ranks))
    wire = x.bus_bytes + (_copied(c, x) if x.nodes == 1 else 0)
    shapes = {"ring": (x.passes * (x.ranks - x.nodes), x.passes * (x.nodes - 1), wire, rate)}
    if direct:
        shapes = {"direct": (int(x.nodes == 1), int(x.nodes > 1), wire, rate)}
    elif x.op == "all-reduce" and x.nodes > 1:
        depth = math.ceil(math.log2(x.nodes))
        shapes["tree"] = (2 * (x.local_ranks - 1), 2 * depth, 2 * x.bytes, rate * _TREE_SHARE)
    routes = [
        Route(
            f"{shape} {protocol}", c["launch_s"] + setup_s, inside + across,
            inside * hop_s + across * NETWORK_HOP_S[protocol], size, speed * share,
        )
        for shape, (inside, across, size, speed) in shapes.items()
        for protocol, (setup_s, share) in _protocols(c, direct).items()
    ]  # fmt: skip
    if link.reduces and x.op == "all-reduce" and x.nodes == 1:
        # The switch adds: each rank sends its buffer once, and its share of the sum once more.
        setup_s, speed = (
            c["launch_s"] + c["simple_setup_s"],
            link.bandwidth * c["switch_efficiency"],
        )
        routes.append(Route("NVLS", setup_s, 2, 2 * hop_s, x.bytes * (1 + 1 / x.ranks), speed))
    return routes


def _meshed(hw: Hardware, link: Link, c: Values, x: Collective) -> list[Route]:
    """Every pair has a link of its own, so a rank's bandwidth grows with its peers."""
    local, size = x.local_ranks, x.bytes
    # A broadcast scatters the buffer over all links and then gathers it.
    passes = 2 if x.op == "broadcast" and local > 2 else x.passes
    inside = passes * size * (local - 1) / local if x.op != "broadcast" or local > 2 else size
    across, network_hops = x.passes * size / local * (x.nodes - 1) / x.nodes, x.nodes - 1
    rate = link.bandwidth * c["link_efficiency"] * max(1, local - 1)
    if x.op == "p2p":
        inside, across, rate = size * (x.nodes == 1), size * (x.nodes > 1), rate / max(1, local - 1)
        network_hops = min(1, network_hops)
    elif x.op == "all-to-all":
        inside, across = size * (local - 1) / x.ranks, size * (x.ranks - local) / x.ranks
        network_hops = min(1, network_hops)
    elif x.nodes > 1:  # recursive halving and doubling between nodes
        network_hops = x.passes * math.ceil(math.log2(x.nodes))
    bandwidth_s = inside * (local > 1) / rate + across / _network_rate(hw)
    hops_s = passes * c["hop_s"] + network_hops * NETWORK_HOP_S["Simple"]
    wire = x.bus_bytes
    name = "mesh" if x.nodes == 1 else "mesh + network"
    setup_s = c["launch_s"] + c["direct_setup_s"]
    return [Route(name, setup_s, passes + network_hops, hops_s, wire, wire / bandwidth_s)]


def routes(hw: Hardware, c: Values, x: Collective) -> list[Route]:
    """Every way to run the collective, fastest first."""
    assert hw.link is not None  # `collective` has checked
    found = (_meshed if hw.link.topology == "mesh" else _switched)(hw, hw.link, c, x)
    return sorted(found, key=lambda route: route.time_s)


def bound_time_s(hw: Hardware, x: Collective) -> float:
    """The bus bytes at the datasheet rate of a rank's links within the node."""
    assert hw.link is not None
    peers = max(1, x.local_ranks - 1) if hw.link.topology == "mesh" and x.op != "p2p" else 1
    return x.bus_bytes / (hw.link.bandwidth * peers)


@dataclass(frozen=True)
class CommEstimate(Result):
    hardware: Hardware = field(repr=False)
    collective: Collective
    constants: Constants = field(repr=False)
    route: Route
    alternatives: tuple[Route, ...] = field(repr=False)

    @property
    def time_s(self) -> float:
        return self.route.time_s

    @property
    def band_s(self) -> tuple[float | None, float | None]:
        return self.constants.interval(self.time_s, TIMER)

    @property
    def bus_bytes_per_s(self) -> float:
        return self.collective.bus_bytes / self.time_s


def estimate_comm(hw: Hardware, x: Collective, constants: Constants) -> CommEstimate:
    best, *others = routes(hw, constants.values, x)
    return CommEstimate(hw, x, constants, best, tuple(others))
