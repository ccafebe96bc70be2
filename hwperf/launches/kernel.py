"""`Kernel` gathers what Triton's compiler says about one compiled kernel."""

import linecache
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import triton

from hwperf.basics.errors import RunError
from hwperf.basics.messages import N_, _
from hwperf.ir.banks import read_conflicts
from hwperf.ir.dataflow import Dataflow
from hwperf.ir.layouts import Layout, read_layouts
from hwperf.ir.locations import Line, frames_reader
from hwperf.ir.machine_code import MachineCode, Place, read_amdgcn, read_cubin
from hwperf.ir.ttir import Operation, read_ttir

_NVIDIA_TOOLS = Path(triton.__file__).parent / "backends" / "nvidia" / "bin"


@dataclass(frozen=True, eq=False)
class Kernel:
    compiled: Any  # Triton's CompiledKernel

    @property
    def function(self) -> Any:
        """The Python function that was decorated with `triton.jit`."""
        return self.compiled.src.fn.fn

    @property
    def name(self) -> str:
        return str(self.function.__name__)

    @cached_property
    def first_line(self) -> Line:
        """The line of the kernel's `def`."""
        file, number = self.function.__code__.co_filename, self.function.__code__.co_firstlineno
        later = enumerate(linecache.getlines(file)[number - 1 :], number)
        return Line(
            file, next((n for n, text in later if text.lstrip().startswith("def ")), number)
        )

    @property
    def warps(self) -> int:
        return int(self.compiled.metadata.num_warps)

    @property
    def shared_bytes(self) -> int:
        return int(getattr(self.compiled.metadata, "shared", 0))

    @property
    def constants(self) -> dict[str, str]:
        """The values of the kernel's constexpr arguments."""
        source = self.compiled.src
        given = {
            key[0] if isinstance(key, tuple) else key: v for key, v in source.constants.items()
        }
        declared = (parameter for parameter in source.fn.params if parameter.is_constexpr)
        values = {each.name: given.get(each.num, given.get(each.name)) for each in declared}
        return {name: str(getattr(value, "__name__", value)) for name, value in values.items()}

    @cached_property
    def flow(self) -> Dataflow:
        if "ttir" not in self.compiled.asm:
            raise self.cannot_follow("Gluon", self.first_line)
        return Dataflow(read_ttir(self.compiled.asm["ttir"]))

    @cached_property
    def corners(self) -> Dataflow:
        """The same kernel with every block cut down to its first element, which runs very fast."""
        ttir = re.sub(r"(?<=[<x])[1-9]\d*(?=x)", "1", self.compiled.asm["ttir"])
        return Dataflow(read_ttir(ttir))

    @cached_property
    def code(self) -> MachineCode | None:
        """The machine code; None for an NPU, whose compiler is not at hand."""
        stages = self.compiled.asm
        if "cubin" in stages:
            return read_cubin(stages["cubin"], _NVIDIA_TOOLS)
        return read_amdgcn(stages["amdgcn"]) if "amdgcn" in stages else None

    @cached_property
    def layouts(self) -> dict[Operation, Layout]:
        """The layout of each access that threads make. A copy engine makes the others."""
        stages, accesses = self.compiled.asm, list(self.flow.accesses.values())
        if "ttgir" not in stages:
            return {}
        assembly = stages["ptx"] if "ptx" in stages else stages["amdgcn"]
        warp_size = self.compiled.metadata.target.warp_size
        return read_layouts(accesses, stages["ttgir"], assembly, warp_size, self.warps)

    @cached_property
    def bank_conflicts(self) -> dict[tuple[Place, str], float]:
        return read_conflicts(self.compiled.asm.get("ptx", ""))

    @cached_property
    def stages(self) -> int:
        """The buffers that asynchronous copies fill in turn, which can be fewer than num_stages."""
        buffers = r"local_alloc +: \(\) -> !\w+\.memdesc<(\d)x\d+x"  # 16 or more is a tile
        return max(map(int, re.findall(buffers, self.compiled.asm.get("ttgir", ""))), default=1)

    @cached_property
    def unmeasured(self) -> tuple[str, ...]:
        """The kernel's features that the model of its time has never been checked on."""
        is_specialised = "warp_specialize(" in self.compiled.asm.get("ttgir", "")
        has_clusters = getattr(self.compiled.metadata, "num_ctas", 1) > 1
        found = {N_("warp specialisation"): is_specialised, N_("clusters of blocks"): has_clusters}
        return tuple(feature for feature, is_used in found.items() if is_used)

    @cached_property
    def _file_when_compiled(self) -> Path:
        return Path(frames_reader(self.compiled.asm["ttir"])(" loc(#loc)")[0].line.file)

    def _file_now(self, file: str) -> str:
        """Follows a file that has moved. Triton's cache knows a kernel by its text alone."""
        then, now = self._file_when_compiled, Path(self.first_line.file)
        if Path(file) == then:
            return self.first_line.file
        moved = Path(os.path.normpath(now.parent / os.path.relpath(file, then.parent)))
        return str(moved) if moved.exists() else file

    def line_of(self, operation: Operation) -> Line:
        """Returns the user's line for an operation, also if it is part of one like `tl.sum`."""
        lines = (frame.line for frame in operation.frames)
        line = next((line for line in lines if "/triton/language/" not in line.file), None)
        return Line(self._file_now(line.file), line.number) if line else self.first_line

    def cannot_follow(self, feature: str, line: Line) -> RunError:
        message = _(
            "{file}, line {line}: hwperf cannot follow {feature} in {kernel}",
            file=line.file,
            line=line.number,
            feature=feature,
            kernel=self.name,
        )
        return RunError(message)
