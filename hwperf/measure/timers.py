"""The timers. They run competing kernels in turn, so that all meet the same device state."""

import math
import time
from collections import deque
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hwperf.measure.device import Device, Run
from hwperf.measure.nvml import EnergyMeter
from hwperf.measure.sample import Sample
from hwperf.model.timer import ROTATED_COPIES, Timer

_MIN_ROUNDS, _MAX_ROUNDS = 5, 200
_MOST_FLUSHES = 32
_GRAPH_SAMPLE_S = 3e-4
_SUSTAINED_WARM_S, _SUSTAINED_S, _SUSTAINED_BATCH_S = 0.7, 2.0, 0.01


def summarise(timer: Timer, times_s: Sequence[float]) -> Sample:
    median, low, high = np.quantile(times_s, [0.5, 0.2, 0.8]).tolist()
    return Sample(timer=timer, time_s=median, time_p20_s=low, time_p80_s=high)


def _rough_times(device: Device, run: Run) -> tuple[float, float]:
    """Returns roughly how long one call takes on the host and on the device, once compiled."""
    run()
    device.synchronize()
    began, start = time.perf_counter(), device.mark()
    for _ in range(3):
        run()
    end, host_s = device.mark(), time.perf_counter() - began
    device.synchronize()
    return host_s / 3, max(start.elapsed_time(end) / 3e3, 1e-7)


def _time_rounds(
    device: Device, runs: Sequence[Run], rounds: float, before: Run
) -> list[list[float]]:
    """Times each run once per round. The order rotates, so no run always goes first."""
    marks = []
    for turn in range(int(np.clip(rounds, _MIN_ROUNDS, _MAX_ROUNDS)) + 1):
        for index in np.roll(np.arange(len(runs)), turn).tolist():
            before()
            start = device.mark()
            runs[index]()
            marks.append((index, start, device.mark()))
    device.synchronize()
    times: list[list[float]] = [[] for _ in runs]
    for index, start, end in marks[len(runs) :]:  # the first round is a warm-up
        times[index].append(start.elapsed_time(end) / 1e3)
    return times


def time_cold(device: Device, runs: Sequence[Run], seconds_each: float) -> list[Sample]:
    """Times single launches with device events, and flushes L2 before each launch."""
    probes = [_rough_times(device, run) for run in runs]
    flush_host_s, flush_s = _rough_times(device, device.flush)
    # The flushes must outlast the host's work, or the device would idle between the two events.
    flushes = min(
        _MOST_FLUSHES, math.ceil(2 * (flush_host_s + max(host for host, _ in probes)) / flush_s)
    )

    def flush() -> None:
        for _ in range(flushes):
            device.flush()

    round_s = min(took for _, took in probes) + flushes * flush_s
    times = _time_rounds(device, runs, seconds_each / round_s, flush)
    return [summarise(Timer.COLD, each) for each in times]


def _repeated(runs: Sequence[Run], times: int = 1) -> Run:
    return lambda: [run() for _ in range(times) for run in runs]


def time_graph(
    device: Device, copies: Sequence[Sequence[Run]], seconds_each: float
) -> list[Sample]:
    """Times graph replays back to back. Each kernel has one run per copy of its operands."""
    replays = []
    for runs in copies:
        _repeated(runs)()
        replays.append(device.capture(_repeated(runs)))
    replay_s = min(_rough_times(device, replay)[1] for replay in replays)
    count = math.ceil(_GRAPH_SAMPLE_S / replay_s)
    batches = [_repeated([replay], count) for replay in replays]
    times = _time_rounds(device, batches, seconds_each / (count * replay_s), lambda: None)
    return [summarise(Timer.GRAPH, [t / count / len(copies[0]) for t in each]) for each in times]


def time_sustained(
    device: Device, meter: EnergyMeter, runs: Sequence[Run], idle_watts: float | None
) -> Sample:
    """Measures time and power over seconds of launches, so that the power cap can settle."""
    rounds = min(300, math.ceil(_SUSTAINED_BATCH_S / _rough_times(device, _repeated(runs))[1]))
    replay, count = device.capture(_repeated(runs, rounds)), rounds * len(runs)
    marks = deque([device.mark()])

    def step() -> None:
        """Queues a batch and then waits for the previous one, so that the device is never idle."""
        replay()
        marks.append(device.mark())
        marks[-2].synchronize()

    warm_until = time.perf_counter() + _SUSTAINED_WARM_S
    while time.perf_counter() < warm_until:
        step()
    first = len(marks) - 1
    watts, clock_hz = meter.watts_during(step, _SUSTAINED_S)
    device.synchronize()
    time_s = marks[first].elapsed_time(marks[-1]) / 1e3 / (len(marks) - 1 - first) / count
    return Sample(
        timer=Timer.SUSTAINED, time_s=time_s, watts=watts, idle_watts=idle_watts, clock_hz=clock_hz
    )


def measure_idle_watts(device: Device, meter: EnergyMeter) -> float:
    """Measures the board's power with a context open but no kernel running."""
    device.flush()
    device.synchronize()
    time.sleep(_SUSTAINED_WARM_S)
    return meter.watts_during(lambda: time.sleep(0.005), 1.0)[0]


class Stopwatch:
    def __init__(self, device: Device) -> None:
        self.device = device
        self._idle_watts: float | None = None

    @cached_property
    def _meter(self) -> EnergyMeter:
        return self.device.meter()

    def prepare(self, timer: Timer) -> None:
        """Reads the idle power before any kernel warms the board. This needs an energy counter."""
        if timer is Timer.SUSTAINED and self._idle_watts is None:
            self._idle_watts = measure_idle_watts(self.device, self._meter)

    def copies(self, timer: Timer, footprint_bytes: float) -> int:
        """Returns how many copies of the operands the timer cycles through."""
        if not timer.back_to_back or not self.device.timed:
            return 1
        return max(1, min(ROTATED_COPIES, int(0.5 * self.device.free_bytes() // footprint_bytes)))

    def time(
        self, timer: Timer, runs: Sequence[Sequence[Run]], seconds_each: float
    ) -> list[Sample]:
        """Returns one sample per kernel. Each kernel has one run per copy of its operands."""
        if not self.device.timed:
            return [Sample(timer=timer)] * len(runs)
        if timer is Timer.GRAPH:
            return time_graph(self.device, runs, seconds_each)
        if timer is Timer.COLD:
            return time_cold(self.device, [own[0] for own in runs], seconds_each)
        return [time_sustained(self.device, self._meter, own, self._idle_watts) for own in runs]
