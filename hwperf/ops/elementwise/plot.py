"""Elementwise kernels in plots: the estimate over size, and measurements."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hwperf.basics.messages import N_, _
from hwperf.ops.elementwise.model import ElementwiseEstimate, ElementwisePredictor
from hwperf.ops.measurement import Measurement
from hwperf.ops.panel import Panel
from hwperf.report import canvas

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {"add": N_("Vector add on {chip}, {dtype}"), "gate": N_("Gate on {chip}, {dtype}")}


def bandwidth_over_size(estimates: Sequence[ElementwiseEstimate], figure: "Figure") -> None:
    first, axes, asked = estimates[0], figure.subplots(), [e.problem.n for e in estimates]
    hw, p, end = first.hardware, first.problem, max(1 << 28, 2 * max(asked))
    sizes = np.geomspace(1 << 10, end, canvas.CURVE_POINTS).astype(int).tolist()
    cases = [replace(first.case, problem=p.model_copy(update={"n": n})) for n in sizes]
    sweep = ElementwisePredictor(hw, cases).estimates(first.constants)
    rates = [(e.bytes_per_s or np.nan) / 1e9 for e in sweep]
    axes.plot(sizes, rates, color=canvas.colour(0), label=_("estimate"))
    axes.axhline(hw.dram.bandwidth / 1e9, ls="--", color="0.4", label=_("datasheet bandwidth"))
    canvas.mark_asked(
        axes, [(e.problem.n, e.bytes_per_s / 1e9) for e in estimates if e.bytes_per_s]
    )
    axes.set_xlim(min(sizes[0], *asked), sizes[-1])
    canvas.log_x(axes, canvas.power_of_two, 2)
    axes.set(xlabel=_("Elements"), ylabel="GB/s", ylim=(0, None))
    canvas.title(figure, _(_TITLES[p.op], chip=hw.name, dtype=p.dtype))
    canvas.legend(figure, axes)


def panels(rows: Sequence[Measurement]) -> list[Panel]:
    """Each block is a series of its own, where one size was measured with several."""
    blocks = {(row.problem.volume, row.implementation.configuration) for row in rows}
    given = [size for size, block in blocks if block]
    by_block = len(given) > len(set(given))
    return [
        Panel(
            title=row.problem.op,
            x_label=_("Elements"),
            x=row.problem.volume,
            log_base=2,
            tick=canvas.power_of_two,
            series=row.implementation.configuration if by_block else None,
        )
        for row in rows
    ]
