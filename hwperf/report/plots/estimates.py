"""Plots of estimates, over a range of sizes around the one asked for."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from hwperf.basics.arithmetic import round_up
from hwperf.model.comm import CommEstimate, estimate_comm
from hwperf.model.elementwise import StreamEstimate, estimate_streams
from hwperf.model.kernel_energy import KernelEnergy
from hwperf.model.matmul import MatmulEstimate, estimate_matmuls
from hwperf.model.overlap import Overlap
from hwperf.report import canvas, words
from hwperf.report.views import comm, kernel_energy, overlap

_POINTS = 400
_MOST_MARKS = 2000
_SPAN_STYLES = {
    "compute": {"facecolor": canvas.colour(0)},
    "wait": {"facecolor": "0.88", "hatch": "///", "edgecolor": "0.5", "linewidth": 0},
    "transfer": {"facecolor": canvas.colour(4)},
    "notify": {"facecolor": "black"},
}


def _mark(axes: Axes, points: Sequence[tuple[float, float]]) -> None:
    if points:
        x, y = zip(*points[:_MOST_MARKS], strict=True)
        axes.plot(x, y, "D", color=canvas.colour(1), ms=8, label="as asked")


def sawtooth(figure: Figure, e: MatmulEstimate) -> None:
    """TFLOP/s against M. Each drop is a new wave with few tiles in it."""
    hw, p, axes = e.hardware, e.problem, figure.subplots()
    end = max(2 * p.m, 4096)
    step = round_up(end // _POINTS, 16)
    sizes = sorted({*range(step, end + 1, step), p.m})
    # M has no part in choosing a family, so one set of constants serves the whole sweep.
    sweep = estimate_matmuls(hw, [replace(p, m=m) for m in sizes], lambda _: e.constants)
    kernel = f"tile {p.tile}" if p.tile else "library"
    rates = [(x.flops_per_s or np.nan) / 1e12 for x in sweep]
    axes.plot(sizes, rates, color=canvas.colour(0), label=f"estimate, {kernel}")
    bounds = [x.problem.flops / x.bound_time_s / 1e12 for x in sweep]
    axes.plot(sizes, bounds, "--", color="0.4", label="datasheet bound")
    _mark(axes, [(p.m, e.flops_per_s / 1e12)] if e.flops_per_s else [])
    axes.set(xlabel="M", ylabel="TFLOP/s", xlim=(0, end), ylim=(0, None))
    canvas.title(figure, f"Wave quantisation on {hw.name}: M x {p.n} x {p.k}, {p.dtype}")
    canvas.legend(figure, axes)


def matmul_rates(figure: Figure, estimates: Sequence[MatmulEstimate]) -> None:
    axes = figure.subplots()
    flops = [float(e.problem.flops) / 1e9 for e in estimates]
    axes.plot(
        flops,
        [(e.flops_per_s or np.nan) / 1e12 for e in estimates],
        "o",
        ms=4,
        color=canvas.colour(0),
    )
    axes.set_xlim(min(flops) / 2, max(flops) * 2)
    canvas.log_x(axes)
    axes.set(xlabel="GFLOP in the product", ylabel="Estimated TFLOP/s", ylim=(0, None))
    canvas.title(figure, f"Matmuls on {estimates[0].hardware.name}")


def bandwidth(figure: Figure, estimates: Sequence[StreamEstimate]) -> None:
    first, axes = estimates[0], figure.subplots()
    hw, largest = first.hardware, max(e.stream.n for e in estimates)
    sizes = np.geomspace(1 << 10, max(1 << 28, 2 * largest), _POINTS).astype(int).tolist()
    sweep = estimate_streams(hw, [replace(first.stream, n=n) for n in sizes], first.constants)
    rates = [(e.bytes_per_s or np.nan) / 1e9 for e in sweep]
    axes.plot(sizes, rates, color=canvas.colour(0), label="estimate")
    axes.axhline(hw.dram.bandwidth / 1e9, ls="--", color="0.4", label="datasheet bandwidth")
    _mark(axes, [(e.stream.n, e.bytes_per_s / 1e9) for e in estimates if e.bytes_per_s])
    axes.set_xlim(min(sizes[0], *(e.stream.n for e in estimates)), sizes[-1])
    canvas.log_x(axes, canvas.power_of_two, 2)
    axes.set(xlabel="Elements", ylabel="GB/s", ylim=(0, None))
    canvas.title(figure, f"Vector add on {hw.name}, {first.stream.dtype}")
    canvas.legend(figure, axes)


def bus_bandwidth(figure: Figure, estimates: Sequence[CommEstimate]) -> None:
    first, axes = estimates[0], figure.subplots()
    sizes = np.geomspace(1 << 10, max(1 << 33, *(e.collective.bytes for e in estimates)), _POINTS)
    sweep = [
        estimate_comm(first.hardware, replace(first.collective, bytes=size), first.constants)
        for size in sizes.tolist()
    ]
    for index, algorithm in enumerate(words.distinct(e.route.algorithm for e in sweep)):
        rates = [
            e.bus_bytes_per_s / 1e9 if e.route.algorithm == algorithm else np.nan for e in sweep
        ]
        shade = canvas.colour((0, 2, 3, 4, 5, 6)[index % 6])
        axes.plot(sizes, rates, ("-", "--", "-.", ":")[index % 4], color=shade, label=algorithm)
    _mark(axes, [(e.collective.bytes, e.bus_bytes_per_s / 1e9) for e in estimates])
    canvas.log_x(axes, words.size, 2)
    axes.set(xlabel="Buffer", ylabel="Bus bandwidth, GB/s", ylim=(0, None))
    canvas.title(figure, f"{words.capital(first.collective.op)} on {comm.where(first)}")
    canvas.legend(figure, axes, 5)


def energy_parts(figure: Figure, e: KernelEnergy) -> None:
    axes, names = figure.subplots(), kernel_energy.part_names(e)
    labels = [canvas.name(names[part]) for part in e.parts_j]
    axes.barh(labels, [joules * 1e3 for joules in e.parts_j.values()], color=canvas.colour(0))
    axes.set(xlabel="mJ a launch")
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    canvas.title(figure, f"Energy of {e.activity.name} on {e.hardware.name}")


def _name_peers(axes: Axes, x: Overlap, rank: int, y: float) -> None:
    """Write each peer over its run of transfers, where there is room."""
    transfers = (s for s in x.plan.spans if s.kind == "transfer")
    for peer, group in groupby(transfers, lambda s: x.peer(rank, s.chunk or 0)):
        run = list(group)
        start, end = run[0].start_s, run[-1].end_s
        if peer is not None and end - start > 0.015 * len(f"{peer} ") * x.serial_time_s:
            patch = {"boxstyle": "square,pad=0.15", "ec": "none", "fc": canvas.colour(4)}
            axes.text((start + end) / 2e-6, y, str(peer), ha="center", va="center", bbox=patch)


def timeline(figure: Figure, x: Overlap) -> None:
    axes, ticks = figure.subplots(), {}
    for rank in range(min(x.comm.collective.ranks, overlap.SHOWN_RANKS)):
        for offset, (lane, kinds) in enumerate(overlap.LANES.items()):
            ticks[y := 2.5 * rank + offset] = f"rank {rank} {lane}"
            for kind in kinds:
                spans = [s for s in x.plan.spans if s.kind == kind]
                bars = [(s.start_s * 1e6, (s.end_s - s.start_s) * 1e6) for s in spans]
                axes.broken_barh(bars, (y - 0.42, 0.84), **_SPAN_STYLES[kind])  # type: ignore[arg-type]
        _name_peers(axes, x, rank, y)
    serial = axes.axvline(
        x.serial_time_s * 1e6, ls="--", color=canvas.colour(1), label="serial time"
    )
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set(xlabel="µs" + " (a transfer's number is its peer)" * (x.peer(0, 0) is not None))
    axes.set(xlim=(0, None), ylim=(max(ticks) + 0.8, -0.8))
    axes.grid(False, axis="y")
    keys = [Patch(label=name, **_SPAN_STYLES[kind]) for kind, name in overlap.primitives(x).items()]  # type: ignore[arg-type]
    figure.legend(handles=[*keys, serial], loc="outside lower center", ncols=3)
    canvas.title(figure, f"{x.pattern} {x.matmul.problem} on {comm.where(x.comm)} (predicted)")
