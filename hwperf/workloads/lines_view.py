"""What the reports of whole models share."""

from collections.abc import Sequence
from typing import TypeVar

from hwperf.basics.groups import distinct
from hwperf.basics.messages import _, all_of, one_of
from hwperf.hardware.schema import Hardware
from hwperf.ops.estimate import Term, time_of
from hwperf.report import words
from hwperf.report.document import Row
from hwperf.report.working import Working
from hwperf.workloads.pricing import SustainedTotal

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
        time=words.seconds(step.time_s),
        span=words.span(*step.band_s),
        bound=words.seconds(step.bound_time_s),
    )


def working(title: str, step: SustainedTotal) -> Working:
    """A step for each kernel, under the spelling that `hwperf estimate` explains further."""
    w = Working(title)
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
