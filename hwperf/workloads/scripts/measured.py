"""Runs a script on a real device, and times each of its distinct launches beside the prediction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import triton.testing

from hwperf.basics.errors import RunError
from hwperf.basics.messages import _
from hwperf.interpreter.programs import Grid
from hwperf.launches.call import KernelCall, Storage, bytes_of, read_call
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
_STRAYS = (FaultKind.OUT_OF_BOUNDS, FaultKind.INDEX_OVERFLOW)


class Measured:
    def __init__(self, log: LaunchLog, device: Device) -> None:
        self.log, self.device = log, device
        self._is_watching = True

    def _launch(
        self, kernel: Kernel, grid: Grid, given: Sequence[Any], really: Callable[[], None]
    ) -> None:
        if self._is_watching and not self.device.api.is_current_stream_capturing():
            call, storages = read_call(kernel, grid, given)
            if all(storage.device.type != "cpu" for storage in storages):  # or Triton refuses it
                self._check_and_time(call, storages, really)
        really()

    def _check_and_time(
        self, call: KernelCall, storages: Sequence[Storage], really: Callable[[], None]
    ) -> None:
        entry = self.log.add(call, storages, bytes_of)
        if any(fault.kind in _STRAYS for fault in entry.faults):
            entry.launches = entry.launches or 1  # so that the fault of a trial is reported too
            message = _(
                "{kernel} was not launched, because it would leave its tensors.",
                kernel=call.kernel.name,
            )
            raise RunError(message)
        if entry.measured_s is None and not self.log.is_trial:
            written = {storages[index]: storages[index].clone() for index in call.written}
            entry.measured_s = time_cold(self.device, [really], _SECONDS_EACH)[0].time_s
            for storage, before in written.items():  # so that the script sees only one launch
                storage.copy_(before)

    def _bench(
        self, timer: Callable[..., Any], fn: Callable[[], object], *args: Any, **kwargs: Any
    ) -> Any:
        """Watches the function's launches once, and then keeps out of the timer's way."""
        fn()
        with patch.object(self, "_is_watching", False):
            return timer(fn, *args, **kwargs)

    @contextmanager
    def _trial(self, autotuner: Any) -> Iterator[None]:
        """An autotuner's trial is checked for faults, and timed by the autotuner alone."""
        timer = partial(self._bench, autotuner.do_bench)
        with self.log.trial(), patch.dict(vars(autotuner), do_bench=timer):
            yield

    @contextmanager
    def running(self) -> Iterator[None]:
        names = ("do_bench", "do_bench_cudagraph")
        timers = {name: partial(self._bench, getattr(triton.testing, name)) for name in names}
        with (
            intercepting_launches(self._launch),
            watching_autotuners(self._trial),
            replacing_timers(timers),
        ):
            yield
