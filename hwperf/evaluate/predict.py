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

Estimate = MatmulEstimate | StreamEstimate | comm.CommEstimate


@dataclass(frozen=True)
class Comparison:
    """A row beside the estimate and the bound. A row with watts is judged on joules."""

    record: Record
    constants: Constants
    predicted_time_s: float | None
    bound_time_s: float
    predicted_joules: float | None = None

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


def _compare(hw: Hardware, record: Record, estimate: Estimate, lookup: Lookup) -> Comparison:
    if isinstance(estimate, comm.CommEstimate):
        bound = comm.bound_time_s(hw, estimate.collective)
        return Comparison(record, estimate.constants, estimate.time_s, bound)
    if record.timer == kernel_energy.TIMER and (activity := kernel_energy.activity_of(estimate)):
        energy = kernel_energy.kernel_energy(hw, activity, lookup("energy"))
        return Comparison(
            record, energy.constants, energy.time_s, estimate.bound_time_s, energy.joules
        )
    # A row that was measured did launch: on an NPU, with a loop that keeps its grid small.
    time_s = estimate.looped_time_s if isinstance(estimate, StreamEstimate) else estimate.time_s
    return Comparison(record, estimate.constants, time_s, estimate.bound_time_s)


def compare(hw: Hardware, records: Sequence[Record], lookup: Lookup) -> list[Comparison]:
    estimates = estimates_for(hw, records, lookup)
    return [_compare(hw, *pair, lookup) for pair in zip(records, estimates, strict=True)]
