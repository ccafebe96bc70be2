"""Plots a language model's decoding throughput against the latency of a step."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from hwperf.basics.errors import InputError
from hwperf.basics.groups import grouped
from hwperf.basics.messages import _
from hwperf.report.plot import canvas
from hwperf.workloads.llm.model import LlmEstimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LARGEST_BATCH = 1024


def _curves(estimates: Sequence[LlmEstimate]) -> tuple[dict[str, list[LlmEstimate]], str]:
    """Returns the curves by name, and the size that varies along them: by default, the batch."""
    sizes = ("batch", "prompt", "output", "tp")
    varying = [name for name in sizes if len({getattr(e, name) for e in estimates}) > 1]
    along = varying[0] if varying and varying[0] != "tp" else "batch"
    if along not in varying:
        batches = {estimates[0].batch, *(1 << n for n in range(_LARGEST_BATCH.bit_length()))}
        estimates = [replace(e, batch=batch) for e in estimates for batch in sorted(batches)]

    def name(e: LlmEstimate) -> str:
        others = (f"{size} {getattr(e, size)}" for size in varying if size != along)
        return " ".join((e.hardware.name, *others))

    return grouped((e for e in estimates if e.fits), name), along


def throughput_over_latency(estimates: Sequence[LlmEstimate], figure: "Figure") -> None:
    (curves, along), axes, labels = _curves(estimates), figure.subplots(), []
    if not curves:
        raise InputError(_("nothing fits, so there is nothing to draw")).at("--plot")
    for index, (name, points) in enumerate(curves.items()):
        x, y = [e.decode.time_s * 1e3 for e in points], [e.tokens_per_s or 0 for e in points]
        colour = canvas.colour(index)
        axes.plot(x, y, marker=canvas.marker(index), color=colour, label=canvas.legend_label(name))
        shown = range(len(points)) if len(curves) == 1 else {0, len(points) // 2, len(points) - 1}
        labels += [
            canvas.Label(x[i], y[i], f"{getattr(points[i], along):,}", colour) for i in shown
        ]
    canvas.log_y(axes)
    axes.set(xlabel=_("Decode step, ms"), ylabel=_("Tokens a second"), xlim=(0, None))
    canvas.title(
        figure, _("{model}: throughput and latency, by {size}", model=estimates[0].name, size=along)
    )
    canvas.legend(figure, axes)
    canvas.label_points(figure, axes, labels)
