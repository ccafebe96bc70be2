"""Matches a device to its spec, or drafts a spec for an unknown device."""

import json

from hwperf.basics.errors import InputError, RunError, quoted
from hwperf.basics.messages import N_, _, paragraph
from hwperf.basics.units import format_quantity
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, load, memory_matches, spec_named
from hwperf.hardware.spec import Hardware
from hwperf.measure.device import Device

_ARCHITECTURES = {
    (7, 0): "volta",
    (7, 5): "turing",
    (8, 0): "ampere",
    (8, 6): "ampere-rtx",
    (8, 7): "ampere",
    (8, 9): "ada",
    (9, 0): "hopper",
    (10, 0): "blackwell",
    (12, 0): "blackwell-rtx",
}
_L2_BYTES_PER_CLOCK_PER_SM = 24  # a guess between an L40's 15 and an A100's 47


def spec_of(device: Device) -> Hardware | None:
    """Returns the device's shipped spec, if any. The interpreter gets the default chip."""
    return spec_named(device.name, device.memory_bytes) if device.timed else load(DEFAULT_HARDWARE)


def _no_spec(device: Device) -> InputError:
    complaint = _(
        "No spec matches the device {device} with {memory}. Pass --hw with a name or a file.",
        device=quoted(device.name),
        memory=format_quantity(device.memory_bytes, "B", 3),
    )
    advice = [_("`hwperf calibrate` drafts one.")] if device.has_nvml else []
    return InputError(paragraph(complaint, *advice))


def identify(device: Device, given: str | Hardware | None) -> tuple[Hardware, list[str]]:
    """Returns the spec to predict with, and notes on where it differs from the device."""
    hw = spec_of(device) if given is None else load(given)
    if hw is None:
        raise _no_spec(device)
    if device.timed and hw.kind is not device.chip_kind:
        raise InputError(
            _("{chip} is not the same kind of chip as {device}", chip=hw.name, device=device.name)
        )
    return hw, _mismatches(device, hw) if device.timed else []


def _mismatches(device: Device, hw: Hardware) -> list[str]:
    notes = []
    if device.cores() != hw.cores:
        message = N_("{device} has {found} cores; the spec has {cores}.")
        notes.append(_(message, device=device.name, found=device.cores(), cores=hw.cores))
    if not memory_matches(device.memory_bytes, hw):
        message = N_("{device} has {found} of memory; the spec has {memory}.")
        found, memory = (
            format_quantity(size, "B", 3) for size in (device.memory_bytes, hw.dram.capacity)
        )
        notes.append(_(message, device=device.name, found=found, memory=memory))
    return notes


def draft_spec(device: Device) -> str:
    """Drafts the text of a spec file for a CUDA device, from what the driver reports."""
    if not device.has_nvml:
        raise _no_spec(device)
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
