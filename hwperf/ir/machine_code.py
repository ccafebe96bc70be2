"""Reads a kernel's machine code: NVIDIA's SASS, or AMD's assembly. The tools ship with Triton."""

import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hwperf.basics.errors import RunError
from hwperf.basics.keywords import Keyword
from hwperf.basics.messages import _


class Pipe(Keyword):
    """The part of a core that runs an instruction."""

    FLOAT = "float"
    INTEGER = "integer"  # also comparisons, selections and bit operations
    MULTIPLY = "multiply"  # of integers, which half of the fp32 lanes can do
    DOUBLE = "double"
    SPECIAL = "special"  # exp, log, reciprocals and conversions
    MATRIX = "matrix"
    GLOBAL = "global"
    ASYNC_COPY = "async copy"
    SHARED = "shared"  # also shuffles between lanes
    LOCAL = "local"  # spilled registers
    BARRIER = "barrier"
    OTHER = "other"


_PIPES = {  # the start of each instruction's name: NVIDIA's in capitals, and then AMD's
    Pipe.MATRIX: r"[HIQDO]G?MMA|UTC\w*MMA|v_mfma",
    Pipe.ASYNC_COPY: r"LDGSTS|UTMALDG|UBLKCP",
    Pipe.GLOBAL: r"(LDG|STG|ATOMG?|REDG?|LD|ST)\b|global_|buffer_|flat_",
    Pipe.SHARED: r"LDS|STS|SHFL|ATOMS|REDUX|ds_",
    Pipe.LOCAL: r"LDL|STL|scratch_",
    Pipe.BARRIER: r"BAR\b|s_barrier",
    Pipe.DOUBLE: r"D(ADD|MUL|FMA|SETP|MNMX)|v_\w+_f64",
    Pipe.SPECIAL: r"(MUFU|F2F|F2I|I2F|FRND|POPC|FLO|BREV|FCHK)\b|v_(exp|log|rcp|rsq|sqrt|sin|cos)_",
    Pipe.INTEGER: r"IADD|LOP|SHF|[IF]SETP|F?SEL|V?[IF]MNMX|PRMT|LEA|MOV|[FI]2FP|IABS|PLOP|SGXT",
    Pipe.MULTIPLY: r"IMAD",
    Pipe.FLOAT: r"F[AMF]|H(ADD|MUL|FMA|SETP|MNMX)|VIADD|v_",
}
_PIPE = re.compile("|".join(f"(?P<{pipe.name}>{names})" for pipe, names in _PIPES.items()))
_SASS_LINE = re.compile(
    r'//## File "(?P<file>[^"]*)", line (?P<line>\d+)|^(?P<label>\S+):$'
    r"|/\*[0-9a-f]+\*/\s+(?P<guard>@\S+ )?(?P<text>[^;]+);.*\n\s*/\* (?P<high>0x\w+)",
    re.MULTILINE,
)
_OCTAL = re.compile(rb"\\([0-7]{3})")  # assembly prints each non-ASCII byte of a name like \344
_NO_SCOREBOARD = 7
_AMD_CYCLES = 4  # a 16-lane SIMD takes four cycles for a wavefront's 64 threads


class Place(NamedTuple):
    """A line of source. Machine code gives no reliable folder, so the file has only its name."""

    file: str
    number: int


@dataclass(eq=False)
class Instruction:
    """One machine instruction.

    A slow instruction, such as a load, marks a scoreboard until its result arrives. The first
    instruction that needs the result waits for that scoreboard.
    """

    text: str
    place: Place
    is_conditional: bool
    stall_cycles: int  # the time before the same warp can issue its next instruction
    marks: int | None
    waits_for: Sequence[int]
    target: int | None = None  # the index of the instruction that it jumps to

    def __post_init__(self) -> None:
        self.name = self.text.split()[0]
        found = _PIPE.match(self.name)
        self.pipe = Pipe[str(found.lastgroup)] if found else Pipe.OTHER


@dataclass(frozen=True)
class MachineCode:
    instructions: Sequence[Instruction]
    registers: int  # for each thread
    local_bytes: int  # each thread's stack, which holds its spilled registers


def _place(file: str, number: str) -> Place:
    return Place(Path(file).name, int(number))


def placed_lines(assembly: str) -> Iterator[tuple[Place, str]]:
    """Yields each line of PTX or of AMD's assembly, with the line of source that it came from."""
    names = re.findall(r'\.file\s+(\d+) .*"([^"\n]*)"', assembly)
    files = {
        number: _OCTAL.sub(lambda byte: bytes([int(byte[1], 8)]), name.encode()).decode(
            errors="replace"
        )
        for number, name in names
    }
    place = Place("", 0)
    for line in assembly.splitlines():
        if at := re.match(r"\s*\.loc\s+(\d+) ([1-9]\d*)", line):
            place = _place(files.get(at[1], ""), at[2])
        yield place, line


def _with_targets(items: Sequence[Instruction | str]) -> list[Instruction]:
    """Takes out the labels, and points each branch at the instruction after its label."""
    instructions: list[Instruction] = []
    labels = {}
    for item in items:
        if isinstance(item, str):
            labels[item] = len(instructions)
        else:
            instructions.append(item)
    for each in instructions:
        if each.name.startswith(("BRA", "s_branch", "s_cbranch")):
            each.target = labels.get(each.text.split()[-1].strip("`()"))
    return instructions


def _sass(listing: str) -> Iterator[Instruction | str]:
    """Yields instructions and labels.

    The compiler schedules each instruction in its top 23 bits: 4 for the stall, 1 for yielding,
    3 and 3 for the scoreboards that it marks, and 6 for those that it waits for. See section 2.1 of
    Jia and others, "Dissecting the NVIDIA Volta GPU architecture via microbenchmarking" (2018).
    """
    place = Place("", 0)
    for found in _SASS_LINE.finditer(listing):
        if found["label"]:
            yield found["label"]
        elif found["file"]:
            place = _place(found["file"], found["line"])
        else:
            control = int(found["high"], 16) >> 41
            marks, text = control >> 5 & 7, found["text"].strip()
            yield Instruction(
                text,
                place,
                is_conditional=bool(found["guard"] or re.match(r"BRA\S* (!?U?P\d|~?UR)", text)),
                stall_cycles=max(1, control & 15),
                marks=None if marks == _NO_SCOREBOARD else marks,
                waits_for=[board for board in range(6) if control >> (11 + board) & 1],
            )


def _tool_output(tool: Path, *arguments: object) -> str:
    done = subprocess.run([tool, *map(str, arguments)], capture_output=True, errors="replace")
    if done.returncode:
        raise RunError(_("{tool} failed: {reason}", tool=tool.name, reason=done.stderr.strip()))
    return done.stdout


def read_cubin(cubin: bytes, tools: Path) -> MachineCode:
    """Disassembles NVIDIA's binary with nvdisasm, and asks cuobjdump for its resources."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kernel.cubin")
        path.write_bytes(cubin)
        listing = _tool_output(tools / "nvdisasm", "-c", "-g", "-hex", path)
        usage = _tool_output(tools / "cuobjdump", "-res-usage", path)
    registers, stack = (
        max(map(int, re.findall(rf"{key}:(\d+)", usage))) for key in ("REG", "STACK")
    )
    return MachineCode(_with_targets(list(_sass(listing))), registers, stack)


def _amdgcn(assembly: str) -> Iterator[Instruction | str]:
    """Yields instructions and labels. AMD's two counters of open accesses serve as scoreboards."""
    for place, commented in placed_lines(assembly):
        line = commented.partition(";")[0].strip()
        if re.fullmatch(r"\.LBB\w+:", line):
            yield line[:-1]
        elif re.match(r"(s|v|ds|global|buffer|flat|scratch)_\w+( |$)", line):
            is_load = re.match(r"(global|buffer|flat|scratch)_load", line)
            yield Instruction(
                line,
                place,
                is_conditional=line.startswith("s_cbranch"),
                stall_cycles=_AMD_CYCLES,
                marks=0 if is_load else 1 if line.startswith("ds_") else None,
                waits_for=[i for i, name in enumerate(("vmcnt", "lgkmcnt")) if name in line],
            )


def read_amdgcn(assembly: str) -> MachineCode:
    registers, stack = (
        max(map(int, re.findall(rf"\.{key}: +(\d+)", assembly)))
        for key in ("vgpr_count", "private_segment_fixed_size")
    )
    return MachineCode(_with_targets(list(_amdgcn(assembly))), registers, stack)
