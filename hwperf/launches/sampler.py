"""Runs a launch in the interpreter: a sample for its counts, or all of it for its values."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from hwperf.basics.messages import _
from hwperf.interpreter.control import EndlessLoopError
from hwperf.interpreter.memory import Buffer, undoing_writes
from hwperf.interpreter.programs import Programs, Touch, UnknownOperationError
from hwperf.ir.dataflow import AccessKind
from hwperf.ir.ttir import Block, Operation, Value, walk
from hwperf.launches.call import KernelCall
from hwperf.launches.faults import Checker
from hwperf.launches.footprints import Corners
from hwperf.launches.kernel import Kernel
from hwperf.launches.sampling import batch_size, batches, sample_of
from hwperf.launches.sectors import SectorCounter
from hwperf.launches.trace import Fault
from hwperf.model.arrays import Array

Fetch = Callable[[int], Array | None]  # gives a storage's bytes, or None if they are not known
# The interpreter's time for one operation, and for each element of arithmetic or of an access.
_OPERATION_S, _ELEMENT_S, _ACCESS_S = 10e-6, 1e-9, 15e-9
_MOST_CORNERS = 1 << 14  # the programs whose first addresses are compared


@contextmanager
def naming_the_line(kernel: Kernel) -> Iterator[None]:
    """Turns the interpreter's errors into messages that name the feature and its line."""
    try:
        yield
    except UnknownOperationError as error:
        (operation,) = error.args
        feature = operation.attribute("symbol") or operation.name.replace("tt.", "tl.")
        raise kernel.cannot_follow(feature, kernel.line_of(operation)) from None
    except EndlessLoopError as error:
        feature = _("a loop that does not end, or that waits for a later program")
        raise kernel.cannot_follow(feature, kernel.line_of(error.args[0])) from None


def compute_launch(call: KernelCall, buffers: Sequence[Buffer]) -> tuple[Checker, list[Fault]]:
    """Runs every program in full, so that the tensors get their values."""
    checker, inputs = Checker(call, buffers), call.inputs(buffers)
    with naming_the_line(call.kernel):
        for batch in batches(inputs.flow, np.arange(call.programs)):
            printed = Programs(inputs, batch, checker.watch).run().printed
            for _program, text in sorted(printed, key=lambda pair: pair[0]):
                print(text)
        return checker, checker.faults(lambda: True)


def needed_by_sample(call: KernelCall) -> tuple[set[Value], set[int]]:
    """Returns the values that a sample must compute, and the storages whose data it needs.

    If a kernel steers by a tensor that it also writes, such as a lock, those writes are needed too.
    """
    flow, needed = call.kernel.flow, call.kernel.flow.steering
    while True:
        read = call.storages(
            a for op, a in flow.accesses.items() if needed.intersection(op.results)
        )
        writes = (a for a in flow.accesses.values() if a.kind is not AccessKind.LOAD)
        more = flow.behind(v for a in writes if read & call.storages([a]) for v in a.values)
        if more <= needed:
            return needed, read
        needed = needed | more


class _SeenEnoughError(Exception):
    """Stops programs of which only the start is of interest."""


@dataclass
class Sampler:
    """Traces a sample of a launch's programs. It computes only addresses, and changes no tensor."""

    call: KernelCall
    buffers: Sequence[Buffer]
    fetch: Fetch
    runs: dict[Block, float] = field(default_factory=lambda: defaultdict(float))  # for a program

    def __post_init__(self) -> None:
        self.needed, read = needed_by_sample(self.call)
        self.has_data = self._fill(read)
        self.steers_itself = bool(read & self.call.written)
        self.inputs, self.checker = self.call.inputs(self.buffers), Checker(self.call, self.buffers)
        self.is_whole, self.longest_share = True, 1.0

    def _fill(self, storages: Iterable[int]) -> bool:
        for index in storages:
            self.buffers[index].data = self.fetch(index)
        return all(self.buffers[index].data is not None for index in storages)

    def _run(self, programs: Array, watch: Callable[[Touch], None]) -> Programs:
        batch = Programs(
            self.inputs, programs, watch, self.needed, samples_loops=not self.steers_itself
        )
        batch.gives_up_waiting = True
        return batch.run()

    def _elements_each(self) -> float:
        """Tries the middle program and the last, to see how many addresses a program has."""
        flow, tried = self.inputs.flow, np.array([self.call.programs // 2, self.call.programs - 1])
        sizes: list[int] = []
        with undoing_writes(self.buffers):
            for batch in batches(flow, tried):
                self._run(batch, lambda touch: sizes.append(touch.addresses.size))
        return max([sum(sizes) / 2, *(access.pointer.size for access in flow.accesses.values())])

    def sample(self) -> SectorCounter:
        """Runs the sample. A program's length is the number of operations that it runs."""
        shares = sample_of(self.call.grid, self._elements_each())
        counter = SectorCounter(self.call.kernel.layouts, shares)
        longest, mean = 0.0, 0.0

        def watch(touch: Touch) -> None:
            counter.watch(touch)
            self.checker.watch(touch)

        with undoing_writes(self.buffers):
            for programs in batches(self.inputs.flow, np.array(list(shares))):
                batch = self._run(programs, watch)
                counter.end_batch()
                self.is_whole &= not batch.skipped_trips
                weights = np.array([shares[program] for program in programs]) / self.call.programs
                lengths = np.zeros(len(programs))
                for block, runs in batch.runs.items():
                    self.runs[block] += runs @ weights
                    lengths += runs * len(block.operations)
                longest, mean = max(longest, lengths.max()), mean + lengths @ weights
        self.is_whole &= len(shares) == self.call.programs
        self.longest_share = max(1, longest / mean)
        return counter

    def _operations(self) -> Iterator[tuple[Operation, float]]:
        """Yields each operation, with how often a program runs it."""
        return ((operation, self.runs[block]) for block, operation in walk(self.inputs.flow.body))

    @property
    def computing_s(self) -> float:
        """Roughly how long `compute_launch` would take on a laptop."""
        flow, total_s = self.inputs.flow, 0.0
        batch_count = math.ceil(self.call.programs / batch_size(flow))
        for operation, runs in self._operations():
            sizes = [value.size for value in (*operation.operands, *operation.results)]
            is_slow = operation in flow.accesses or operation.name in ("tt.reduce", "tt.scan")
            each_s = max(sizes, default=1) * (_ACCESS_S if is_slow else _ELEMENT_S)
            total_s += runs * (self.call.programs * each_s + batch_count * _OPERATION_S)
        return total_s

    def most_stored_bytes(self, storage: int) -> float:
        """Returns what the launch would store in a storage if no mask held anything back."""
        each = 0.0
        for operation, runs in self._operations():
            access = self.inputs.flow.accesses.get(operation)
            if access and storage in self.call.storages([access]):
                each += runs * access.pointer.size * access.pointer.element_bytes
        return each * self.longest_share * self.call.programs

    def corners(self) -> Corners:
        """Returns the first address that each of many consecutive programs loads from a buffer."""
        found: dict[Buffer, Array] = {}

        def watch(touch: Touch) -> None:
            if touch.buffer and touch.access.kind is AccessKind.LOAD:
                found.setdefault(touch.buffer, touch.addresses[:, 0])
                if len(found) == len(self.call.read):
                    raise _SeenEnoughError

        flow, programs = self.call.kernel.corners, np.arange(min(self.call.programs, _MOST_CORNERS))
        if not self.steers_itself:
            # tl.join cannot make a block of one element, and raises a ValueError.
            with suppress(_SeenEnoughError, ValueError, EndlessLoopError):
                inputs = self.call.inputs(self.buffers, flow)
                Programs(inputs, programs, watch, flow.steering, samples_loops=True).run()
        return found

    def faults(self) -> list[Fault]:
        """Returns the sample's faults, unless its addresses rest on values that were not known."""
        if not self.has_data or (self.steers_itself and not self.is_whole):
            return []
        try:
            return self.checker.faults(lambda: self._fill(self.call.read | self.call.written))
        except UnknownOperationError:  # a race shows only in values, and those cannot be computed
            return self.checker.faults(lambda: False)
