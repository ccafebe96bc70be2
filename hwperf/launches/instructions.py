"""What a launch's arithmetic costs: its FLOPs from the IR, and the rest from the machine code."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from hwperf.hardware.spec import Hardware
from hwperf.ir.dataflow import AccessKind
from hwperf.ir.locations import Line
from hwperf.ir.machine_code import Instruction, Pipe, Place
from hwperf.ir.ttir import Operation, walk
from hwperf.launches.kernel import Kernel
from hwperf.launches.paths import Paths, Runs, place_of
from hwperf.model.l2_cache import LINE_BYTES
from hwperf.model.work import Work

_DOTS = ("tt.dot", "tt.dot_scaled")
_ARITHMETIC = re.compile(
    r"arith\.(add|sub|mul|div|rem|neg|max|min)|math\.|tt\.(precise|extern|clampf|elementwise)"
)
_NO_WORK = re.compile(r"scf\.|cf\.|tt\.(splat|broadcast|expand_dims|reshape)|arith\.constant")
_DTYPES = {"f16": "fp16", "bf16": "bf16", "f32": "fp32", "f64": "fp64", "i8": "int8"}
# The cycles until a result arrives, after Jia and others (2018) and Luo and others (2024). DRAM's
# latency is fitted, and the figure here only tells which waits for it overlap.
_LATENCY = {Pipe.GLOBAL: 600, Pipe.LOCAL: 100, Pipe.SHARED: 25, Pipe.SPECIAL: 18}
_OTHER_LATENCY = 20
_FIELDS = {
    Pipe.FLOAT: "float_instructions",
    Pipe.INTEGER: "integer_instructions",
    Pipe.DOUBLE: "double_instructions",
    Pipe.SPECIAL: "special_instructions",
    Pipe.BARRIER: "barriers",
}


def dot_dtype(kernel: Kernel, hw: Hardware) -> str | None:
    """Returns the dtype in which the kernel's dots multiply; None if it has none."""
    dot = next((op for op in kernel.flow.operations if op.name in _DOTS), None)
    if dot is None:
        return None
    if dot.operands[0].element == "f32" and dot.attribute("inputPrecision").startswith("tf32"):
        return hw.fp32_dot_dtype
    dtype = _DTYPES.get(dot.operands[0].element, "fp8") if dot.name == "tt.dot" else "fp8"
    return dtype if dtype in hw.dtypes else "fp16" if dtype in ("fp8", "bf16") else "fp32"


def _flops(operation: Operation) -> float:
    """Counts a FLOP for each element of a floating-point operation, or two for a multiply-add."""
    if operation.name in _DOTS:
        return 2 * operation.results[0].size * operation.operands[0].shape[-1]
    if operation.name in ("tt.reduce", "tt.scan"):
        return operation.operands[0].size * sum(
            _flops(op) for _block, op in walk(operation.regions[0])
        )
    if _ARITHMETIC.match(operation.name) and operation.results[0].is_float:
        return operation.results[0].size * (2 if operation.name == "math.fma" else 1)
    return 0


def _lacks_shapes(kernel: Kernel) -> bool:
    """Tells whether the matrix unit does the dots, with instructions that give no size."""
    code = kernel.code.instructions if kernel.code else None
    return code is None or any(i.pipe is Pipe.MATRIX and not _matrix_work(i) for i in code)


def source_work(kernel: Kernel, hw: Hardware, runs: Runs) -> Iterator[tuple[Line, Work]]:
    """Yields one program's FLOPs. With no machine code, each operation is one vector instruction
    for every 32 elements, apart from those on addresses, which the copy engine takes over."""
    flow, layouts = kernel.flow, kernel.layouts
    loads = (op for op, access in flow.accesses.items() if access.kind is AccessKind.LOAD)
    copies = {op for op in loads if op not in layouts or layouts[op].is_async}
    for block, operation in walk(flow.body):
        count, flops = runs.get(block, 0), _flops(operation)
        is_dot = operation.name in _DOTS
        work = Work(flops=count * flops, matrix_flops=count * flops * is_dot)
        if is_dot and _lacks_shapes(kernel):
            work += Work(issued_matrix_flops=work.matrix_flops)
        if operation in copies:
            work += Work(copy_trips=count / sum(each in copies for each in block.operations))
        is_data = flow.steering.isdisjoint(operation.results) and operation not in flow.accesses
        if (
            kernel.code is None
            and is_data
            and operation.results
            and not is_dot
            and not _NO_WORK.match(operation.name)
        ):
            widest = max(
                (*operation.operands, *operation.results), key=lambda v: v.size * v.element_bytes
            )
            issued = count * widest.size * min(1, widest.element_bytes / 4) / hw.warp_size
            is_special = operation.name.startswith(("math.", "tt.extern"))
            work += Work(
                instructions=issued,
                float_instructions=issued,
                special_instructions=issued * is_special,
            )
        if count:
            yield kernel.line_of(operation), work


def _lines(kernel: Kernel, code: Sequence[Instruction]) -> Iterator[Line]:
    """Yields each instruction's line. One from inside `tl.sum` goes to the next call of that."""
    callers: dict[Place | None, set[Line]] = defaultdict(set)
    for operation in kernel.flow.operations:
        callers[place_of(operation)].add(kernel.line_of(operation))
    line = kernel.first_line
    for each in code:
        candidates = sorted(callers[each.place])
        line = next((c for c in candidates if c >= line), candidates[-1] if candidates else line)
        yield line


def _shared_cycles(each: Instruction) -> float:
    """Returns the cycles that an instruction keeps shared memory busy, at 128 bytes in each."""
    if matrices := re.search(r"(LD|ST)SM.*\.([24])$", each.name):
        return int(matrices[2])
    return 4 if re.search(r"128|x4", each.name) else 2 if re.search(r"64|x2", each.name) else 1


def _matrix_work(each: Instruction) -> dict[str, float]:
    """Reads one warp's FLOPs from a name like HGMMA.64x128x16 or HMMA.16816.

    They can exceed the kernel's own, because warps repeat each other's work on too small a tile.
    """
    if shape := re.search(r"GMMA\.64x(\d+)x(\d+)", each.name):  # four warps share each of these
        n, k = map(int, shape.groups())
        rows = n + 64 * (each.text.split(", ")[1].startswith("gdesc"))  # B, and perhaps A too
        return {
            "issued_matrix_flops": 2 * 16 * n * k,
            "matrix_groups": "gsb0" in each.text,
            "shared_cycles": rows * 32 / 128 / 4,
        }
    shape = re.search(r"MMA\.16x?8x?(\d+)", each.name)
    return {"issued_matrix_flops": 2 * 16 * 8 * int(shape[1])} if shape else {}


def _own_work(each: Instruction) -> dict[str, float]:
    work: dict[str, float] = {"instructions": 1, "stall_cycles": each.stall_cycles}
    if each.pipe in _FIELDS:
        work[_FIELDS[each.pipe]] = 1
    elif each.pipe is Pipe.SHARED:
        work["shared_cycles"] = _shared_cycles(each)
    elif each.pipe is Pipe.LOCAL:
        work["spill_bytes"] = _shared_cycles(each) * LINE_BYTES
        work["spill_l2_bytes"] = work["spill_bytes"] * each.name.startswith(
            ("STL", "scratch_store")
        )
    elif each.pipe is Pipe.MULTIPLY:
        work["multiply_instructions"] = 2 if ".WIDE" in each.name or ".HI" in each.name else 1
    elif each.pipe is Pipe.MATRIX:
        work |= _matrix_work(each)
    elif each.name.startswith("WARPGROUP.DEPBAR"):
        work["matrix_waits"] = each.text.endswith("0x0")
    elif each.name.startswith("MEMBAR"):  # an atomic that is not `relaxed` waits for earlier stores
        work["fences"] = 1
    return work


def machine_work(kernel: Kernel, runs: Runs) -> dict[Line, Work]:
    """Returns what one warp does for each line, and how long it would wait if it ran alone.

    Loads that are issued together wait together, so they count as one round trip to memory.
    """
    code = kernel.code.instructions if kernel.code else []
    totals: dict[Line, Any] = defaultdict(Counter)
    pending: dict[int, tuple[float, Instruction, float, Line]] = {}  # by scoreboard
    clock = 0.0
    for each, count, line in zip(
        code, Paths(kernel, code, runs).executions(), _lines(kernel, code), strict=True
    ):
        if not count:
            continue
        for ready, slow, its_count, its_line in (
            pending.pop(b) for b in each.waits_for if b in pending
        ):
            waited, clock = max(0, ready - clock) * min(count, its_count), max(clock, ready)
            if slow.pipe is Pipe.GLOBAL:
                totals[its_line].update(round_trips=waited / _LATENCY[Pipe.GLOBAL])
            else:
                totals[its_line].update(stall_cycles=waited)
        if each.marks is not None and each.pipe is not Pipe.ASYNC_COPY:
            pending[each.marks] = (
                clock + _LATENCY.get(each.pipe, _OTHER_LATENCY),
                each,
                count,
                line,
            )
        totals[line].update({name: count * amount for name, amount in _own_work(each).items()})
        conflicts = kernel.bank_conflicts.get((each.place, each.name.partition(".")[0]), 0)
        totals[line].update(conflict_cycles=count * conflicts)
        clock += each.stall_cycles
    return {line: Work(**amounts) for line, amounts in totals.items()}
