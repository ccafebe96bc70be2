"""Runs a script on a real device, and times each of its distinct launches beside the prediction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import triton.testing

from hwperf.basics.errors import RunError
from hwperf.basics.messages import _
from hwperf.interpreter.programs import Grid
from hwperf.launches.call import bytes_of, read_call
from hwperf.launches.interception import (
    intercepting_launches,
    replacing_timers,
    watching_autotuners,
)
from hwperf.launches.kernel import Kernel
from hwperf.launches.log import LaunchLog
from hwperf.launches.trace import FaultKind
from hwperf.measure.device import Device
from hwperf.measure.timers import time_cold

_SECONDS_EACH = 0.01


class Measured:
    def __init__(self, log: LaunchLog, device: Device) -> None:
        self.log, self.device = log, device

    def _launch(
        self, kernel: Kernel, grid: Grid, given: Sequence[Any], really: Callable[[], None]
    ) -> None:
        if self.log.is_trial or self.device.api.is_current_stream_capturing():
            really()
            return
        call, storages = read_call(kernel, grid, given)
        if any(storage.device.type == "cpu" for storage in storages):
            really()  # Triton has its own message for this
        entry = self.log.add(call, storages, bytes_of)
        if any(
            fault.kind in (FaultKind.OUT_OF_BOUNDS, FaultKind.INDEX_OVERFLOW)
            for fault in entry.faults
        ):
            raise RunError(
                _(
                    "{kernel} was not launched, because it would leave its tensors.",
                    kernel=kernel.name,
                )
            )
        if entry.measured_s is None:
            written = {storages[index]: storages[index].clone() for index in call.written}
            entry.measured_s = time_cold(self.device, [really], _SECONDS_EACH)[0].time_s
            for storage, before in written.items():  # so that the script sees only one launch
                storage.copy_(before)
        really()

    def _bench(
        self, timer: Callable[..., Any], fn: Callable[[], object], *args: Any, **kwargs: Any
    ) -> Any:
        """Records the function's launches once, and then keeps out of the timer's way."""
        fn()
        with self.log.trial():
            return timer(fn, *args, **kwargs)

    @contextmanager
    def running(self) -> Iterator[None]:
        names = ("do_bench", "do_bench_cudagraph")
        timers = {name: partial(self._bench, getattr(triton.testing, name)) for name in names}
        with (
            intercepting_launches(self._launch),
            watching_autotuners(lambda autotuner: self.log.trial()),
            replacing_timers(timers),
        ):
            yield
