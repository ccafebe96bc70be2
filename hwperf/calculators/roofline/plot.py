"""The roofline plot: roofs, the work that was asked about, and measured points."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from hwperf.basics.groups import distinct, grouped
from hwperf.basics.messages import _
from hwperf.calculators.roofline.model import Ridge, Roofline
from hwperf.hardware.parts import UnitKind
from hwperf.report import canvas, words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WORK_MARKERS = "*XP<>hp"


class Cloud(NamedTuple):
    """The timed rows of one recording."""

    label: str
    points: Sequence[Roofline]


def _positions(points: Sequence[Roofline]) -> tuple[list[float], list[float]]:
    rates = [r.cost.flops / (r.measured_time_s or r.time_s) / 1e12 for r in points]
    return [r.flops_per_byte for r in points], rates


def _draw_roofs(
    axes: "Axes", roofs: Sequence[Ridge], low: float, high: float
) -> list[canvas.Label]:
    chips, labels = distinct(r.peak.hardware for r in roofs), []
    for r in roofs:
        at, top = r.ridge_flops_per_byte, r.peak.flops_per_s / 1e12
        index = chips.index(r.peak.hardware)
        name = f"{r.peak.hardware.name} {r.peak.dtype}, {top:.1f} TFLOP/s"
        axes.plot(
            [low, at, high],
            [top * low / at, top, top],
            "-" if r.peak.unit is UnitKind.MATRIX else "--",
            color=canvas.colour(index),
            marker=canvas.marker(index),
            markevery=[1],
            label=canvas.name(name),
        )
        text = _("ridge {intensity}", intensity=words.number(at))
        labels.append(canvas.Label(at, top, text, canvas.colour(index)))
    return labels


def draw_roofline(
    ridges: Sequence[Ridge], work: Sequence[Roofline], measured: Sequence[Cloud], figure: "Figure"
) -> None:
    axes, roofs = figure.subplots(), distinct(ridges)
    clouds = [cloud for cloud in measured if cloud.points]
    seen = [r.ridge_flops_per_byte for r in roofs] + [r.flops_per_byte for r in work]
    seen += [r.flops_per_byte for cloud in clouds for r in cloud.points]
    low, high = min(1, min(seen) / 3), max(seen) * 6
    labels = _draw_roofs(axes, roofs, low, high)
    for index, (name, points) in enumerate(clouds):
        axes.plot(
            *_positions(points),
            canvas.marker(index),
            color="0.25",
            mfc="none",
            ms=5,
            label=canvas.name(name),
        )
    for index, (name, own) in enumerate(grouped(work, lambda r: r.name).items()):
        label = _("{work}, as timed", work=name) if own[0].measured_time_s else name
        marker = _WORK_MARKERS[index % len(_WORK_MARKERS)]
        axes.plot(*_positions(own), marker, color="black", ms=9, label=label)
    canvas.resize(figure, 5.2 + 0.12 * len(axes.lines))
    canvas.log_x(axes)
    canvas.log_y(axes)
    axes.set(xlabel=_("FLOPs for each byte of DRAM"), ylabel="TFLOP/s", xlim=(low, high))
    axes.set_ylim(top=3 * max(r.peak.flops_per_s for r in roofs) / 1e12)
    canvas.title(figure, _("Roofline"))
    canvas.legend(figure, axes, 2)
    canvas.label_points(figure, axes, labels)
