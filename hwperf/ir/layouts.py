"""Which thread loads or stores which element of a block, and how many bytes it moves at once.

Triton's second IR, TTGIR, gives each block a layout. Any layout can be written as three lists of
steps through the block: one step for each bit of a register's number, of a lane's and of a warp's.
Lane 5, which is 101 in binary, lies the first and the third lane step away from lane 0. A step of
zero means that two threads hold the same element. Triton calls this form a linear layout.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle, islice

import numpy as np

from hwperf.basics.groups import grouped
from hwperf.ir.dataflow import Access, AccessKind
from hwperf.ir.locations import Frames, frames_reader
from hwperf.ir.ttir import Operation
from hwperf.model.arrays import Array

Step = tuple[int, int]  # a dimension of the block, and a distance along it
_IN_TTGIR = {
    AccessKind.LOAD: r"tt\.load|async_copy_global_to_local|buffer_load\w*",
    AccessKind.STORE: r"tt\.store|buffer_store",
    AccessKind.ATOMIC: r"tt\.atomic_\w+|buffer_atomic_\w+",
}
_IN_ASSEMBLY = {  # NVIDIA's PTX, and then AMD's assembly
    AccessKind.LOAD: r"ld\.(?:volatile\.)?global\S*|cp\.async\.c[ag].*|(?:global|buffer)_load_\w+",
    AccessKind.STORE: r"st\.global\S*|(?:global|buffer)_store_\w+",
    AccessKind.ATOMIC: r"(?:atom|red)\.\S*global\S*",
}


@dataclass(frozen=True, eq=False)
class Layout:
    """How the threads share one access. Steps are in elements of the flattened block."""

    registers: Sequence[int]
    lanes: Sequence[int]
    warps: Sequence[int]
    vector: int = 1  # the elements that one thread moves with one instruction
    is_async: bool = False  # whether it copies to shared memory while the warp goes on

    @cached_property
    def requests(self) -> Array:
        """The first element of each lane's vector, with one row for each warp's instruction."""
        apart = self.registers[self.vector.bit_length() - 1 :]
        return np.asarray(_reached([*apart, *self.warps])[:, None] ^ _reached(self.lanes))

    @property
    def instructions(self) -> int:
        """The instructions that each warp needs for the access."""
        return int(2 ** len(self.registers)) // self.vector

    def without_copies(self) -> "Layout":
        """Leaves out the threads that hold the same elements as others, and so store nothing."""
        lanes, warps = ([step for step in steps if step] for steps in (self.lanes, self.warps))
        return replace(self, lanes=lanes, warps=warps)


def _reached(steps: Sequence[int]) -> Array:
    places = np.zeros(1, int)
    for step in steps:
        places = np.concatenate([places, places ^ step])
    return places


def _numbers(text: str, name: str) -> list[int]:
    numbers: list[int] = json.loads(re.findall(rf"\b{name} = (\[[\d, \[\]]*\])", text)[0])
    return numbers


def _nested(
    levels: Sequence[tuple[int, int, int]], shape: Sequence[int], order: Sequence[int]
) -> list[list[Step]]:
    """Builds steps from (who, dimension, count), innermost first. 0 is registers, 1 is lanes."""
    steps: list[list[Step]] = [[], [], []]
    covered = [1] * len(shape)
    for who, dimension, count in levels:
        for _bit in range(count.bit_length() - 1):
            steps[who].append((dimension, covered[dimension]))
            covered[dimension] *= 2
    for dimension in order:  # further registers hold whatever one pass of the warps leaves
        while covered[dimension] < shape[dimension]:
            steps[0].append((dimension, covered[dimension]))
            covered[dimension] *= 2
    return steps


def _steps(text: str, shape: Sequence[int]) -> list[list[Step]] | None:
    """Reads a layout as the steps of its registers, lanes and warps; None for an unusual kind."""
    kind = re.findall(r"#\w+\.(\w+)<", text)[0]
    if kind == "slice":
        gone = int(re.findall(r"dim = (\d+)", text)[0])
        parent = _steps(text.partition("parent = ")[2], [*shape[:gone], 1, *shape[gone:]])
        return parent and [
            [(0, 0) if along == gone else (along - (along > gone), by) for along, by in steps]
            for steps in parent
        ]
    if kind == "blocked":
        order = _numbers(text, "order")
        counts = [_numbers(text, n) for n in ("sizePerThread", "threadsPerWarp", "warpsPerCTA")]
        return _nested([(who, d, counts[who][d]) for who in range(3) for d in order], shape, order)
    if kind == "nvidia_mma" and len(shape) == 2:  # the result of a 16x8 tensor-core instruction
        down, across = _numbers(text, "warpsPerCTA")
        tile = [(0, 1, 2), (1, 1, 4), (1, 0, 8), (0, 0, 2)]
        return _nested([*tile, (2, 0, down), (2, 1, across)], shape, (1, 0))
    if kind == "linear":
        bases = (
            np.reshape(_numbers(text, n), (-1, len(shape))) for n in ("register", "lane", "warp")
        )
        return [[(int(step.argmax()), int(step.max())) for step in steps] for steps in bases]
    return None


def _layout(text: str, shape: Sequence[int], warp_size: int, warps: int, vector: int = 1) -> Layout:
    steps = _steps(text, shape) if text and shape else None
    if steps is None:  # a scalar, or a kind of layout that is taken to be like the plainest
        shape = [math.prod(shape)]
        steps = _nested([(0, 0, vector), (1, 0, warp_size), (2, 0, warps)], shape, [0])
    strides = [math.prod(shape[dimension + 1 :]) for dimension in range(len(shape))]
    registers, lanes, of_warps = (
        [by * strides[along] if by < shape[along] else 0 for along, by in each] for each in steps
    )
    return Layout([step for step in registers if step], lanes, of_warps, vector)


def _sites(ttgir: str) -> Iterator[tuple[AccessKind, Frames, str, bool]]:
    """Yields each access in the TTGIR: its kind, its frames, its layout and whether it is async."""
    aliases = dict(re.findall(r"^(#\w+) = (#.*)$", ttgir, re.MULTILINE))
    frames_of = frames_reader(ttgir)
    for line in ttgir.splitlines():
        for kind, names in _IN_TTGIR.items():
            if re.search(rf"\b(?:{names}) ", line):
                layout = "".join(re.findall(r"tensor<[^,]+, (#.*)", line)[:1])
                for _depth in range(3):
                    layout = re.sub(r"#\w+(?![\w.])", lambda m: aliases.get(m[0], m[0]), layout)
                yield kind, frames_of(line), layout, "_to_local" in line


def width_bytes(instruction: str) -> int:
    """Reads the bytes that a thread moves from a name like `ld.global.v4.b32`."""
    if instruction.startswith("cp."):
        return int(re.findall(r"\], (0x\w+|\d+)", instruction)[0], 0)
    if sized := re.search(r"(?:\.v(\d))?\.b?[bfsu](\d+)(x2)?$", instruction):
        return int(sized[1] or 1) * int(sized[2]) // 8 * (2 if sized[3] else 1)
    if words := re.search(r"dword(?:x(\d))?", instruction):
        return 4 * int(words[1] or 1)
    return 2 if "short" in instruction else 1


def _widths(assembly: str) -> dict[tuple[AccessKind, int, int], list[int]]:
    """Lists the widths of the instructions that each line and column was compiled to."""
    widths, position, is_inline = defaultdict(list), (0, 0), False
    for line in assembly.splitlines():
        if "inline asm" in line:  # Triton 3.9 numbers its lines as if they were the kernel's
            is_inline = "begin" in line
        elif at := re.match(r"\s*\.loc\s+\d+ (\d+) (\d+)", line):
            position = position if is_inline else (int(at[1]), int(at[2]))
        elif "global" in line or "buffer_" in line:
            for kind, names in _IN_ASSEMBLY.items():
                if found := re.search(names, line):
                    widths[(kind, *position)].append(width_bytes(found[0]))
    return widths


def read_layouts(
    accesses: Sequence[Access], ttgir: str, assembly: str, warp_size: int, warps: int
) -> dict[Operation, Layout]:
    """Finds the layout of each access that threads make. Later stages know it by its frames.

    The copies that `tl.static_range` makes of one line have the same frames, and go by their order.
    """
    sites = grouped(_sites(ttgir), lambda site: site[:2])
    widths = {key: cycle(each) for key, each in _widths(assembly).items()}
    layouts = {}
    for key, alike in grouped(accesses, lambda a: (a.kind, a.operation.frames)).items():
        for access, (kind, frames, text, is_async) in zip(alike, cycle(sites.get(key, ()))):
            shape, vector = access.pointer.shape, 1
            held = _layout(text, shape, warp_size, warps).instructions
            if frames and (found := widths.get((kind, frames[0].line.number, frames[0].column))):
                vector = min(held, max(1, next(found) // access.pointer.element_bytes))
                list(islice(found, held // vector - 1))  # the access's other instructions
            layout = replace(_layout(text, shape, warp_size, warps, vector), is_async=is_async)
            fills_registers = kind is AccessKind.LOAD and not is_async
            layouts[access.operation] = layout if fills_registers else layout.without_copies()
    return layouts
