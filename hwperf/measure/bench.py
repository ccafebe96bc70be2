"""Checking and timing the contenders for one size."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from hwperf.evaluate.records import Record
from hwperf.measure import timers
from hwperf.measure.device import Device
from hwperf.measure.launchers import check, footprint_bytes, launcher, operands_for
from hwperf.measure.power import Meter
from hwperf.model.arrays import ROTATED_COPIES


class Bench:
    """`seconds_each` is roughly how long each contender is timed for."""

    def __init__(self, device: Device, seconds_each: float = 0.03) -> None:
        self.device, self.seconds_each = device, seconds_each

    @cached_property
    def _meter(self) -> Meter:
        return self.device.meter()

    @cached_property
    def idle_watts(self) -> float:
        return timers.idle_watts(self.device, self._meter)

    def fits(self, row: Record) -> bool:
        return footprint_bytes(row) <= 0.9 * self.device.free_bytes()

    def verify(self, row: Record) -> None:
        operands = operands_for(self.device, row)
        check(self.device, row, operands, launcher(self.device, row, operands))

    def run(self, rows: Sequence[Record], *, checked: bool = True) -> list[Record]:
        """The rows with their times. All share a size, dtype, layout and timer."""
        device, first = self.device, rows[0]
        idle = self.idle_watts if first.timer == "sustained" else None
        room = int(0.5 * device.free_bytes() // footprint_bytes(first))
        count = max(1, min(ROTATED_COPIES, room)) if first.timer == "graph" and device.timed else 1
        copies = [operands_for(device, first) for _ in range(count)]
        runs = [[launcher(device, row, operands) for operands in copies] for row in rows]
        if checked:
            for row, own in zip(rows, runs, strict=True):
                check(device, row, copies[0], own[0])
            rows = [replace(row, correct=True) for row in rows]
        if not device.timed:
            return list(rows)
        if first.timer == "graph":
            samples = timers.graph(device, runs, self.seconds_each)
        elif first.timer == "cold":
            samples = timers.cold(device, [own[0] for own in runs], self.seconds_each)
        else:
            samples = [timers.sustained(device, self._meter, own[0]) for own in runs]
        pairs = zip(rows, samples, strict=True)
        return [replace(row, **vars(sample), idle_watts=idle) for row, sample in pairs]
