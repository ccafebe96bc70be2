"""Runs a batch of programs in step through loops, conditions and early returns.

Where programs take different paths, the batch takes them all, as the lanes of a warp do. `active`
says which programs are really on the current path.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from hwperf.interpreter.elementwise import select
from hwperf.ir.dataflow import Dataflow, branches
from hwperf.ir.ttir import Block, Operation, Region, Value
from hwperf.model.arrays import Array

Values = list[Any]  # each is an array, or None if it is not needed
_LONG_LOOP = 24  # a loop with more trips than this is sampled
_SAMPLED_TRIPS = 8
_GOLDEN = 0.618  # its multiples, modulo 1, never fall into step with a pattern in the kernel
_LONGEST_WAIT, _MOST_TRIPS = 1000, 1_000_000  # the trips after which a `while` is given up


class EndlessLoopError(Exception):
    """A `while` loop did not end. Its one argument is the loop."""


def _merged(chosen: Array, new: Values, old: Values | None) -> Values:
    """Takes the new values for the chosen programs, and the old ones for the others."""
    if old is None or chosen.all():
        return new
    return [
        b if a is None or b is None else select(chosen, a, b) for a, b in zip(new, old, strict=True)
    ]


class ControlFlow(ABC):
    """`needed` limits the work to those values. `samples_loops` skips most trips of long loops."""

    def __init__(
        self, flow: Dataflow, count: int, needed: set[Value] | None, *, samples_loops: bool
    ) -> None:
        self.flow, self.needed, self.samples_loops = flow, needed, samples_loops
        self.values: dict[Value, Any] = {}
        self.active = np.ones(count, bool)
        self.weights = np.ones(count)  # how many real runs the current one stands for
        self.runs: dict[Block, Array] = defaultdict(lambda: np.zeros(count))  # for each program
        self.skipped_trips = False
        self.gives_up_waiting = False  # a sample may lack the program that another waits for

    @abstractmethod
    def compute(self, operation: Operation, operands: Values) -> Values:
        """Returns the results of an operation that does not steer the flow of control."""

    @contextmanager
    def only(self, chosen: Array, weight: Array | float = 1) -> Iterator[None]:
        before = self.active, self.weights
        self.active, self.weights = self.active & chosen, self.weights * chosen * weight
        try:
            yield
        finally:
            self.active, self.weights = before

    def run_block(self, block: Block, arguments: Values) -> Values:
        """Runs the block's operations, and returns the values that its last one passes on."""
        self.runs[block] = self.runs[block] + self.weights
        self.values.update(zip(block.arguments, arguments, strict=True))
        for operation in block.operations:
            operands = [self.values.get(value) for value in operation.operands]
            if operation.name.endswith((".yield", ".return", ".condition", ".br", ".cond_br")):
                return operands
            run = _CONTROL.get(operation.name, type(self).compute)
            self.values.update(zip(operation.results, run(self, operation, operands), strict=False))
        return []

    def run_function(self, region: Region, arguments: Values) -> Values:
        """Runs the blocks in order. An early return is a branch, and always goes forwards."""
        arrivals = {region[0].label: (self.active, arguments)}
        returned = None
        for block in region:
            chosen, arguments = arrivals.get(block.label, (np.zeros(1, bool), []))
            if not chosen.any():
                continue
            with self.only(chosen):
                passed = self.run_block(block, arguments)
            last = block.operations[-1]
            if last.name == "tt.return":
                returned = _merged(chosen, passed, returned)
                continue
            ways = (passed[0], ~passed[0]) if last.name == "cf.cond_br" else (chosen,)
            for (label, values), way in zip(branches(last), ways, strict=True):
                others, theirs = arrivals.get(label, (False, None))
                own = [self.values.get(value) for value in values]
                arrivals[label] = (chosen & way | others, _merged(chosen & way, own, theirs))
        return returned or []

    def _call(self, operation: Operation, operands: Values) -> Values:
        return self.run_function(operation.regions[0], operands)

    def _if(self, operation: Operation, operands: Values) -> Values:
        results = None
        for (block,), chosen in zip(operation.regions, (operands[0], ~operands[0]), strict=False):
            if (self.active & chosen).any():
                with self.only(chosen):
                    results = _merged(chosen, self.run_block(block, []), results)
        return results or []

    def _while(self, operation: Operation, carried: Values) -> Values:
        (test,), (body,) = operation.regions
        going, results, waits = self.active, None, self.flow.waits(operation)
        for _trip in range(_LONGEST_WAIT if waits else _MOST_TRIPS):
            with self.only(going):
                again, *passed = self.run_block(test, carried)
            results, going = _merged(going, passed, results), going & again
            if not going.any() or (waits and self.gives_up_waiting and not body.arguments):
                return results
            with self.only(going):
                carried = self.run_block(body, passed)
        raise EndlessLoopError(operation)

    def _for(self, operation: Operation, operands: Values) -> Values:
        (first, end, step), carried, (body,) = operands[:3], operands[3:], operation.regions[0]
        trips = np.maximum(0, -((first.astype(int) - end) // np.maximum(step, 1))) * self.active

        def run_trip(trip: Array | int, variables: Values, weight: Array | float = 1) -> Values:
            with self.only((trip >= 0) & (trip < trips), weight):
                return self.run_block(body, [(first + trip * step).astype(first.dtype), *variables])

        is_long = self.samples_loops and trips.max() > _LONG_LOOP
        if is_long and self.needed and self.flow.steps_evenly(operation, self.needed):
            self.skipped_trips = True
            pairs = list(zip(carried, run_trip(0, carried), strict=True))
            for trip, weight in _sampled_trips(trips):
                run_trip(trip, _after_trips(pairs, trip), weight)
            return _after_trips(pairs, trips)
        for number in range(trips.max()):
            carried = _merged(number < trips, run_trip(number, carried), carried)
        return carried


def _after_trips(pairs: Sequence[tuple[Any, Any]], trips: Array) -> Values:
    """Extrapolates a loop's variables from their values before and after its first trip."""
    return [
        None
        if before is None or after is None
        else before
        + (after - before) * trips.astype(after.dtype).reshape(-1, *(1,) * (after.ndim - 1))
        for before, after in pairs
    ]


def _sampled_trips(trips: Array) -> Iterator[tuple[Array, Array | float]]:
    """Yields trips that are spread over the loop, each with the number that it stands for.

    The trip before each one runs too, with no weight, so that what it leaves in the cache is known.
    The last trip always runs, since that is where masks matter.
    """
    inner = np.maximum(trips - 2, 0)
    for part in range(_SAMPLED_TRIPS):
        trip = 1 + (inner * (part + (part + 1) * _GOLDEN % 1) / _SAMPLED_TRIPS).astype(int)
        yield trip - 1, 0
        yield trip, inner / _SAMPLED_TRIPS
    yield trips - 1, (trips > 1) * 1.0


_CONTROL = {
    "scf.for": ControlFlow._for,
    "scf.while": ControlFlow._while,
    "scf.if": ControlFlow._if,
    "tt.call": ControlFlow._call,
}
