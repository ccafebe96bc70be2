"""A model's operators on the roofline."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hwperf.basics.groups import grouped
from hwperf.basics.messages import _
from hwperf.calculators.roofline.model import Roofline
from hwperf.calculators.roofline.plot import Cloud, draw_roofline
from hwperf.hardware.schema import Hardware
from hwperf.ops.estimate import Term

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED = 5
_LEAST_SHARE = 1e-3  # of the time; smaller kernels would only stretch the axes


def draw_operators(hw: Hardware, timed: Sequence[tuple[Term, float]], figure: "Figure") -> None:
    """Each kernel, at the time beside it for all its runs. The costliest operators are named."""
    least_s = min(_LEAST_SHARE, 1 / len(timed) / 2) * sum(time_s for _term, time_s in timed)
    timed = [(term, time_s) for term, time_s in timed if time_s > least_s]
    by_name = grouped(timed, lambda pair: str(pair[0].case.label))
    order = sorted(by_name, key=lambda name: -sum(time_s for _term, time_s in by_name[name]))
    points: dict[str, list[Roofline]] = {}
    for index, name in enumerate(order):
        points.setdefault(name if index < _MOST_NAMED else _("the rest"), []).extend(
            term.case.problem.roofline(hw, time_s / term.case.count)
            for term, time_s in by_name[name]
        )
    every = [point for own in points.values() for point in own]
    highest = {r.peak.unit: r.ridge for r in sorted(every, key=lambda r: r.peak.flops_per_s)}
    clouds = [Cloud(name, own) for name, own in points.items()]
    draw_roofline(list(highest.values()), (), clouds, figure)
