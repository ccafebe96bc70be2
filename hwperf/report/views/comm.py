"""`comm`."""

from collections.abc import Sequence

from hwperf.basics.units import format_quantity
from hwperf.model.comm import TIMER, CommEstimate
from hwperf.report import words
from hwperf.report.document import Report, Row
from hwperf.report.views.common import Page, Table, one_page
from hwperf.report.working import Working


def _row(e: CommEstimate) -> Row:
    x, route, (low, high) = e.collective, e.route, e.band_s
    return {
        "hardware": e.hardware.name, "op": x.op, "bytes": x.bytes, "ranks": x.ranks,
        "nodes": x.nodes, "algorithm": route.algorithm, "time_s": e.time_s, "time_low_s": low,
        "time_high_s": high, "latency_s": route.latency_s, "bandwidth_s": route.bandwidth_s,
        "algorithm_bytes_per_s": x.bytes / e.time_s, "bus_bytes_per_s": e.bus_bytes_per_s,
        **words.constants_keys(e.constants, TIMER),
    }  # fmt: skip


def where(e: CommEstimate) -> str:
    x = e.collective
    return f"{x.ranks:,} × {e.hardware.name}" + f" in {x.nodes:,} nodes" * (x.nodes > 1)


def notes(e: CommEstimate) -> list[str]:
    hw, x = e.hardware, e.collective
    links = [hw.link] * (x.local_ranks > 1) + [hw.network] * (x.nodes > 1)
    described = [
        f"{link.name}, {format_quantity(link.bandwidth, 'B/s')} each way "
        + ("to each peer" if link.topology == "mesh" else "for each chip")
        for link in links
        if link
    ]
    unchecked = ["Times across nodes have never been validated."] * (x.nodes > 1)
    return [
        f"Links: {'; '.join(described)}.",
        f"{words.trust(hw, e.constants, TIMER)} hwperf has not itself run on several devices.",
        *unchecked,
        *hw.doubts("link", *["network"] * (x.nodes > 1)),
    ]


def _working(e: CommEstimate) -> Working:
    x, route = e.collective, e.route
    w = Working(
        f"{x.op} of {words.size(x.bytes)} by {route.algorithm}", bytes=(x.bytes, "B"), P=x.ranks,
        setup=(route.setup_s, "s"), hops=route.hops, hop=(route.hops_s / route.hops, "s"),
        wire_bytes=(route.wire_bytes, "B"), rate=(route.bytes_per_s, "B/s"),
    )  # fmt: skip
    w.step("latency", "setup + hops * hop", route.latency_s, "s")
    w.step("transfer", "wire_bytes / rate", route.bandwidth_s, "s")
    w.step("time", "latency + transfer", e.time_s, "s")
    factor = "" if x.op in ("broadcast", "p2p") else " * 2" * (x.passes == 2) + " * (P - 1) / P"
    w.step("bus", f"bytes / time{factor}", e.bus_bytes_per_s, "B/s")
    return w


def view(estimates: Sequence[CommEstimate]) -> Report:
    first, last = estimates[0], estimates[-1]
    headers = ("Buffer", "<Algorithm", "Latency", "Transfer", "Time", "90% range", "Bus\nGB/s")
    cells = [
        [
            words.size(e.collective.bytes), e.route.algorithm, words.seconds(e.route.latency_s),
            words.seconds(e.route.bandwidth_s), words.seconds(e.time_s), words.span(*e.band_s),
            words.number(e.bus_bytes_per_s, 1e9),
        ]
        for e in estimates
    ]  # fmt: skip
    route = last.route
    part, time = max(
        ("latency", route.latency_s), ("bandwidth", route.bandwidth_s), key=lambda p: p[1]
    )
    verdict = [
        f"At {words.size(last.collective.bytes)}, {part} is {time / last.time_s:.0%} of the time."
    ]
    if last.alternatives:
        runner = last.alternatives[0]
        verdict.append(
            f"The next best, {runner.algorithm}, would take {words.seconds(runner.time_s)}."
        )
    title = f"{words.capital(first.collective.op)} on {where(first)}"
    page = Page(title, [Table(headers, cells)], [" ".join(verdict)], notes(first))
    return one_page([_row(e) for e in estimates], page, lambda: [*map(_working, estimates)])
