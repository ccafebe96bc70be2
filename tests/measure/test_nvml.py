"""These tests read power from a stand-in for NVIDIA's energy counter."""

import sys
from types import SimpleNamespace

import pytest
from pytest import approx

from hwperf import HwperfError
from hwperf.measure import nvml


def pretend_nvml(monkeypatch, energy_mj):
    module = SimpleNamespace(
        NVMLError=LookupError,
        NVML_CLOCK_SM=1,
        nvmlInit=lambda: None,
        nvmlDeviceGetHandleByUUID=str,
        nvmlDeviceGetTotalEnergyConsumption=energy_mj,
        nvmlDeviceGetClockInfo=lambda handle, kind: 1400,
    )
    monkeypatch.setitem(sys.modules, "pynvml", module)


def test_power_is_read_from_tick_to_tick(monkeypatch):
    clock = SimpleNamespace(ms=30)
    pretend_nvml(
        monkeypatch, lambda handle: clock.ms // 100 * 100 * 700
    )  # 700 W, updated every 100 ms
    monkeypatch.setattr(nvml, "time", SimpleNamespace(perf_counter=lambda: clock.ms / 1e3))
    watts, hz = nvml.EnergyMeter("H100", "").watts_during(
        lambda: setattr(clock, "ms", clock.ms + 10), 0.45
    )
    assert (watts, hz) == (approx(700), 1.4e9)


def test_a_device_without_the_counter(monkeypatch):
    pretend_nvml(monkeypatch, lambda handle: {}["Not Supported"])
    with pytest.raises(HwperfError, match="P100 has no readable energy counter"):
        nvml.EnergyMeter("P100", "")
