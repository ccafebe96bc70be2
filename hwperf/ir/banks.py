"""Finds the bank conflicts of a kernel's accesses to shared memory, from its PTX.

Shared memory has 32 banks, each 4 bytes wide, and serves one word of each bank in a cycle. Lanes
that want different words of one bank take turns. Addresses in shared memory come from the thread's
number by a little integer arithmetic, so it is enough to do that arithmetic for one warp. Whatever
else they depend on, such as a pipeline's stage, is the same in all lanes, and is taken to be 0.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from hwperf.ir.layouts import width_bytes
from hwperf.ir.machine_code import Place, placed_lines
from hwperf.model.arrays import Array

_LANES = np.arange(32)
_CYCLE_BYTES = 128
_STATEMENT = re.compile(r"\s*(?:@(!?)(%\w+)\s+)?([a-z][\w.:]*)\s+([^;]*);")
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("mov", "cvt", "cvta"), lambda a: a),
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "mad": lambda a, b, c: a * b + c,
    "neg": np.negative,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "selp": lambda a, b, chosen: np.where(chosen, a, b),
    "setp.eq": np.equal,
    "setp.ne": np.not_equal,
    "setp.lt": np.less,
    "setp.gt": np.greater,
    "bfe.u32": lambda a, start, bits: a >> start & (1 << bits) - 1,
    "bfe.s32": lambda a, start, bits: a << (64 - start - bits) >> (64 - bits),
}
# The start of each access's name in PTX, and in SASS.
_ACCESSES = {
    "ld.shared": "LDS",
    "st.shared": "STS",
    "ldmatrix": "LDSM",
    "stmatrix": "STSM",
    "cp.async.ca": "LDGSTS",
    "cp.async.cg": "LDGSTS",
}


def conflict_cycles(addresses: Array, width: int) -> int:
    """Returns the cycles that a warp's access takes beyond those that it would without conflicts.

    The lanes are served in groups that move 128 bytes. A group takes a cycle for each different
    word that it wants from its busiest bank (the CUDA programming guide, "Shared Memory").
    """
    size, extra = min(len(_LANES), _CYCLE_BYTES // width), 0
    for start in range(0, len(addresses), size):
        extra += np.bincount(np.unique(addresses[start : start + size] // 4) % 32).max() - 1
    return int(extra)


def _accesses(ptx: str) -> Iterator[tuple[Place, str, int]]:
    registers: dict[str, Any] = {"%tid.x": _LANES, "%laneid": _LANES}

    def value(operand: str) -> Any:
        return (
            int(operand, 0)
            if re.fullmatch(r"-?(0|[1-9]\d{0,17})", operand)
            else registers.get(operand, 0)
        )

    for place, line in placed_lines(ptx):
        if not (statement := _STATEMENT.match(line)):
            continue
        negated, guard, name, rest = statement.groups("")
        if kind := next(
            (sass for start, sass in _ACCESSES.items() if name.startswith(start)), None
        ):
            addresses = value(re.findall(r"\[\s*([%\w]+)", rest)[0]) + 0 * _LANES
            chosen = (value(guard) != 0) != bool(negated)
            if kind.endswith("SM"):  # each of 8, 16 or 32 lanes names a row of 16 bytes
                yield (
                    place,
                    kind,
                    conflict_cycles(addresses[: 8 * int(re.findall(r"\.x(\d)", name)[0])], 16),
                )
            else:
                some = np.ndim(chosen) and chosen.any()  # lanes that are off copy one that is on
                addresses = (
                    np.where(chosen, addresses, addresses[chosen.argmax()]) if some else addresses
                )
                yield (
                    place,
                    kind,
                    conflict_cycles(
                        addresses, width_bytes(f"{name} {rest}" if kind == "LDGSTS" else name)
                    ),
                )
            continue
        result, *operands = re.split(r",\s*", rest.strip())
        function = _ARITHMETIC.get(name.partition(".")[0]) or _ARITHMETIC.get(
            ".".join(name.split(".")[:2])
        )
        if function and not re.search(r"[{|]|\.b?f\d|\.hi", name + rest):
            registers[result] = np.asarray(function(*map(value, operands)), int)
        else:
            registers.pop(result, None)


def read_conflicts(ptx: str) -> dict[tuple[Place, str], float]:
    """Returns the mean extra cycles for each line and kind of instruction, such as LDS."""
    found = defaultdict(list)
    with np.errstate(all="ignore"):
        for place, kind, cycles in _accesses(ptx) if ".shared" in ptx else ():
            found[place, kind].append(cycles)
    return {key: float(np.mean(cycles)) for key, cycles in found.items()}
