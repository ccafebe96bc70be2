"""The plot of `launch`: how occupancy falls as each thread uses more registers."""

from typing import TYPE_CHECKING

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.calculators.launch.model import Launch
from hwperf.model.occupancy import occupancy
from hwperf.report import formatting as fmt
from hwperf.report.plot import canvas

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def occupancy_over_registers(x: Launch, figure: "Figure") -> None:
    hw, limits = x.hardware, x.hardware.threads
    if limits is None:
        raise InputError(_("{chip} has no warps, so there is no occupancy to plot", chip=hw.name))
    axes = figure.subplots()
    counts = range(min(8, x.registers), min(limits.registers_per_thread, 1024) + 1)
    shares = [
        100 * occupancy(limits, hw.shared, x.threads_per_block, n, x.shared_bytes).fraction
        for n in counts
    ]
    axes.step(counts, shares, where="mid", color=canvas.colour(0))
    now = x.occupancy or 0
    axes.plot(x.registers, 100 * now, "o", color=canvas.colour(1), ms=9, clip_on=False)
    axes.set(xlabel=_("Registers a thread"), ylabel=_("Occupancy, %"), ylim=(0, 112))
    title = _(
        "Occupancy on {chip}: {threads} threads and {shared} a block",
        chip=hw.name,
        threads=x.threads_per_block,
        shared=fmt.size(x.shared_bytes),
    )
    canvas.title(figure, title)
    text = _("this launch: {occupancy:.0%}", occupancy=now)
    canvas.label_points(
        figure, axes, [canvas.Label(x.registers, 100 * now, text, canvas.colour(1))]
    )
