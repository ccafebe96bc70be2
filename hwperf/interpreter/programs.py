"""`Programs` runs some programs of a launch, and reports every access that they make."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from hwperf.interpreter import blocks
from hwperf.interpreter.control import ControlFlow, Values
from hwperf.interpreter.dtypes import held_as
from hwperf.interpreter.elementwise import elementwise_function
from hwperf.interpreter.memory import Buffer
from hwperf.ir.dataflow import Access, AccessKind, Dataflow
from hwperf.ir.locations import unescaped
from hwperf.ir.ttir import Block, Operation, Value
from hwperf.model.arrays import Array

Grid = tuple[int, int, int]
_WITHOUT_EFFECT = ("barrier", "assume", "grid_dependency_wait", "launch_dependents")


class UnknownOperationError(Exception):
    """The interpreter cannot compute an operation, which is its one argument."""


@dataclass(frozen=True)
class Inputs:
    """All that a launch starts from."""

    flow: Dataflow
    grid: Grid
    arguments: Sequence[Array]  # one for each of the IR's parameters
    buffers: Mapping[Operation, Sequence[Buffer]]  # those that each access may touch
    ends: Mapping[Operation, int]  # where the slice ends that a store is meant for, if it is one


class Touch(NamedTuple):
    """What one run of an access did to one buffer. The arrays have a row for each program."""

    access: Access
    buffer: Buffer | None  # None for the elements that lie outside every buffer
    addresses: Array
    mask: Array
    programs: Array
    weights: Array  # how many real runs this one stands for
    stored: Array | None = None  # the values of a store, if they were computed


@lru_cache(maxsize=4096)
def _function(operation: Operation) -> Callable[..., Any] | None:
    if operation.name in blocks.BLOCK_FUNCTIONS:
        return partial(blocks.BLOCK_FUNCTIONS[operation.name], operation)
    return elementwise_function(operation)


class Programs(ControlFlow):
    """A batch of programs, given by their numbers. The first axis of the grid counts fastest."""

    def __init__(
        self,
        inputs: Inputs,
        programs: Array,
        watch: Callable[[Touch], None],
        needed: set[Value] | None = None,
        *,
        samples_loops: bool = False,
    ) -> None:
        super().__init__(inputs.flow, len(programs), needed, samples_loops=samples_loops)
        self.inputs, self.programs, self.watch = inputs, programs, watch
        self.printed: list[tuple[int, str]] = []  # the lines of tl.device_print, by program

    def run(self) -> "Programs":
        with np.errstate(all="ignore"):
            self.run_function(self.flow.body, list(self.inputs.arguments))
        self.values.clear()
        return self

    def _is_needed(self, values: Sequence[Value]) -> bool:
        return self.needed is None or any(value in self.needed for value in values)

    def compute(self, operation: Operation, operands: Values) -> Values:
        name = operation.name
        if access := self.flow.accesses.get(operation):
            return self._access(access)
        if operation.results and not self._is_needed(operation.results):
            return []
        if name in ("tt.get_program_id", "tt.get_num_programs"):
            axis, grid = "xyz".index(operation.keyword), self.inputs.grid
            ids = np.unravel_index(self.programs, grid, order="F")[axis]
            return [np.array(ids if name.endswith("id") else [grid[axis]], np.int32)]
        if name in ("tt.reduce", "tt.scan"):
            along_axis = blocks.reduce if name == "tt.reduce" else blocks.scan
            return along_axis(operation, operands, partial(self._combine, operation.regions[0][0]))
        if name in ("tt.print", "tt.assert"):
            report = self._print if name == "tt.print" else self._assert
            return report(operation, operands) if self.needed is None else []
        if function := _function(operation):
            results = function(*operands)
            return results if isinstance(results, list) else [results]
        if not name.endswith(_WITHOUT_EFFECT):
            raise UnknownOperationError(operation)
        return []

    def _combine(self, block: Block, left: Sequence[Array], right: Sequence[Array]) -> list[Array]:
        """Runs a reduction's function on scalars, with each pair of elements as a program."""
        pairs = Programs(self.inputs, np.zeros(1, int), self.watch)
        pairs.values = self.values
        combined = pairs.run_block(block, [x.reshape(-1) for x in (*left, *right)])
        return [np.broadcast_to(x, left[0].size).reshape(left[0].shape) for x in combined]

    def _assert(self, operation: Operation, operands: Values) -> Values:
        """Does tl.device_assert, which the compiler keeps only with `debug=True`."""
        failed = self.active & ~operands[0].reshape(len(operands[0]), -1).all(axis=1)
        if failed.any():
            message = unescaped(operation.text.split('"')[1])
            raise AssertionError(f"program {self.programs[failed.argmax()]}: {message}")
        return []

    def _print(self, operation: Operation, operands: Values) -> Values:
        prefix = unescaped(operation.text.split('"')[1]).strip()
        for row in np.flatnonzero(self.active):
            pid = tuple(map(int, np.unravel_index(self.programs[row], self.inputs.grid, order="F")))
            pairs = zip(operands, operation.operands, strict=True)
            shown = (blocks.filled(x, of.shape)[row % len(x)] for x, of in pairs)
            self.printed.append(
                (self.programs[row], " ".join(map(str, ("pid", pid, prefix, *shown))))
            )
        return []

    def _rows(self, values: Array, shape: Sequence[int]) -> Array:
        """Gives each program one row, which holds its whole block."""
        missing_axes = (1,) * (len(shape) + 1 - values.ndim)
        block = values.reshape(len(values), *missing_axes, *values.shape[1:])
        return np.broadcast_to(block, (len(self.programs), *shape)).reshape(len(self.programs), -1)

    def _operands(self, access: Access) -> tuple[Array, Array, list[Array]]:
        """Returns the rows of an access's addresses, of its mask, and of its values if needed."""
        pointer, is_load = access.pointer, access.kind is AccessKind.LOAD
        addresses = self.values[pointer]
        mask = self.values[access.mask] if access.mask else np.ones(1, bool)
        given: Values = [self.values.get(value) for value in access.values]
        if pointer.is_descriptor:
            indices = [self.values[index] for index in access.indices]
            addresses, mask, padding = blocks.described_block(pointer, addresses, indices)
            given = given or [padding]
        if not self._is_needed(access.operation.results if is_load else access.values):
            given = []
        elif not given:  # a load without `other`
            given = [np.zeros(1, held_as(pointer.element))]
        shape = (1,) * (addresses.ndim - 1 - len(pointer.shape)) + pointer.shape
        addresses, mask, *given = (self._rows(each, shape) for each in (addresses, mask, *given))
        return addresses, mask & self.active[:, None], given

    def _access(self, access: Access) -> Values:
        """Checks an access and reports it, and makes it too if its values are needed."""
        operation, pointer = access.operation, access.pointer
        addresses, outside, given = self._operands(access)
        found = np.zeros(addresses.shape, held_as(pointer.element))
        if given and access.kind is AccessKind.LOAD:
            found[:] = given[0]
        for buffer in self.inputs.buffers[operation]:
            inside = outside & buffer.holds(addresses, pointer.element_bytes)
            if end := self.inputs.ends.get(operation):  # a block must not run over a slice's end
                inside &= (addresses < end) | (addresses[:, :1] >= end)
            outside = outside ^ inside
            if inside.any():
                touch = Touch(access, buffer, addresses, inside, self.programs, self.weights)
                self.watch(touch._replace(stored=given[0]) if given else touch)
                if given:
                    found[inside] = _make(
                        access, buffer, addresses[inside], [x[inside] for x in given]
                    )
        if outside.any():
            self.watch(Touch(access, None, addresses, outside, self.programs, self.weights))
        return [found.reshape(-1, *result.shape) for result in operation.results]


def _make(access: Access, buffer: Buffer, addresses: Array, values: Sequence[Array]) -> Array | int:
    """Makes an access whose addresses have been checked, and returns what it read."""
    element, operation = access.pointer.element, access.operation
    if access.kind is AccessKind.LOAD:
        return buffer.read(addresses, element)
    if access.kind is AccessKind.STORE:
        buffer.write(addresses, element, values[0])
        return 0
    if operation.name == "tt.atomic_cas":
        return buffer.compare_and_swap(addresses, element, *values)
    return buffer.update(addresses, element, operation.keyword, values[0])
