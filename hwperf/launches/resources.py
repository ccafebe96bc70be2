"""What a kernel needs of a core, and whether the chip can launch it."""

from collections.abc import Iterator

from hwperf.basics.messages import _
from hwperf.hardware.spec import Hardware
from hwperf.ir.locations import Line
from hwperf.launches.call import KernelCall
from hwperf.launches.kernel import Kernel
from hwperf.launches.trace import Fault, FaultKind, Resources
from hwperf.launches.vector_buffer import live_bytes
from hwperf.model.occupancy import occupancy

_TENSOR_MEMORY_COLUMN_BYTES = 128 * 4


def resources_of(kernel: Kernel, hw: Hardware) -> Resources:
    if hw.threads is None or kernel.code is None:
        return Resources(buffer_bytes=live_bytes(kernel, hw)[0])
    threads = kernel.warps * hw.warp_size
    return Resources(
        warps=kernel.warps,
        registers=kernel.code.registers,
        spills=kernel.code.local_bytes // 4,
        shared_bytes=kernel.shared_bytes,
        occupancy=occupancy(
            hw.threads, hw.shared, threads, max(1, kernel.code.registers), kernel.shared_bytes
        ),
    )


def shortages(call: KernelCall, hw: Hardware) -> Iterator[tuple[str, int, int, Line]]:
    """Yields what the launch needs too much of: its name, the need, the limit, and the line."""
    kernel, line = call.kernel, call.kernel.first_line
    needs = [(_("programs"), call.programs, hw.max_programs, line)]
    if hw.vector_buffer:
        used, fullest = live_bytes(kernel, hw)
        needs.append(
            (
                _("bytes of {memory}", memory=hw.vector_buffer.label),
                used,
                hw.vector_buffer.capacity,
                fullest,
            )
        )
    if hw.threads:
        needs.append(
            (
                _("bytes of {memory}", memory=hw.shared.label),
                kernel.shared_bytes,
                hw.shared.per_block,
                line,
            )
        )
        needs.append((_("threads"), kernel.warps * hw.warp_size, hw.threads.per_block, line))
        for axis, (size, most) in enumerate(zip(call.grid, hw.threads.max_grid, strict=True)):
            needs.append((_("programs along axis {axis}", axis=axis), size, most, line))
    if hw.accumulator and (columns := getattr(kernel.compiled.metadata, "tmem_size", 0)):
        name = _("bytes of {memory}", memory=hw.accumulator.label)
        needs.append((name, columns * _TENSOR_MEMORY_COLUMN_BYTES, hw.accumulator.capacity, line))
    return ((name, need, most, at) for name, need, most, at in needs if most and need > most)


def resource_faults(call: KernelCall, hw: Hardware) -> list[Fault]:
    return [
        Fault(
            FaultKind.OUT_OF_RESOURCES,
            *line,
            _(
                "It needs {need:,} {what}, and {chip} allows {most:,}.",
                need=need,
                what=name,
                chip=hw.name,
                most=most,
            ),
        )
        for name, need, most, line in shortages(call, hw)
    ]
