"""Finds a launch's bugs in the accesses that its programs make."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from hwperf.basics.messages import N_, _, ngettext
from hwperf.interpreter.control import Values
from hwperf.interpreter.dtypes import unsigned
from hwperf.interpreter.memory import Buffer, undoing_writes
from hwperf.interpreter.programs import Programs, Touch
from hwperf.ir.dataflow import Access, AccessKind
from hwperf.ir.ttir import Operation
from hwperf.launches.call import KernelCall, Pointer
from hwperf.launches.trace import Fault, FaultKind
from hwperf.model.arrays import Array

_VERBS = {
    AccessKind.LOAD: N_("loads"),
    AccessKind.STORE: N_("stores"),
    AccessKind.ATOMIC: N_("updates"),
}
_EXACT = {
    "arith.addi": np.add,
    "arith.subi": np.subtract,
    "arith.muli": np.multiply,
    "arith.shli": np.left_shift,
}
_PAIRS_TRIED = 4


class _WithoutWrapping(Programs):
    """Does its 32-bit arithmetic in 64 bits, and notes the first result that needed them."""

    overflow: tuple[Operation, int] | None = None

    def compute(self, operation: Operation, operands: Values) -> Values:
        results = super().compute(operation, operands)
        if not results or operation.name not in _EXACT or operation.results[0].element != "i32":
            return results
        exact = _EXACT[operation.name](*(x.astype(np.int64) for x in operands))
        if self.overflow is None and (exact != results[0]).any():
            self.overflow = operation, int(exact[exact != results[0]][0])
        return [exact]


@dataclass
class Checker:
    """Watches programs for accesses outside their tensors, and keeps track of their stores."""

    call: KernelCall
    buffers: Sequence[Buffer]
    _strays: dict[Operation, Touch] = field(default_factory=dict)  # each access's first
    _stored: dict[Buffer, list[Array]] = field(default_factory=lambda: defaultdict(list))

    def watch(self, touch: Touch) -> None:
        if touch.buffer is None:
            row = touch.mask.any(axis=1).argmax()
            arrays = (touch.addresses, touch.mask, touch.programs, touch.weights)
            stray = Touch(touch.access, None, *(x[row : row + 1] for x in arrays))
            known = self._strays.setdefault(touch.access.operation, stray)
            self._strays[touch.access.operation] = min(known, stray, key=lambda t: t.programs[0])
        elif touch.access.kind is AccessKind.STORE:
            width, addresses = touch.access.pointer.element_bytes, touch.addresses[touch.mask]
            programs = np.repeat(touch.programs, np.count_nonzero(touch.mask, axis=1))
            breaks = np.flatnonzero((np.diff(addresses) != width) | (np.diff(programs) != 0))
            firsts, lasts = np.append(0, breaks + 1), np.append(breaks, -1)
            sums = 0 * firsts
            if touch.stored is not None:
                sums = np.add.reduceat(
                    unsigned(touch.stored[touch.mask]), firsts, dtype=np.uint64
                ).view(int)
            stretches = [addresses[firsts], addresses[lasts] + width, programs[firsts], sums]
            self._stored[touch.buffer].append(np.stack(stretches))

    def stretches(self, buffer: Buffer) -> Array:
        """Returns four rows: each stored stretch's start, end, program and sum of its bits."""
        stretches = np.hstack([np.zeros((4, 0), int), *self._stored.get(buffer, ())])
        if (np.diff(stretches[0]) < 0).any():
            stretches = stretches.take(np.argsort(stretches[0], kind="stable"), axis=1)
            self._stored[buffer] = [stretches]
        return stretches

    def _program(self, number: int) -> tuple[int, ...]:
        """Returns a program's id along each axis that the grid has."""
        axes = max((axis + 1 for axis, size in enumerate(self.call.grid) if size > 1), default=1)
        return tuple(map(int, np.unravel_index(number, self.call.grid, order="F")[:axes]))

    def _locate(self, access: Access, address: int) -> tuple[str, int, int]:
        """Returns the tensor that an address was meant for, the index in it, and its length."""
        anywhere = [
            Pointer(_("a tensor"), i, 0, b.size, b.size) for i, b in enumerate(self.buffers)
        ]

        def offset(pointer: Pointer) -> int:
            return address - self.buffers[pointer.storage].address - pointer.start

        pointer = min(self.call.pointers(access) or anywhere, key=lambda each: abs(offset(each)))
        width = access.pointer.element_bytes
        return pointer.name, offset(pointer) // width, (pointer.end - pointer.start) // width

    def _overflow_behind(self, touch: Touch, index: int) -> tuple[Operation, int] | None:
        """Runs a stray access's program again in 64 bits, to find an overflow behind it."""
        again, steering = Checker(self.call, self.buffers), self.call.kernel.flow.steering
        inputs = self.call.inputs(self.buffers)
        wide = _WithoutWrapping(inputs, touch.programs, again.watch, steering, samples_loops=True)
        wide.gives_up_waiting = True
        with undoing_writes(self.buffers):
            wide.run()
        is_cured = touch.access.operation not in again._strays
        return wide.overflow if is_cured or index < 0 else None

    def _stray_fault(self, touch: Touch) -> Fault:
        access, kernel = touch.access, self.call.kernel
        addresses, program = (
            np.unique(touch.addresses[touch.mask]),
            self._program(touch.programs[0]),
        )
        tensor, index, length = self._locate(access, int(addresses[0]))
        line, verb = kernel.line_of(access.operation), _(_VERBS[access.kind])
        if overflow := self._overflow_behind(touch, index):
            message = _(
                "In program {program}, an offset of {offset:,} overflows 32 bits, so line {line} "
                "{verb} {tensor} at index {index:,}. Widen a factor first, as in {example}.",
                program=_shown(program),
                offset=overflow[1],
                line=line.number,
                verb=verb,
                tensor=tensor,
                index=index,
                example="tl.program_id(0).to(tl.int64)",
            )
            return Fault(
                FaultKind.INDEX_OVERFLOW, *kernel.line_of(overflow[0]), message, program, index
            )
        message = ngettext(
            "Program {program} of {programs:,} {verb} {count:,} element outside {tensor}, at index "
            "{index:,} of {length:,}. Check the mask and the offsets.",
            "Program {program} of {programs:,} {verb} {count:,} elements outside {tensor}, from "
            "index {index:,} of {length:,}. Check the mask and the offsets.",
            len(addresses),
            program=_shown(program),
            programs=self.call.programs,
            verb=verb,
            tensor=tensor,
            index=index,
            length=length,
        )
        return Fault(FaultKind.OUT_OF_BOUNDS, *line, message, program, index)

    def _overlaps(self) -> Iterator[tuple[Buffer, int, int]]:
        """Yields some pairs of programs that store to the same address, unlike stretches first."""
        for buffer in self._stored:
            starts, ends, programs, sums = self.stretches(buffer)
            furthest = np.maximum.accumulate(ends)
            earlier = np.maximum.accumulate(np.where(ends == furthest, np.arange(len(ends)), 0))[
                :-1
            ]
            clashes = (starts[1:] < furthest[:-1]) & (programs[1:] != programs[earlier])
            unlike = clashes & (sums[1:] != sums[earlier])
            found = np.flatnonzero(unlike if unlike.any() else clashes)
            for at in found[:: max(1, len(found) // _PAIRS_TRIED)][::-1]:
                first, second = sorted((programs[earlier[at]], programs[at + 1]))
                yield buffer, first, second

    def _race(self, buffer: Buffer, first: int, second: int) -> Fault | None:
        """Runs two programs in turn, and compares what they leave at the addresses they share."""
        stores: list[Touch] = []

        def keep(touch: Touch) -> None:
            if touch.buffer is buffer and touch.access.kind is AccessKind.STORE:
                stores.append(touch)

        inputs = self.call.inputs(self.buffers)
        with undoing_writes(self.buffers):
            Programs(inputs, np.array([first]), keep).run()
            element = stores[0].access.pointer.element if stores else "i8"
            addresses = np.unique(
                np.hstack([np.zeros(0, int), *(t.addresses[t.mask] for t in stores)])
            )
            before = buffer.read(addresses, element)
            stores.clear()
            Programs(inputs, np.array([second]), keep).run()
            after = buffer.read(addresses, element)
        changed = (before != after) & ~(np.isnan(before) & np.isnan(after))
        for touch in stores:
            for at in np.flatnonzero(changed & np.isin(addresses, touch.addresses[touch.mask]))[:1]:
                tensor, index, _length = self._locate(touch.access, int(addresses[at]))
                message = _(
                    "Programs {first} and {second} both store to {tensor} at index {index:,}: "
                    "{before:g} and {after:g}. Programs run in no fixed order, so give each its "
                    "own elements, or use an atomic such as tl.atomic_add.",
                    first=_shown(self._program(first)),
                    second=_shown(self._program(second)),
                    tensor=tensor,
                    index=index,
                    before=before[at],
                    after=after[at],
                )
                line = self.call.kernel.line_of(touch.access.operation)
                return Fault(FaultKind.RACE, *line, message, self._program(second), index)
        return None

    def faults(self, fetch_values: Callable[[], bool]) -> list[Fault]:
        """Returns the faults. `fetch_values` fills all buffers, and tells whether it could.

        Programs that steer by an atomic, as with a lock, are trusted to take turns.
        """
        found = [self._stray_fault(touch) for touch in self._strays.values()]
        steering = self.call.kernel.flow.steering_accesses
        if any(access.kind is AccessKind.ATOMIC for access in steering):
            return found
        if (overlaps := list(self._overlaps())) and fetch_values():
            found += filter(None, (self._race(*overlap) for overlap in overlaps))
        return found


def _shown(program: tuple[int, ...]) -> str:
    return f"{program[0]:,}" if len(program) == 1 else str(program)
