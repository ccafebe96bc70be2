"""Finding the spec of a device, from what its driver says of it."""

from contextlib import suppress

from hwperf.basics.errors import InputError
from hwperf.hardware.catalogue import load
from hwperf.hardware.schema import Hardware

_MEMORY_TOLERANCE = 0.12  # the driver keeps some for itself, and ECC on GDDR a sixteenth


def has_its_memory(memory_bytes: int, hw: Hardware) -> bool:
    return abs(memory_bytes / hw.dram.capacity - 1) <= _MEMORY_TOLERANCE


def spec_named(device_name: str, memory_bytes: int) -> Hardware | None:
    """The shipped spec of that exact name and memory."""
    # A driver may leave the size out of the name: a 94 GB H100 is just "NVIDIA H100".
    gib = memory_bytes // 2**30
    for name in (device_name, *(f"{device_name} {size}GB" for size in (gib, gib + 1, gib + 2))):
        with suppress(InputError):
            if has_its_memory(memory_bytes, named := load(name)):
                return named
    return None
