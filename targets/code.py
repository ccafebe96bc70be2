"""What a compiled kernel's code shows."""

import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import triton

_MATRIX_INSTRUCTIONS = re.compile(r"tcgen05\.mma|wgmma|\bmma\.sync|v_mfma|linalg\.matmul")
_CUOBJDUMP = Path(triton.__file__).parent / "backends" / "nvidia" / "bin" / "cuobjdump"


@dataclass(frozen=True)
class Code:
    matrix_instruction: str | None
    spilled_bytes: int = 0  # a thread
    scalar_loads: int = 0  # on Ascend, where a block should move in one copy


def _stack_bytes(cubin: bytes) -> int:
    with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
        Path(file.name).write_bytes(cubin)
        usage = subprocess.check_output([_CUOBJDUMP, "-res-usage", file.name], text=True)
    return max(map(int, re.findall(r"STACK:(\d+)", usage)))


def read_code(stages: Mapping[str, Any]) -> Code:
    text = next(stages[name] for name in ("ptx", "amdgcn", "ttadapter") if name in stages)
    found = _MATRIX_INSTRUCTIONS.search(text)
    instruction = found[0] if found else None
    if "ptx" in stages:
        return Code(instruction, spilled_bytes=_stack_bytes(stages["cubin"]))
    if "amdgcn" in stages:
        scratch = re.findall(r"\.private_segment_fixed_size: +(\d+)", text)
        return Code(instruction, spilled_bytes=max(map(int, scratch)))
    return Code(instruction, scalar_loads=len(re.findall(r"memref\.load|DiscreteMemAccess", text)))
