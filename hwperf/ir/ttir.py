"""Reads TTIR, the first IR of Triton's compiler, in which each operation works on a whole block.

By this stage the constexprs are filled in, calls are inlined, and block pointers have become plain
pointers. A line looks like `%sum = arith.addf %a, %b : tensor<1024xf32> loc(#loc7)`.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from hwperf.ir.locations import Frames, frames_reader

_NAME = r"%[\w$.-]+"
_USE = re.compile(rf"{_NAME}(?:#\d+)?")
_START = re.compile(rf'(?:((?:{_NAME}(?::\d+)?,? )+)= )?"?([\w.]+)"?(.*)')
_ELEMENT = r"[ifb]f?\d\w*"  # like i32, bf16 or f8E5M2
_TYPE = re.compile(rf"(!tt\.tensordesc<)?(?:tensor<)?((?:\d+x)*)(!tt\.ptr<)?[su]?({_ELEMENT})")
_ARGUMENT = re.compile(rf"({_NAME}): (\S+)")
_ASSIGNMENT = re.compile(rf"({_NAME}) = ({_USE.pattern})")
_ATTRIBUTES = re.compile(r'"[^"]*"|\{[^{}]*\}')


@dataclass(eq=False)
class Value:
    """A scalar or a block. For a pointer or a descriptor, `element` is the type pointed at."""

    shape: tuple[int, ...]
    element: str
    is_pointer: bool = False
    is_descriptor: bool = False  # `shape` is then that of the blocks which it loads

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def element_bytes(self) -> int:
        return max(1, int(re.findall(r"\d+", self.element)[0]) // 8)

    @property
    def is_float(self) -> bool:
        return not self.element.startswith("i") and not self.is_pointer


@dataclass(eq=False)
class Block:
    """Operations that run one after another. The last one passes values on, or branches."""

    label: str
    arguments: list[Value]
    operations: list["Operation"] = field(default_factory=list)


Region = list[Block]  # the body of a function, loop or `if`; only an early return adds blocks


@dataclass(eq=False)
class Operation:
    name: str
    text: str  # the rest of its line, which holds its attributes
    operands: list[Value]
    results: list[Value] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    frames: Frames = ()

    def attribute(self, name: str) -> str:
        """Returns the word or quoted text after `name =`, or nothing if there is none."""
        found = re.search(rf'\b{name} = (?:"([^"]*)"|([\w.-]+))', self.text)
        return found[1] or found[2] or "" if found else ""

    @property
    def keyword(self) -> str:
        """The first word after the name, such as the `slt` (signed less than) of a comparison."""
        return str(re.findall(r"\w+", self.text)[0])


def walk(region: Region) -> Iterator[tuple[Block, Operation]]:
    """Yields every operation with its block, including those inside loops and conditions."""
    for block in region:
        for operation in block.operations:
            yield block, operation
            for inner in operation.regions:
                yield from walk(inner)


def _values_of(types: str) -> list[Value]:
    return [
        Value(tuple(map(int, sides.split("x")[:-1])), element, bool(pointer), bool(descriptor))
        for descriptor, sides, pointer, element in _TYPE.findall(types)
    ]


def _results_of(name: str, text: str, count: int) -> list[Value]:
    """Works out the results' types, which the line gives in full only if they are not obvious."""
    bare = _USE.sub("", _ATTRIBUTES.sub("", text)).partition(" loc(")[0]
    if name in ("scf.for", "scf.if"):
        return _values_of(bare.partition("->")[2])[:count]
    types = _values_of(re.split(r" : |->| to ", bare)[-1] if " : " in bare else "i1")
    if name in ("arith.cmpi", "arith.cmpf"):
        return [Value(types[0].shape, "i1")]
    if name == "tt.load":
        return [Value(types[0].shape, types[0].element)]
    if name == "tt.make_tensor_descriptor":
        return [Value(types[-1].shape, types[-1].element, is_descriptor=True)]
    if name == "tt.split":
        return [Value(types[0].shape, types[0].element) for _half in range(2)]
    return types[:1] if name == "tt.addptr" else types[-count:]


class _Reader:
    def __init__(self, ir: str) -> None:
        self.lines = iter(line.strip() for line in ir.splitlines())
        self.frames_of = frames_reader(ir)
        self.values: dict[str, Value] = {}
        self.calls: list[Operation] = []

    def _declare(self, text: str) -> list[Value]:
        declared = {name: _values_of(kind)[0] for name, kind in _ARGUMENT.findall(text)}
        self.values |= declared
        return list(declared.values())

    def _carried(self, name: str, text: str) -> list[Value]:
        """Declares a loop's variables, each with the type of its first value."""
        pairs = _ASSIGNMENT.findall(text) if name in ("scf.for", "scf.while") else []
        variables = {variable: Value(**vars(self.values[first])) for variable, first in pairs}
        self.values |= variables
        return list(variables.values())

    def _region(self, arguments: list[Value]) -> tuple[Region, str]:
        """Reads up to the closing brace, and returns that last line as well."""
        region = [Block("", arguments)]
        while not (line := next(self.lines)).startswith("}"):
            if line.startswith("^"):
                block = Block(re.findall(r"\^\w+", line)[0], self._declare(line))
                region = [*region, block] if region[0].operations else [block]
            elif line:
                region[-1].operations.append(self._operation(line))
        return region, line

    def _operation(self, line: str) -> Operation:
        assigned, name, text = _START.findall(line)[0]
        used = _USE.findall(re.sub(rf'"[^"]*"|{_NAME} = ', "", text))
        operation = Operation(name, text, [self.values[each] for each in used])
        arguments = self._carried(name, text)
        while line.endswith("{"):
            region, line = self._region(arguments)
            if name in ("scf.for", "scf.if") and not assigned:
                region[0].operations.append(Operation("scf.yield", "", []))  # it is not printed
            operation.regions.append(region)
            arguments = []
        operation.frames = self.frames_of(line)
        names: list[str] = []
        for result, _colon, count in (
            each.partition(":") for each in re.split(",? ", assigned)[:-1]
        ):
            names += [f"{result}#{index}" for index in range(int(count))] if count else [result]
        if names:
            typed = line if line.startswith("})") else text
            operation.results = _results_of(name, typed, len(names))
            self.values |= zip(names, operation.results, strict=True)
        if name == "tt.call":
            self.calls.append(operation)
        return operation

    def kernel(self) -> Region:
        functions = {}
        for line in self.lines:
            if header := re.match(r'tt\.func (\w+) @("[^"]*"|[^(]+)', line):
                key = "public" if header[1] == "public" else header[2]
                functions[key] = self._region(self._declare(line))[0]
        for call in self.calls:  # of functions marked `noinline`
            call.regions = [functions[re.findall(r'@("[^"]*"|[^(]+)', call.text)[0]]]
        return functions["public"]


def read_ttir(ir: str) -> Region:
    """Returns the kernel's body. Its first block's arguments are the kernel's parameters."""
    return _Reader(ir).kernel()
