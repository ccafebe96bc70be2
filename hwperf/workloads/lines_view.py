"""What the reports of whole models share."""

from collections.abc import Sequence
from typing import TypeVar

from hwperf.basics.groups import distinct
from hwperf.basics.messages import _, all_of, one_of
from hwperf.hardware.schema import Hardware
from hwperf.report import words
from hwperf.report.document import Row
from hwperf.report.working import Working
from hwperf.workloads.pricing import Line, Priced, time_of

T = TypeVar("T")
_MOST_SHOWN = 12


def with_the_rest_as_one(groups: Sequence[tuple[str, list[T]]]) -> list[tuple[str, list[T]]]:
    """Named groups in their order, few enough for a table."""
    shown, others = list(groups[:_MOST_SHOWN]), groups[_MOST_SHOWN:]
    if len(others) < 2:
        return list(groups)
    rest = [item for _name, own in others for item in own]
    return [*shown, (_("{count} others", count=len(others)), rest)]


def row(line: Line, whole_s: float) -> Row:
    """`hwperf estimate SPELLING --timer graph --explain` gives the working of `each_time_s`."""
    return {
        "label": line.case.label,
        "op": line.case.problem.op,
        "spelling": line.case.spelling,
        "count": line.case.count,
        "each_time_s": line.estimate.time_s,
        "time_s": line.time_s,
        "bound_time_s": line.bound_time_s,
        "share": line.time_s / whole_s,
        "limiter": line.estimate.limiter,
    }


def time_with_range(step: Priced) -> str:
    return _(
        "{time} ({span}), against a bound of {bound}",
        time=words.seconds(step.time_s),
        span=words.span(*step.band_s),
        bound=words.seconds(step.bound_time_s),
    )


def working(title: str, step: Priced) -> Working:
    """A step for each kernel, under the spelling that `hwperf estimate` explains further."""
    w = Working(title)
    for line in step.lines:
        w.given(count=line.case.count, each=(line.estimate.time_s or 0, "s"))
        w.step(line.case.spelling, "count * each", line.time_s - line.capped_s, "s")
    terms = {"kernels": time_of(step.lines) - step.capped_s, "power_cap": step.capped_s}
    terms |= {"host": step.waiting_s} if step.waiting_s else {}
    w.given(**{name: (time_s, "s") for name, time_s in terms.items()})
    w.step("time", " + ".join(terms), step.time_s, "s")
    return w


def trust_notes(hw: Hardware, lines: Sequence[Line]) -> list[str]:
    """In short, since a model has kernels of many families."""
    borrowed, notes = [line for line in lines if line.estimate.constants.origin.is_borrowed], []
    origins = (line.estimate.constants.origin for line in borrowed)
    if lenders := distinct(chip for origin in origins for chip in origin.chips):
        note = _(
            "On {chip}, {share:.0%} of the time rests on constants from {lenders}.",
            chip=hw.name,
            share=time_of(borrowed) / time_of(lines),
            lenders=all_of(lenders),
        )
        notes.append(note)
    used = distinct(line.estimate.constants for line in lines)
    unmeasured = [_(feature) for c in used for feature in c.untested_features]
    if unmeasured := distinct(unmeasured + [c.untested_dtype for c in used if c.untested_dtype]):
        notes.append(_("No measurement backs {features}.", features=one_of(unmeasured)))
    return notes
