"""The distinct launches that a script or a model has made. Each is traced only once."""

import zlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from triton.runtime.errors import OutOfResources

from hwperf.hardware.spec import Hardware
from hwperf.launches.call import KernelCall, Storage, buffers_for
from hwperf.launches.model import KernelEstimate, estimate_launch
from hwperf.launches.resources import shortages
from hwperf.launches.sampler import Sampler, needed_by_sample
from hwperf.launches.trace import Fault, Trace
from hwperf.launches.tracing import trace_launch
from hwperf.model.arrays import Array
from hwperf.model.constants import Lookup
from hwperf.model.programs import PROGRAMS
from hwperf.model.timer import Timer

CannotLaunch: Any = OutOfResources  # Triton's own error, which its autotuner and scripts catch


@dataclass(eq=False)
class Entry:
    """One distinct launch. Faults and remarks can be added later, when it is computed in full."""

    trace: Trace
    computing_s: float  # roughly how long the interpreter needs for all of it
    most_stored_bytes: dict[int, float]  # in each storage that it writes and does not read
    faults: list[Fault]
    is_checked_whole: bool
    launches: int = 0  # apart from an autotuner's trials
    remarks: list[str] = field(default_factory=list)
    measured_s: float | None = None

    def add_faults(self, faults: Sequence[Fault]) -> None:
        """Keeps one fault of each kind on each line. Later ones come from a fuller check."""
        self.faults = list({(f.kind, f.file, f.line): f for f in (*self.faults, *faults)}.values())


@dataclass
class LaunchLog:
    hw: Hardware
    lookup: Lookup
    entries: dict[Hashable, Entry] = field(default_factory=dict)
    is_trial: bool = False

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Leaves the launches of a `with` block out of the report."""
        before, self.is_trial = self.is_trial, True
        try:
            yield
        finally:
            self.is_trial = before

    def add(
        self,
        call: KernelCall,
        storages: Sequence[Storage],
        fetch: Callable[[Storage], Array | None],
    ) -> Entry:
        """Records a launch. `fetch` gives a storage's bytes, or None if they are not known.

        If a GPU cannot launch it, this raises what Triton would. An NPU's limits are only
        estimated here, so its script goes on.
        """
        steering = (fetch(storages[index]) for index in sorted(needed_by_sample(call)[1]))
        key = (
            call.essentials,
            *(None if data is None else zlib.crc32(data.data) for data in steering),
        )
        if key not in self.entries:
            sampler = Sampler(call, buffers_for(storages), lambda index: fetch(storages[index]))
            trace = trace_launch(sampler, self.hw, self.lookup(PROGRAMS).values)
            stored = {i: sampler.most_stored_bytes(i) for i in call.written - call.read}
            self.entries[key] = Entry(
                trace, sampler.computing_s, stored, [], sampler.is_whole and sampler.has_data
            )
            self.entries[key].add_faults(trace.faults)
        entry = self.entries[key]
        entry.launches += not self.is_trial
        for name, need, most, _line in shortages(call, self.hw) if self.hw.threads else ():
            raise CannotLaunch(need, most, name)
        return entry

    def estimate(self, entry: Entry, timer: Timer = Timer.COLD) -> KernelEstimate:
        return estimate_launch(
            self.hw,
            entry.trace,
            self.lookup,
            timer,
            launches=entry.launches,
            faults=tuple(entry.faults),
            remarks=tuple(dict.fromkeys(entry.remarks)),
            is_checked_whole=entry.is_checked_whole,
            measured_time_s=entry.measured_s,
        )

    def estimates(self) -> list[KernelEstimate]:
        return [self.estimate(entry) for entry in self.entries.values() if entry.launches]
