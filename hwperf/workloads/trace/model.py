"""A trace's calls beside the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Lookup
from hwperf.ops.common.estimate import Term, time_of
from hwperf.report.result import PrintedResult
from hwperf.workloads.operators.call import Call
from hwperf.workloads.operators.dispatch import estimate_calls, problems_of
from hwperf.workloads.sustained import SustainedTotal
from hwperf.workloads.trace.reader import Trace


@dataclass(frozen=True)
class Compared:
    """Equal calls. `own_terms` are for the traced chip, and `terms` for the one asked about."""

    call: Call
    calls: int
    time_s: float
    own_terms: Sequence[Term]
    terms: Sequence[Term]

    @property
    def predicted_time_s(self) -> float | None:
        return time_of(self.terms) if self.terms else None

    @property
    def bound_time_s(self) -> float | None:
        """On the traced chip."""
        return sum(term.bound_time_s for term in self.own_terms) if self.terms else None

    @property
    def lost_time_s(self) -> float | None:
        return None if self.bound_time_s is None else self.time_s - self.bound_time_s

    @property
    def projected_time_s(self) -> float:
        """The measured time, scaled as the model's changes. One that is not priced stays."""
        return self.time_s * (time_of(self.terms) / time_of(self.own_terms) if self.terms else 1)


@dataclass(frozen=True, kw_only=True)
class TraceProfile(PrintedResult):
    """Its rows are ranked by the time lost against the bound, and unpriced ones come last."""

    trace: Trace = field(repr=False)
    hardware: Hardware = field(repr=False)
    rows: Sequence[Compared] = field(repr=False)
    whole: SustainedTotal = field(repr=False)

    @property
    def is_projection(self) -> bool:
        return self.trace.hardware not in (None, self.hardware)

    @cached_property
    def time_s(self) -> float:
        """Measured: of kernels, copies and fills."""
        return sum(row.time_s for row in self.rows)

    @property
    def predicted_time_s(self) -> float:
        """With the rows that are not priced at their measured time."""
        return sum(row.predicted_time_s or row.time_s for row in self.rows)

    @property
    def projected_time_s(self) -> float:
        return sum(row.projected_time_s for row in self.rows)


def compare(
    trace: Trace, hw: Hardware, lookup: Lookup, shipped: Callable[[Hardware, None], Lookup]
) -> TraceProfile:
    """`shipped` gives the constants of the traced chip, where that is not `hw`."""
    work = [(call.name, problems_of(call), seen.calls) for call, seen in trace.calls.items()]
    own = asked = estimate_calls(hw, work, lookup, trace.wall_s)
    if trace.hardware and trace.hardware != hw:
        own = estimate_calls(trace.hardware, work, shipped(trace.hardware, None), trace.wall_s)
    rows = [
        Compared(call, *seen, own_terms, terms)
        for (call, seen), own_terms, terms in zip(
            trace.calls.items(), own.terms, asked.terms, strict=True
        )
    ]
    rows.sort(key=lambda row: (not row.terms, -(row.lost_time_s or row.time_s)))
    return TraceProfile(trace=trace, hardware=hw, rows=rows, whole=asked.whole)
