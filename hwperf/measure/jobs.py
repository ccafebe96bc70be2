"""A `measure` run as a list of jobs, one a kernel and size."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from hwperf.evaluate.records import Record
from hwperf.hardware.schema import Hardware
from hwperf.measure import collectives
from hwperf.measure.bench import Bench
from hwperf.measure.device import Device
from hwperf.measure.sizes import Size, default_sizes
from hwperf.measure.sweep import Plan, Sweep, settle_dtype
from hwperf.model.comm import OPS, TIMER, collective
from hwperf.model.constants import Lookup

Job = Callable[[], Iterable[Record | str]]  # yields rows, and notes


@dataclass(frozen=True)
class Run:
    """Of a collective's ranks, only the `leader` reports."""

    jobs: list[Job]
    leader: bool = True


def _kernel_jobs(
    bench: Bench, hw: Hardware, lookup: Lookup, plan: Plan, notes: list[str]
) -> list[Job]:
    sweep = Sweep(bench, hw, lookup, plan)

    def check() -> list[str]:
        sweep.check_first()
        return notes

    return [check, *(partial(sweep.measure, size) for size in plan.sizes)]


@contextmanager
def prepared(
    device: Device,
    hw: Hardware,
    lookup: Lookup,
    sizes: Mapping[str, list[Size]],
    dtype: str | None,
    settings: Mapping[str, Any],
) -> Iterator[Run]:
    """`sizes` is by kernel, and empty for the defaults. `settings` are further fields of a Plan."""
    jobs: list[Job] = []
    if next(iter(sizes)) in OPS:
        rank, ranks, nodes = collectives.world()
        for op, given in sizes.items():
            collective(hw, op, 1, ranks, nodes)  # refuses ranks that the spec's links cannot join
            for (size,) in given or default_sizes(op, TIMER, device.timed):
                jobs.append(partial(collectives.measure, device, op, size))
        with collectives.process_group(device):
            yield Run(jobs, rank == 0)
        return
    bench = Bench(device)
    if settings["timer"] == "sustained":
        device.meter()  # fails at once on a device without an energy counter
    for kernel, given in sizes.items():
        element, notes = settle_dtype(device, hw, kernel, dtype)
        every = given or default_sizes(kernel, settings["timer"], device.timed)
        if not device.timed:
            notes.append("Triton's interpreter on the CPU stood in for an accelerator.")
        jobs += _kernel_jobs(bench, hw, lookup, Plan(kernel, every, element, **settings), notes)
    yield Run(jobs)
