"""The model's answer for measured rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from hwperf.evaluate.records import Record
from hwperf.hardware.schema import Hardware
from hwperf.model import comm, kernel_energy
from hwperf.model.candidates import family_of
from hwperf.model.constants import Constants, Lookup
from hwperf.model.elementwise import StreamEstimate, estimate_streams
from hwperf.model.matmul import MatmulEstimate, estimate_matmuls
from hwperf.model.rates import matrix_rate

Estimate = MatmulEstimate | StreamEstimate | comm.CommEstimate


@dataclass(frozen=True)
class Comparison:
    """A row beside the estimate and the bound. A row with watts is judged on joules.

    `work` is FLOPs for a matmul and bytes otherwise; `peak_rate` is the datasheet's rate for it.
    """

    record: Record
    constants: Constants
    predicted_time_s: float | None
    bound_time_s: float
    work: float
    peak_rate: float
    predicted_joules: float | None = None

    def rate(self, time_s: float | None) -> float | None:
        return time_s and self.work / time_s

    def per_work(self, joules: float | None) -> float | None:
        return joules and joules / self.work

    @property
    def peak_fraction(self) -> float | None:
        return self.rate(self.record.time_s and self.record.time_s * self.peak_rate)

    @property
    def measured(self) -> float | None:
        return measured_of(self.record)

    @property
    def predicted(self) -> float | None:
        return self.predicted_joules if self.record.watts else self.predicted_time_s

    @property
    def error(self) -> float | None:
        return self.predicted / self.measured - 1 if self.predicted and self.measured else None


def measured_of(record: Record) -> float | None:
    return record.joules if record.watts else record.time_s


def collective_of(hw: Hardware, record: Record) -> comm.Collective:
    assert record.bytes and record.ranks
    return comm.collective(hw, record.kernel, record.bytes, record.ranks, record.nodes)


def family_of_record(hw: Hardware, record: Record) -> str:
    if record.kind == "collective":
        return record.kind
    if record.watts:
        return "energy"
    return family_of(hw, record.matmul()) if record.kind == "matmul" else record.kind


def estimates_for(hw: Hardware, records: Sequence[Record], lookup: Lookup) -> list[Estimate]:
    by_kind: dict[str, list[int]] = defaultdict(list)
    for index, record in enumerate(records):
        by_kind[record.kind].append(index)
    for dtype in {record.dtype for record in records if record.kind != "collective"}:
        hw.supported(dtype)
    found: dict[int, Estimate] = {}
    for kind, indices in by_kind.items():
        rows = [records[index] for index in indices]
        estimates: Sequence[Estimate]
        if kind == "matmul":
            estimates = estimate_matmuls(hw, [row.matmul() for row in rows], lookup)
        elif kind == "elementwise":
            estimates = estimate_streams(hw, [row.stream() for row in rows], lookup(kind))
        else:
            estimates = [comm.estimate_comm(hw, collective_of(hw, r), lookup(kind)) for r in rows]
        found.update(zip(indices, estimates, strict=True))
    return [found[index] for index in range(len(records))]


def _compare(hw: Hardware, record: Record, e: Estimate, lookup: Lookup) -> Comparison:
    if isinstance(e, comm.CommEstimate):
        bound, moved = comm.bound_time_s(hw, e.collective), e.collective.bus_bytes
        return Comparison(record, e.constants, e.time_s, bound, moved, moved / bound)
    time_s: float | None
    if isinstance(e, StreamEstimate):
        # A row that was measured did launch: on an NPU, with a loop that keeps its grid small.
        time_s, work, peak = e.looped_time_s, e.stream.bytes, hw.dram.bandwidth
    else:
        time_s, work, peak = e.time_s, e.problem.flops, matrix_rate(hw, e.problem.dtype).flops_per_s
    if record.timer == kernel_energy.TIMER and (activity := kernel_energy.activity_of(e)):
        energy = kernel_energy.kernel_energy(hw, activity, lookup("energy"))
        return Comparison(
            record, energy.constants, energy.time_s, e.bound_time_s, work, peak, energy.joules
        )
    return Comparison(record, e.constants, time_s, e.bound_time_s, work, peak)


def compare(hw: Hardware, records: Sequence[Record], lookup: Lookup) -> list[Comparison]:
    estimates = estimates_for(hw, records, lookup)
    return [_compare(hw, *pair, lookup) for pair in zip(records, estimates, strict=True)]
