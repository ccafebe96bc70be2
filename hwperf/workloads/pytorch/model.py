"""What a recorded PyTorch call would take on a chip. This file needs no torch."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.calculators.peak.model import matrix_peak
from hwperf.hardware.parts import UnitKind
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Lookup
from hwperf.ops.common.estimate import Term, time_of
from hwperf.ops.common.problem import KernelProblem
from hwperf.report.result import PrintedResult
from hwperf.workloads.operators.call import Call
from hwperf.workloads.operators.dispatch import estimate_calls, problems_of
from hwperf.workloads.operators.elementwise_rules import elementwise
from hwperf.workloads.sustained import SustainedTotal

# Python's and the dispatcher's time for each kernel of an eager Hugging Face model: the median of
# the launch-bound runs in benchmarks/models/h100.csv. A faster host needs less.
HOST_S_PER_KERNEL = 35e-6


class CallSite(NamedTuple):
    module: str
    backward: bool
    call: Call


@dataclass(frozen=True, kw_only=True)
class TracedCalls:
    sites: Mapping[CallSite, int]  # how often each was reached
    resident_bytes: int
    peak_bytes: int
    guesses: Sequence[str]  # messages


@dataclass(frozen=True)
class Entry:
    """`terms` are those of all equal calls, of which this site makes `calls` out of `all_calls`."""

    site: CallSite
    calls: int
    all_calls: int
    terms: Sequence[Term]
    priced: bool

    @property
    def time_s(self) -> float:
        return time_of(self.terms) * self.calls / self.all_calls

    @property
    def bound_time_s(self) -> float:
        return sum(term.bound_time_s for term in self.terms) * self.calls / self.all_calls


@dataclass(frozen=True, kw_only=True)
class Profile(PrintedResult):
    name: str
    hardware: Hardware = field(repr=False)
    recording: TracedCalls = field(repr=False)
    entries: Sequence[Entry] = field(repr=False)
    whole: SustainedTotal = field(repr=False)

    @property
    def time_s(self) -> float:
        """On the device."""
        return self.whole.time_s

    @property
    def bound_time_s(self) -> float:
        return self.whole.bound_time_s

    @property
    def band_s(self) -> tuple[float, float]:
        return self.whole.band_s

    @property
    def peak_memory_bytes(self) -> int:
        return self.recording.peak_bytes

    @property
    def fits(self) -> bool:
        return self.peak_memory_bytes <= self.hardware.dram.capacity

    @property
    def _products(self) -> list[Term]:
        return [term for term in self.whole.terms if term.case.problem.UNIT is UnitKind.MATRIX]

    @property
    def flops(self) -> float:
        """Of matmuls, convolutions and attention."""
        return sum(term.flops for term in self._products)

    @property
    def peak_share(self) -> float:
        """The time that those FLOPs would take at their dtypes' peaks, over the device time."""
        at_peak_s = sum(
            term.flops / matrix_peak(self.hardware, term.case.problem.dtype).flops_per_s
            for term in self._products
        )
        return at_peak_s / self.time_s

    @property
    def kernels(self) -> int:
        return round(sum(term.case.count for term in self.whole.terms))

    @property
    def host_time_s(self) -> float:
        return self.kernels * HOST_S_PER_KERNEL

    @property
    def launch_bound(self) -> bool:
        return self.host_time_s > self.time_s

    @property
    def unpriced(self) -> dict[str, float]:
        """Operators without a rule, and their shares of the time as copies of their tensors."""
        shares: dict[str, float] = {}
        for entry in self.entries:
            if not entry.priced:
                name = entry.site.call.name
                shares[name] = shares.get(name, 0) + entry.time_s / self.time_s
        return shares


def _as_a_copy(call: Call) -> KernelProblem:
    moved = sum(array.bytes for array in (*call.arrays, *call.results))
    return elementwise(max(1, round(moved / 8)), "fp32")


def profile_of(name: str, recording: TracedCalls, hw: Hardware, lookup: Lookup) -> Profile:
    counts: Counter[Call] = Counter()
    for site, count in recording.sites.items():
        counts[site.call] += count
    if not counts:
        raise InputError(
            _("{name} ran no tensor operation, so there is nothing to price", name=name)
        )
    known = {call: problems_of(call) for call in counts}
    work = [(call.name, known[call] or [_as_a_copy(call)], n) for call, n in counts.items()]
    host_s = HOST_S_PER_KERNEL * sum(len(problems) * n for _name, problems, n in work)
    priced = estimate_calls(hw, work, lookup, host_s)
    terms = dict(zip(counts, priced.terms, strict=True))
    entries = [
        Entry(site, count, counts[site.call], terms[site.call], bool(known[site.call]))
        for site, count in recording.sites.items()
    ]
    return Profile(name=name, hardware=hw, recording=recording, entries=entries, whole=priced.whole)
