"""Reads a board's energy counter and clocks through NVML, NVIDIA's management library."""

import time
from collections.abc import Callable
from typing import Any

from hwperf.basics.errors import RunError, missing_extra
from hwperf.basics.messages import _


class EnergyMeter:
    def __init__(self, name: str, uuid: str) -> None:
        try:
            import pynvml
        except ImportError:
            raise missing_extra("measure", "nvidia-ml-py") from None
        self.nvml: Any = pynvml
        try:
            pynvml.nvmlInit()
            # A UUID is safe: CUDA_VISIBLE_DEVICES renumbers devices for torch but not for NVML.
            self.handle = pynvml.nvmlDeviceGetHandleByUUID(uuid)
            self.joules()
        except pynvml.NVMLError as error:
            message = _(
                "{device} has no readable energy counter (NVML: {reason})",
                device=name,
                reason=error,
            )
            raise RunError(message) from None

    def joules(self) -> float:
        return float(self.nvml.nvmlDeviceGetTotalEnergyConsumption(self.handle)) / 1e3

    def clock_hz(self) -> float:
        return float(self.nvml.nvmlDeviceGetClockInfo(self.handle, self.nvml.NVML_CLOCK_SM)) * 1e6

    def ratings(self) -> dict[str, float]:
        """Returns the top clock, DRAM bandwidth and power cap, which a draft spec needs."""
        nvml, handle = self.nvml, self.handle
        memory_hz = nvml.nvmlDeviceGetMaxClockInfo(handle, nvml.NVML_CLOCK_MEM) * 1e6
        return {
            "clock_hz": nvml.nvmlDeviceGetMaxClockInfo(handle, nvml.NVML_CLOCK_SM) * 1e6,
            "bytes_per_s": 2 * memory_hz * nvml.nvmlDeviceGetMemoryBusWidth(handle) / 8,
            "watts": nvml.nvmlDeviceGetPowerManagementLimit(handle) / 1e3,
        }

    def watts_during(self, step: Callable[[], object], seconds: float) -> tuple[float, float]:
        """Calls `step` repeatedly, and returns the mean power and the median clock meanwhile.

        The counter advances only about ten times a second, so the mean runs from tick to tick.
        """
        ticks: list[tuple[float, float]] = []
        clocks, last, end = [], self.joules(), time.perf_counter() + seconds
        while time.perf_counter() < end:
            step()
            if (now := self.joules()) != last:
                ticks.append((time.perf_counter(), last := now))
                clocks.append(self.clock_hz())
        if len(ticks) < 2:
            raise RunError(_("The energy counter did not advance"))
        (start_s, start_j), (end_s, end_j) = ticks[0], ticks[-1]
        return (end_j - start_j) / (end_s - start_s), sorted(clocks)[len(clocks) // 2]
