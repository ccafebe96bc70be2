"""Matching a device to its spec, or drafting one."""

import json
from contextlib import suppress

from hwperf.basics.errors import InputError, RunError, quoted
from hwperf.basics.messages import _
from hwperf.basics.units import format_quantity
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, load
from hwperf.hardware.schema import Hardware
from hwperf.measure.device import Device

_ARCHITECTURES = {
    (7, 0): "volta",
    (7, 5): "turing",
    (8, 0): "ampere",
    (8, 6): "ada",
    (8, 9): "ada",
    (9, 0): "hopper",
    (10, 0): "blackwell",
    (12, 0): "blackwell-rtx",
}
_L2_BYTES_PER_CLOCK_PER_SM = 24  # between an L40's 15 and an A100's 47


def spec_of(device: Device) -> Hardware | None:
    """The shipped spec of that exact name; the default chip for the interpreter."""
    with suppress(InputError):
        return load(device.name if device.timed else DEFAULT_HARDWARE)
    return None


def identify(device: Device, given: str | None) -> tuple[Hardware, list[str]]:
    """The spec to predict with, and notes on where it does not match the device."""
    hw = spec_of(device) if given is None else load(given)
    if hw is None:
        message = _(
            "No spec matches the device {device}. Pass --hw with a name or a file; for a CUDA "
            "device, `hwperf calibrate` drafts one.",
            device=quoted(device.name),
        )
        raise InputError(message)
    if device.timed and hw.kind is not device.chip_kind:
        raise InputError(
            _("{chip} is not the same kind of chip as {device}", chip=hw.name, device=device.name)
        )
    if device.timed and device.cores() != hw.cores:
        note = _(
            "{device} has {found} cores; the spec has {cores}.",
            device=device.name,
            found=device.cores(),
            cores=hw.cores,
        )
        return hw, [note]
    return hw, []


def draft_spec(device: Device) -> str:
    """A spec file for a CUDA device, from what the driver reports."""
    if device.kind != "cuda":
        message = _(
            "No spec matches {device}. Pass --hw with a name or a file.", device=quoted(device.name)
        )
        raise InputError(message)
    p = device.properties
    known = [capability for capability in _ARCHITECTURES if capability <= (p.major, p.minor)]
    if not known:
        raise RunError(
            _("{device} has no tensor cores, so no spec can be drafted for it", device=device.name)
        )
    rated = device.meter().ratings()
    return f"""\
# Drafted by `hwperf calibrate` from the driver's figures. Check it against a data sheet.
schema_version: 1
name: {json.dumps(device.name)}
extends: {_ARCHITECTURES[max(known)]}
target: sm_{p.major}{p.minor}
cores: {p.multi_processor_count}
clock: {rated["clock_hz"] / 1e6:.0f} MHz
power: {rated["watts"]:.0f} W
dram:
  name: DRAM
  capacity: {format_quantity(p.total_memory, "B", 4)}
  bandwidth: {rated["bytes_per_s"] / 1e9:.0f} GB/s
l2:
  capacity: {format_quantity(p.L2_cache_size, "B", 4)}
  bytes_per_clock: {_L2_BYTES_PER_CLOCK_PER_SM * p.multi_processor_count}
sources:
  product: the device's own properties
unconfirmed:
  matrix.fma_per_clock: its architecture's; GeForce and export parts are slower
  l2.bytes_per_clock: a guess from the number of SMs
"""
