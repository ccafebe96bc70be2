"""Which of a kernel's values depend on which. This is known without running the kernel."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from hwperf.basics.keywords import Keyword
from hwperf.ir.ttir import Operation, Region, Value, walk


class AccessKind(Keyword):
    LOAD = "load"
    STORE = "store"
    ATOMIC = "atomic"


ACCESS_KINDS = {
    "tt.load": AccessKind.LOAD,
    "tt.descriptor_load": AccessKind.LOAD,
    "tt.store": AccessKind.STORE,
    "tt.descriptor_store": AccessKind.STORE,
    "tt.atomic_rmw": AccessKind.ATOMIC,
    "tt.atomic_cas": AccessKind.ATOMIC,
    "tt.descriptor_reduce": AccessKind.ATOMIC,
}
_ADDITIONS = ("arith.addi", "arith.subi", "tt.addptr")


class Access(NamedTuple):
    """A load, store or atomic, with its operands sorted by what they are for."""

    operation: Operation
    kind: AccessKind
    pointer: Value  # a block of pointers, or a descriptor
    indices: list[Value]  # where a descriptor's block starts
    mask: Value | None
    values: list[Value]  # what is stored, or a load's `other`


def _access(operation: Operation) -> Access:
    kind, (pointer, *rest) = ACCESS_KINDS[operation.name], operation.operands
    if pointer.is_descriptor:
        indices = rest if kind is AccessKind.LOAD else rest[:-1]
        return Access(operation, kind, pointer, indices, None, rest[len(indices) :])
    position = {"tt.load": 0, "tt.atomic_cas": 2}.get(operation.name, 1)
    mask = rest.pop(position) if len(rest) > position else None
    return Access(operation, kind, pointer, [], mask, rest)


def branches(operation: Operation) -> Iterator[tuple[str, list[Value]]]:
    """Yields each block that a branch can go to, with the values that it passes there."""
    operands = operation.operands[operation.name == "cf.cond_br" :]
    for target in operation.text.partition(" loc(")[0].split("^")[1:]:
        count = target.count("%")
        yield "^" + target.replace(",", "(").partition("(")[0].strip(), operands[:count]
        operands = operands[count:]


def _passed_on(region: Region) -> list[Value]:
    return region[-1].operations[-1].operands


def _copies(operation: Operation) -> Iterator[tuple[list[Value], list[Value]]]:
    """Yields (targets, origins) for the values that a loop, `if` or call hands on unchanged."""
    results, regions = operation.results, operation.regions
    if operation.name == "scf.for":
        carried, first = regions[0][0].arguments[1:], operation.operands[3:]
        yield from ((carried, first), (carried, _passed_on(regions[0])), (results, carried))
    elif operation.name == "scf.while":
        (test, *_), (body, *_) = regions
        yield from ((test.arguments, operation.operands), (test.arguments, _passed_on([body])))
        yield from ((targets, _passed_on([test])[1:]) for targets in (body.arguments, results))
    elif operation.name == "scf.if":
        yield from ((results, _passed_on(region)) for region in regions)
    else:
        yield regions[0][0].arguments, operation.operands
        for _block, inner in walk(regions[0]):
            if inner.name == "tt.return":
                yield results, inner.operands


class Dataflow:
    """A kernel's body, and the values that each of its values is computed from."""

    def __init__(self, body: Region) -> None:
        self.body, self.parameters = body, body[0].arguments
        self.operations = list(dict.fromkeys(operation for _block, operation in walk(body)))
        self.accesses = {op: _access(op) for op in self.operations if op.name in ACCESS_KINDS}
        self.producers = {result: op for op in self.operations for result in op.results}
        self._inputs: dict[Value, list[Value]] = defaultdict(list)
        for operation in self.operations:
            self._link(operation)
        for region in (body, *(op.regions[0] for op in self.operations if op.name == "tt.call")):
            blocks = {block.label: block for block in region}
            for last in (block.operations[-1] for block in region):
                for label, passed in branches(last) if last.name.startswith("cf.") else ():
                    self._copy(blocks[label].arguments, passed)

    def _copy(self, targets: list[Value], origins: list[Value]) -> None:
        for target, origin in zip(targets, origins, strict=False):
            self._inputs[target].append(origin)

    def _link(self, operation: Operation) -> None:
        if operation.name in ("scf.for", "scf.while", "scf.if", "tt.call"):
            for targets, origins in _copies(operation):
                self._copy(targets, origins)
            if operation.name == "scf.for":
                self._inputs[operation.regions[0][0].arguments[0]] += operation.operands[:3]
            return
        inside = (inner for region in operation.regions for _block, inner in walk(region))
        used = [value for inner in inside for value in (*inner.operands, *inner.results)]
        for result in operation.results:
            self._inputs[result] += [*operation.operands, *used]

    def behind(self, values: Iterable[Value], *, only_pointers: bool = False) -> set[Value]:
        """Returns these values, and all that they are computed from."""
        found, waiting = set[Value](), list(values)
        while waiting:
            if (value := waiting.pop()) not in found:
                found.add(value)
                inputs = self._inputs[value]
                pointers = [each for each in inputs if each.is_pointer or each.is_descriptor]
                if not only_pointers:
                    waiting += inputs
                elif self.producers.get(value) not in self.accesses:
                    waiting += pointers or inputs  # a pointer may have been an integer on the way
        return found

    @cached_property
    def targets(self) -> dict[Operation, list[Value]]:
        """The parameters that each access can point into; none if its pointer was loaded."""
        pointers = [each for each in self.parameters if each.is_pointer or each.is_descriptor]
        origins = {
            op: self.behind([a.pointer], only_pointers=True) for op, a in self.accesses.items()
        }
        return {op: [each for each in pointers if each in found] for op, found in origins.items()}

    @cached_property
    def steering(self) -> set[Value]:
        """The values that decide addresses, masks and the flow of control.

        To learn where a program reads and writes, these are all that need computing. A matmul's
        products are not among them, and neither are the matrices that it loads.
        """
        roots = [v for a in self.accesses.values() for v in (a.pointer, *a.indices, a.mask) if v]
        for operation in self.operations:
            if operation.name == "scf.for":
                roots += operation.operands[:3]
            elif operation.name in ("scf.if", "scf.condition", "cf.cond_br"):
                roots.append(operation.operands[0])
        return self.behind(roots)

    @cached_property
    def steering_accesses(self) -> list[Access]:
        """The loads and atomics whose results steer, such as the load of an embedding's indices."""
        return [a for op, a in self.accesses.items() if self.steering.intersection(op.results)]

    def indices_of(self, access: Access) -> list[Value]:
        """Lists the loaded values that the addresses of an access come from."""
        origins = self.behind([access.pointer, *access.indices])
        return [value for value in origins if self.producers.get(value) in self.accesses]

    def is_gather(self, access: Access) -> bool:
        return bool(self.indices_of(access))

    def waits(self, loop: Operation) -> bool:
        """Tells whether a `while` loop polls memory, as it does to wait for another program."""
        test, body = ([op for _block, op in walk(region)] for region in loop.regions)
        return any(op in self.accesses for op in test) or any(
            op.name == "tt.atomic_cas" or "isVolatile" in op.text for op in body
        )

    def steps_evenly(self, loop: Operation, needed: set[Value]) -> bool:
        """Tells whether every trip adds the same to each needed variable, as `p += 64` does."""
        (body,) = loop.regions[0]
        inside = {result for _block, op in walk([body]) for result in op.results}

        def is_invariant(value: Value) -> bool:
            if value not in inside:
                return value not in body.arguments
            operation = self.producers[value]
            is_plain = not operation.regions and operation not in self.accesses
            return is_plain and all(map(is_invariant, operation.operands))

        def is_step(value: Value, variable: Value) -> bool:
            if value not in inside or self.producers[value].name not in _ADDITIONS:
                return value is variable
            left, right = self.producers[value].operands
            return is_step(left, variable) and is_invariant(right)

        pairs = zip(body.arguments[1:], _passed_on([body]), strict=True)
        return all(is_step(value, variable) for variable, value in pairs if variable in needed)
