"""Runs a launch in the interpreter: a sample for its counts, or all of it for its values."""

import linecache
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from hwperf.basics.messages import _
from hwperf.hardware.spec import Hardware
from hwperf.interpreter.control import EndlessLoopError
from hwperf.interpreter.memory import Buffer, undoing_writes
from hwperf.interpreter.programs import Programs, Touch, UnknownOperationError
from hwperf.ir.dataflow import AccessKind
from hwperf.ir.locations import Line
from hwperf.ir.ttir import Block, Value, walk
from hwperf.launches import instructions
from hwperf.launches.caches import Caches, Corners
from hwperf.launches.call import KernelCall
from hwperf.launches.faults import Checker
from hwperf.launches.kernel import Kernel
from hwperf.launches.resources import resource_faults, resources_of
from hwperf.launches.sampling import batch_size, batches, sample_of
from hwperf.launches.sectors import Counts, SectorCounter
from hwperf.launches.trace import AccessSummary, Fault, Trace
from hwperf.model.arrays import Array
from hwperf.model.constants import Values
from hwperf.model.work import Work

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
        sizes: list[int] = []
        with undoing_writes(self.buffers):
            for batch in batches(
                self.inputs.flow, np.array([self.call.programs // 2, self.call.programs - 1])
            ):
                self._run(batch, lambda touch: sizes.append(touch.addresses.size))
        return max(sum(sizes) / 2, *(a.pointer.size for a in self.inputs.flow.accesses.values()), 1)

    def sample(self) -> SectorCounter:
        shares = sample_of(self.call.grid, self._elements_each())
        counter, lengths = SectorCounter(self.call.kernel.layouts, shares), []
        sizes = {block: len(block.operations) for block, _op in walk(self.inputs.flow.body)}

        def watch(touch: Touch) -> None:
            counter.watch(touch)
            self.checker.watch(touch)

        with undoing_writes(self.buffers):
            for programs in batches(self.inputs.flow, np.array(list(shares))):
                batch = self._run(programs, watch)
                counter.end_batch()
                self.is_whole &= not batch.skipped_trips
                for block, runs in batch.runs.items():
                    self.runs[block] += runs @ [shares[p] for p in programs] / self.call.programs
                lengths.append(
                    sum(sizes.get(block, 0) * runs for block, runs in batch.runs.items()).max()
                )
        self.is_whole &= len(shares) == self.call.programs
        self.longest_share = max(lengths) / sum(
            sizes.get(b, 0) * runs for b, runs in self.runs.items()
        )
        return counter

    @property
    def computing_s(self) -> float:
        """Roughly how long `compute_launch` would take on a laptop."""
        flow, each_s, each_batch_s = self.inputs.flow, 0.0, 0.0
        for block, operation in walk(flow.body):
            size = max(
                (value.size for value in (*operation.operands, *operation.results)), default=1
            )
            element_s = _ACCESS_S if operation in flow.accesses or operation.regions else _ELEMENT_S
            each_s += self.runs[block] * size * element_s * ("scf." not in operation.name)
            each_batch_s += self.runs[block] * _OPERATION_S
        return (
            self.call.programs * each_s
            + math.ceil(self.call.programs / batch_size(flow)) * each_batch_s
        )

    def most_stored_bytes(self, storage: int) -> float:
        """Returns what the launch would store in a storage if no mask held anything back."""
        flow = self.inputs.flow
        accesses = (
            (block, flow.accesses[op]) for block, op in walk(flow.body) if op in flow.accesses
        )
        stores = ((block, a.pointer) for block, a in accesses if storage in self.call.storages([a]))
        each = sum(
            self.runs[block] * pointer.size * pointer.element_bytes for block, pointer in stores
        )
        return each * self.longest_share * self.call.programs

    def corners(self) -> Corners:
        """Returns the first address that each of many consecutive programs loads from a buffer."""
        found: dict[Buffer, Array] = {}

        def watch(touch: Touch) -> None:
            if touch.buffer and touch.access.kind is AccessKind.LOAD:
                found.setdefault(touch.buffer, touch.addresses[:, 0])

        flow, programs = self.call.kernel.corners, np.arange(min(self.call.programs, _MOST_CORNERS))
        if not self.steers_itself:
            with suppress(ValueError):  # tl.join cannot make a block of one element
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


def _summary(call: KernelCall, counts: Counts, work: Work) -> AccessSummary:
    kernel, access = call.kernel, counts.access
    layout, width = kernel.layouts.get(access.operation), access.pointer.element_bytes
    return AccessSummary(
        line=kernel.line_of(access.operation),
        kind=access.kind,
        tensor=" ".join(pointer.name for pointer in call.pointers(access)),
        block=access.pointer.size,
        vector_bytes=layout.vector * width if layout else None,
        thread_bytes=layout.instructions * layout.vector * width if layout else 0,
        is_gather=kernel.flow.is_gather(access),
        sectors=float(counts.sectors),
        block_sectors=float(counts.block_sectors),
        work=work,
    )


def trace_launch(sampler: Sampler, hw: Hardware, constants: Values) -> Trace:
    """Counts what a launch does on each line of its kernel, and looks for its faults."""
    call, kernel = sampler.call, sampler.call.kernel
    resources = resources_of(kernel, hw)
    with naming_the_line(kernel):
        caches = Caches(
            hw, constants, call, sampler.sample(), resources.resident, cache(sampler.corners)
        )
        accesses = [_summary(call, counts, work) for counts, work in caches.work()]
        faults = [*resource_faults(call, hw), *sampler.faults()]
    lines: dict[Line, Work] = defaultdict(Work, {kernel.first_line: Work()})
    for line, work in instructions.source_work(kernel, hw, sampler.runs):
        lines[line] += work * call.programs
    for line, work in instructions.machine_work(kernel, sampler.runs).items():
        lines[line] += caches.with_spills(work * (call.programs * kernel.warps))
    for access in accesses:
        lines[access.line] += access.work
    in_order = sorted(lines, key=lambda line: (line.file != kernel.first_line.file, line))
    return Trace(
        kernel=kernel.name,
        first_line=kernel.first_line,
        constants=kernel.constants,
        grid=call.grid,
        resources=resources,
        stages=kernel.stages,
        dot_dtype=instructions.dot_dtype(kernel, hw),
        lines={line: lines[line] for line in in_order},
        source={line: linecache.getline(*line).rstrip() for line in lines},
        accesses=sorted(accesses, key=lambda access: in_order.index(access.line)),
        longest_share=float(sampler.longest_share),
        faults=faults,
        unmeasured=kernel.unmeasured,
        has_data=sampler.has_data,
    )
