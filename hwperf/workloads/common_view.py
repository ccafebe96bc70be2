"""What the reports of whole models share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from hwperf.basics.groups import distinct, grouped
from hwperf.basics.messages import _, all_of, one_of
from hwperf.calculators.roofline.model import Roofline
from hwperf.calculators.roofline.plot import MeasuredPoints, draw_roofline
from hwperf.hardware.spec import Hardware
from hwperf.ops.common.estimate import Term, time_of
from hwperf.report import formatting as fmt
from hwperf.report.derivation import Derivation
from hwperf.report.document import Row
from hwperf.workloads.sustained import SustainedTotal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


T = TypeVar("T")
_MOST_SHOWN = 12


def with_the_rest_as_one(groups: Sequence[tuple[str, list[T]]]) -> list[tuple[str, list[T]]]:
    """Named groups in their order, few enough for a table."""
    shown, others = list(groups[:_MOST_SHOWN]), groups[_MOST_SHOWN:]
    if len(others) < 2:
        return list(groups)
    rest = [item for _name, own in others for item in own]
    return [*shown, (_("{count} others", count=len(others)), rest)]


def row(term: Term, whole_s: float) -> Row:
    """`hwperf estimate SPELLING --timer graph --explain` gives the working of `each_time_s`."""
    return {
        "label": term.case.label,
        "op": term.case.problem.op,
        "spelling": term.case.spelling,
        "count": term.case.count,
        "each_time_s": term.estimate.time_s,
        "time_s": term.time_s,
        "bound_time_s": term.bound_time_s,
        "share": term.time_s / whole_s,
        "limiter": term.estimate.limiter,
    }


def time_with_range(step: SustainedTotal) -> str:
    return _(
        "{time} ({span}), against a bound of {bound}",
        time=fmt.seconds(step.time_s),
        span=fmt.span(*step.band_s),
        bound=fmt.seconds(step.bound_time_s),
    )


def derivation(title: str, step: SustainedTotal) -> Derivation:
    """A step for each kernel, under the spelling that `hwperf estimate` explains further."""
    w = Derivation(title)
    for term in step.terms:
        w.given(count=term.case.count, each=(term.estimate.time_s or 0, "s"))
        w.step(term.case.spelling, "count * each", term.time_s - term.capped_s, "s")
    parts = {"kernels": time_of(step.terms) - step.capped_s, "power_cap": step.capped_s}
    parts |= {"host": step.waiting_s} if step.waiting_s else {}
    w.given(**{name: (time_s, "s") for name, time_s in parts.items()})
    w.step("time", " + ".join(parts), step.time_s, "s")
    return w


def trust_notes(hw: Hardware, terms: Sequence[Term]) -> list[str]:
    """In short, since a model has kernels of many families."""
    borrowed, notes = [term for term in terms if term.estimate.constants.origin.is_borrowed], []
    origins = (term.estimate.constants.origin for term in borrowed)
    if lenders := distinct(chip for origin in origins for chip in origin.chips):
        note = _(
            "On {chip}, {share:.0%} of the time rests on constants from {lenders}.",
            chip=hw.name,
            share=time_of(borrowed) / time_of(terms),
            lenders=all_of(lenders),
        )
        notes.append(note)
    used = distinct(term.estimate.constants for term in terms)
    unmeasured = [_(feature) for c in used for feature in c.untested_features]
    if unmeasured := distinct(unmeasured + [c.untested_dtype for c in used if c.untested_dtype]):
        notes.append(_("No measurement backs {features}.", features=one_of(unmeasured)))
    return notes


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
    clouds = [MeasuredPoints(name, own) for name, own in points.items()]
    draw_roofline(list(highest.values()), (), clouds, figure)
