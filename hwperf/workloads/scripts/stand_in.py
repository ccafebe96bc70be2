"""Pretends that this computer has a chip. `StandIn.running` puts the other modules together."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from unittest.mock import patch

from hwperf.basics.messages import _, all_of
from hwperf.basics.notes import add_note
from hwperf.interpreter.programs import Grid
from hwperf.launches.call import KernelCall, buffers_for, bytes_of, read_call
from hwperf.launches.driver import (
    intercepting_launches,
    replacing_timers,
    stand_in_driver,
    watching_autotuners,
)
from hwperf.launches.kernel import Kernel
from hwperf.launches.log import Entry, LaunchLog
from hwperf.launches.tracing import compute_launch
from hwperf.model.arrays import Array
from hwperf.workloads.pytorch.cuda_dispatch import autocast_on_any_device
from hwperf.workloads.scripts.clock import Clock
from hwperf.workloads.scripts.deferred import (
    AT_ONCE_S,
    Deferred,
    NotComputed,
    Step,
    Storage,
    as_plain_torch,
)
from hwperf.workloads.scripts.operators import Operators
from hwperf.workloads.scripts.outputs import Output, Outputs
from hwperf.workloads.scripts.placement import Placement
from hwperf.workloads.scripts.torch_api import pretend_accelerator

# The most computing that is done unasked: for a value that the script reads, for the indices that
# a kernel's addresses depend on, and at the end for the tensors that a caller still holds.
_FOR_VALUES_S, _FOR_INDICES_S, _AT_THE_END_S = 60.0, 10.0, 0.5


def _compute(
    call: KernelCall,
    entry: Entry,
    read: dict[int, Storage],
    outputs: Sequence[tuple[int, Output]],
    written: Sequence[Storage],
) -> None:
    """Runs a whole launch, and keeps what that shows of its faults and its outputs."""
    given = read | dict(zip(sorted(call.written), written, strict=True))
    storages = [given.get(index, Storage(0)) for index in range(len(call.storage_sizes))]
    buffers = buffers_for(storages)
    for buffer, storage in zip(buffers, storages, strict=True):
        buffer.data = bytes_of(storage)
    checker = compute_launch(call, buffers)
    entry.add_faults(checker.faults(lambda: True))
    entry.is_checked_whole = True
    for index, output in outputs:
        output.unseen_bytes.remove(entry.most_stored_bytes[index])
        output.stretches.append(checker.stretches(buffers[index])[:2] - buffers[index].address)


class StandIn:
    """With `full`, every launch is computed as it is made, however long that takes."""

    def __init__(
        self, log: LaunchLog, on_slow_work: Callable[[str, float], None], *, full: bool
    ) -> None:
        self.log, self.full = log, full
        self.clock, self.outputs, self.deferred = Clock(log), Outputs(), Deferred(on_slow_work)
        self.most_s = math.inf if full else _FOR_VALUES_S
        self.placement = Placement(
            lambda read: self.deferred.run(self.deferred.before(read), self.most_s)
        )

    def _fetch(self, storage: Storage) -> Array | None:
        with suppress(NotComputed):
            self.deferred.run(
                self.deferred.before([storage]), math.inf if self.full else _FOR_INDICES_S
            )
            return bytes_of(storage) if storage.device.type != "meta" else None
        return None

    def _launch(self, kernel: Kernel, grid: Grid, given: Sequence[Any], really: object) -> None:
        if min(grid) <= 0:  # Triton launches nothing
            return
        with as_plain_torch():
            call, storages = read_call(kernel, grid, given, list(self.placement.addressed.values()))
            entry = self.log.add(call, storages, self._fetch)
            self.clock.work.append(entry)
            if self.log.is_trial or any(storage.device.type != "cpu" for storage in storages):
                return
            read, written = (
                {i: storages[i] for i in call.read},
                [storages[i] for i in sorted(call.written)],
            )
            outputs = list(self.outputs.of_launch(call, storages, entry))
            step = Step(
                kernel.name,
                read.values(),
                written,
                entry.computing_s,
                partial(_compute, call, entry, read, outputs),
            )
            # The host's tensors can be read unseen, and printing shows at once.
            is_seen = any(each in self.placement.host for each in storages)
            prints = any(operation.name == "tt.print" for operation in kernel.flow.operations)
            self.placement.host -= set(storages)
            if is_seen:
                add_note(
                    _(
                        "{kernel} was given a tensor on the CPU, which a real chip would refuse.",
                        kernel=kernel.name,
                    )
                )
            self.deferred.add(step, self.most_s if self.full or prints else AT_ONCE_S)

    @contextmanager
    def _trial(self, autotuner: Any) -> Iterator[None]:
        """An autotuner's trial is predicted, whatever timer it was given, and leaves no trace."""
        with (
            self.log.trial(),
            self.clock.stopped(),
            patch.dict(vars(autotuner), do_bench=self.clock.do_bench),
        ):
            yield

    @contextmanager
    def running(self, source: str = "") -> Iterator[None]:
        hw, clock = self.log.hw, self.clock
        timers = {"do_bench": clock.do_bench, "do_bench_cudagraph": clock.do_bench_cudagraph}
        try:
            with (
                stand_in_driver(hw, clock.do_bench, self.placement.device),
                intercepting_launches(self._launch),
                watching_autotuners(self._trial),
                replacing_timers(timers),
                pretend_accelerator(hw, clock.event_class(), source),
                autocast_on_any_device(),
                self.placement.everywhere(),
                Operators(
                    self.placement, self.deferred, self.outputs, self.most_s, clock.work.append
                ),
            ):
                yield
        finally:
            self.outputs.add_remarks()

    def finish(self) -> None:
        """Computes the tensors that outlive the call if that is quick, and says so if it is not."""
        steps = [step for step in self.deferred.steps if step.writes]
        steps = self.deferred.before(storage for step in steps for storage in step.writes)
        try:
            self.deferred.run(steps, math.inf if self.full else _AT_THE_END_S)
        except NotComputed:
            note = _(
                "The results of {work} were not computed, so do not read their tensors. Pass "
                "full=True to compute them.",
                work=all_of(list(dict.fromkeys(step.name for step in steps))),
            )
            add_note(note)
