"""Plots of what a data sheet allows."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from hwperf.evaluate.predict import Comparison
from hwperf.model.roofline import Ridge, Roofline, work_of
from hwperf.report import canvas, words

_WORK_MARKERS = "*XP<>hp"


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
        labels.append(canvas.Label(at, top, f"ridge {words.number(at)}", shade))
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
    canvas.log_x(axes)
    canvas.log_y(axes)
    axes.set(xlabel="FLOPs for each byte of DRAM", ylabel="TFLOP/s", xlim=(low, high))
    axes.set_ylim(top=3 * max(r.peak.flops_per_s for r in roofs) / 1e12)
    canvas.title(figure, "Roofline")
    canvas.legend(figure, axes, 2)
    canvas.label_points(figure, axes, labels)
