"""Plots of what a data sheet allows."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from hwperf.basics.errors import InputError
from hwperf.evaluate.predict import Comparison
from hwperf.model.instruction_energy import InstructionEnergy
from hwperf.model.launch import Launch
from hwperf.model.occupancy import occupancy
from hwperf.model.peak import Peak
from hwperf.model.roofline import Ridge, Roofline, work_of
from hwperf.report import words
from hwperf.report.plots import canvas

_WORK_MARKERS = "*XP<>hp"
_HATCHES = ("", "//", "..", "xx")


def peaks(figure: Figure, results: Sequence[Peak]) -> None:
    axes = figure.subplots()
    kinds = sorted(words.distinct(f"{p.unit} {p.dtype}" for p in results), key=lambda kind: kind[0])
    chips = list(dict.fromkeys(p.hardware for p in results))
    height = 0.8 / len(chips)
    for index, hw in enumerate(chips):
        own = [p for p in results if p.hardware is hw]
        places = [kinds.index(f"{p.unit} {p.dtype}") - 0.4 + (index + 0.5) * height for p in own]
        rates = [p.flops_per_s / 1e12 for p in own]
        bars = axes.barh(
            places, rates, height, color=canvas.colour(index), label=canvas.name(hw.name)
        )
        axes.bar_label(bars, [words.tera(p.flops_per_s) for p in own], padding=3, fontsize=9)
    figure.set_figheight(min(40, max(3.5, 1.6 + 0.21 * len(kinds) * len(chips))))
    axes.set_yticks(range(len(kinds)), kinds)
    axes.set(xlabel="TFLOP/s", xmargin=0.1, ylim=(len(kinds) - 0.5, -0.5))
    axes.grid(False, axis="y")
    canvas.title(figure, "Peak rates")
    canvas.legend(figure, axes, 4)


def _measured_points(rows: Sequence[Comparison]) -> list[tuple[float, float]]:
    points = []
    for r in (c.record for c in rows if c.record.kernel in ("matmul", "add", "gate")):
        if r.time_s and r.dtype:
            work = work_of(r.kernel, tuple(side for side in (r.m, r.n, r.k) if side), r.dtype)
            points.append((work.flops / work.bytes, work.flops / r.time_s / 1e12))
    return points


def roofline(
    figure: Figure,
    ridges: Sequence[Ridge],
    work: Sequence[Roofline],
    recordings: Sequence[tuple[str, Sequence[Comparison]]],
) -> None:
    axes = figure.subplots()
    roofs = list({(r.peak.hardware, r.peak.unit, r.peak.dtype): r for r in ridges}.values())
    clouds = [
        (f"{rows[0].record.kernel} on {name}", points)
        for name, rows in recordings
        if (points := _measured_points(rows))
    ]
    seen = [r.ridge_flops_per_byte for r in roofs] + [w.flops_per_byte for w in work]
    seen += [x for _, points in clouds for x, _ in points]
    low, high, labels = min(1, min(seen) / 3), max(seen) * 6, []
    chips = list(dict.fromkeys(r.peak.hardware for r in roofs))
    for r in roofs:
        at, top = r.ridge_flops_per_byte, r.peak.flops_per_s / 1e12
        shade = canvas.colour(chips.index(r.peak.hardware))
        axes.plot(
            [low, at, high], [top * low / at, top, top], "-" if r.peak.unit == "matrix" else "--",
            color=shade, marker=canvas.marker(chips.index(r.peak.hardware)), markevery=[1],
            label=canvas.name(f"{r.peak.hardware.name} {r.peak.dtype}, {top:.1f} TFLOP/s"),
        )  # fmt: skip
        labels.append((at, top, f"ridge {words.number(at)}", shade))
    for index, (name, points) in enumerate(clouds):
        x, y = zip(*points, strict=True)
        label = canvas.name(name)
        axes.plot(x, y, canvas.marker(index), color="0.25", mfc="none", ms=5, label=label)
    for index, name in enumerate(words.distinct(w.work.name for w in work)):
        own = [w for w in work if w.work.name == name]
        rates = [w.work.flops / (w.measured_time_s or w.time_s) / 1e12 for w in own]
        axes.plot(
            [w.flops_per_byte for w in own], rates, _WORK_MARKERS[index % len(_WORK_MARKERS)],
            color="black", ms=9, label=name + ", as timed" * bool(own[0].measured_time_s),
        )  # fmt: skip
    figure.set_figheight(5.2 + 0.12 * len(axes.lines))
    canvas.log_axis(axes, "x")
    canvas.log_axis(axes, "y")
    axes.set(xlabel="FLOPs for each byte of DRAM", ylabel="TFLOP/s", xlim=(low, high))
    axes.set_ylim(top=3 * max(r.peak.flops_per_s for r in roofs) / 1e12)
    canvas.title(figure, "Roofline")
    canvas.legend(figure, axes, 2)
    canvas.label_points(figure, axes, labels)


def energies(figure: Figure, results: Sequence[InstructionEnergy]) -> None:
    axes = figure.subplots()
    names, left = [e.instruction.name for e in results], [0.0] * len(results)
    for index, part in enumerate(results[0].parts_j):
        widths = [e.parts_j[part] * 1e12 for e in results]
        style = {"color": canvas.colour(index), "hatch": _HATCHES[index], "edgecolor": "white"}
        bars = axes.barh(names, widths, left=left, label=part, **style)  # type: ignore[arg-type]
        left = [a + b for a, b in zip(left, widths, strict=True)]
    axes.bar_label(bars, [f"{e.pj_per_fma:.2f}" for e in results], padding=4)
    axes.set(xlabel="pJ for one multiply-add", xlim=(0, 1.1 * max(left)))
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    canvas.title(figure, f"Energy by instruction at {results[0].node.name} (teaching estimate)")
    canvas.legend(figure, axes, 4)


def occupancies(figure: Figure, x: Launch) -> None:
    hw, limits = x.hardware, x.hardware.threads
    if limits is None:
        raise InputError(f"{hw.name} has no warps, so there is no occupancy to plot")
    axes = figure.subplots()
    counts = range(8, min(limits.registers_per_thread, 1024) + 1)
    shares = [
        100 * occupancy(limits, hw.shared, x.threads_per_block, n, x.shared_bytes).fraction
        for n in counts
    ]
    axes.step(counts, shares, where="mid", color=canvas.colour(0))
    now = 100 * (x.occupancy or 0)
    axes.plot(x.registers, now, "o", color=canvas.colour(1), ms=9, clip_on=False)
    axes.set(xlabel="Registers a thread", ylabel="Occupancy, %", ylim=(0, 112))
    block = f"{x.threads_per_block} threads and {words.size(x.shared_bytes)} a block"
    canvas.title(figure, f"Occupancy on {hw.name}: {block}")
    canvas.label_points(
        figure, axes, [(x.registers, now, f"this launch: {now:.0f}%", canvas.colour(1))]
    )
