"""What a kernel needs of a core, and whether the chip can launch it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from hwperf.basics.arithmetic import round_up
from hwperf.basics.messages import _
from hwperf.hardware.spec import Hardware
from hwperf.ir.dataflow import AccessKind
from hwperf.ir.locations import Line
from hwperf.ir.ttir import Operation, Value, walk
from hwperf.launches.call import KernelCall
from hwperf.launches.kernel import Kernel
from hwperf.launches.trace import Fault, FaultKind, Resources
from hwperf.model.occupancy import occupancy

_VIEWS = ("tt.broadcast", "tt.expand_dims", "tt.reshape", "scf.for")  # these hold no new data
_NOT_HELD = ("arith.constant", "tt.splat", "tt.make_range", "tt.dot")
_TENSOR_MEMORY_COLUMN_BYTES = 128 * 4


def live_bytes(kernel: Kernel, hw: Hardware) -> tuple[int, Line]:
    """Returns the most bytes that an NPU's vector buffer holds at once, and the line where it does.

        bytes = sum over live blocks of their size, counting loaded and stored blocks twice

    A block is live from the operation that makes it until its last use. Triton-Ascend gives loads
    and stores two buffers each, unless `multibuffer` is off. Addresses and masks belong to the copy
    engine, and a dot's operands and sum to the cube. No count has been checked against the compiler.
    """
    flow = kernel.flow
    position = {operation: index for index, operation in enumerate(flow.operations)}
    users: dict[Value, list[Operation]] = defaultdict(list)
    for operation in flow.operations:
        for operand in operation.operands:
            users[operand].append(operation)

    def last_use(value: Value, made: int) -> int:
        """A block that was made before a loop lives until the end of any loop that uses it."""
        uses = [made, *(position[user] for user in users[value])]
        uses += [
            last_use(r, made)
            for user in users[value]
            if user.name in _VIEWS[:3]
            for r in user.results
        ]
        loops = (
            op
            for op in flow.operations[made + 1 : max(uses)]
            if op.name in ("scf.for", "scf.while")
        )
        return max(
            [*uses, *(position[op] for loop in loops for _block, op in walk(loop.regions[-1]))]
        )

    copies = 2 if getattr(kernel.compiled.metadata, "multibuffer", True) else 1
    changes = [0] * (len(position) + 1)
    for value, maker in flow.producers.items():
        is_for_cube = all(user.name in ("tt.dot", "tt.trans") for user in users[value])
        is_stored = any(user in flow.accesses for user in users[value])
        from_cube = (
            any(
                flow.producers.get(v) and flow.producers[v].name in ("tt.dot", "scf.for")
                for v in maker.operands
            )
            and maker.name == "arith.truncf"
            and is_stored
            and any(op.name == "tt.dot" for op in flow.operations)
        )
        is_address = value in flow.steering and maker not in flow.accesses
        if (
            not value.shape
            or value.is_descriptor
            or is_address
            or is_for_cube
            or from_cube
            or maker.name in (*_VIEWS[:3], *_NOT_HELD)
        ):
            continue
        if maker.name == "scf.for":  # its result is the block that its last trip made
            continue
        is_moved = is_stored or (
            maker in flow.accesses and flow.accesses[maker].kind is AccessKind.LOAD
        )
        size = round_up(value.size * value.element_bytes, hw.shared.granule) * (
            copies if is_moved else 1
        )
        changes[position[maker]] += size
        changes[last_use(value, position[maker]) + 1] -= size
    held = list(accumulate(changes))
    return max(held), kernel.line_of(flow.operations[held.index(max(held))])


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
            hw.threads, hw.shared, threads, kernel.code.registers, kernel.shared_bytes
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
