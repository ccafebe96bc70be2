"""What is known of one launch of a Triton kernel, before any time is estimated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from hwperf.basics.keywords import Keyword
from hwperf.ir.dataflow import AccessKind
from hwperf.ir.locations import Line
from hwperf.model.occupancy import Occupancy
from hwperf.model.work import Work


class FaultKind(Keyword):
    OUT_OF_BOUNDS = "out-of-bounds"
    RACE = "race"
    INDEX_OVERFLOW = "index-overflow"
    OUT_OF_RESOURCES = "out-of-resources"


@dataclass(frozen=True)
class Fault:
    """A bug in a launch. `program` is its id along each axis of the grid."""

    kind: FaultKind
    file: str
    line: int
    message: str
    program: tuple[int, ...] | None = None
    index: int | None = None  # the element of the tensor


@dataclass(frozen=True)
class Resources:
    """What one program takes of a core. An NPU has only `buffer_bytes`, and a GPU only the rest."""

    warps: int | None = None
    registers: int | None = None  # for each thread
    spills: int | None = None  # a thread's stack in words, which Triton calls n_spills
    shared_bytes: int | None = None
    occupancy: Occupancy | None = None
    buffer_bytes: int | None = None

    @property
    def resident(self) -> int:
        """The programs that one core holds at once."""
        return max(1, self.occupancy.blocks) if self.occupancy else 1


class AccessSummary(NamedTuple):
    """One load, store or atomic of a kernel, over the whole launch."""

    line: Line
    kind: AccessKind
    tensor: str
    block: int  # its elements
    vector_bytes: int | None  # what one thread moves at once; None if a copy engine moves it
    thread_bytes: int  # what one thread moves in all
    is_gather: bool  # whether its lanes take their addresses from a block of data
    sectors: float
    block_sectors: float  # the same, if requests of one block that share a sector count it once
    repeats: float  # lanes of a write that share their address with another of the request
    work: Work


@dataclass(frozen=True, eq=False, kw_only=True)
class Trace:
    """What the compiler and the interpreter found out about a launch."""

    kernel: str
    first_line: Line
    constants: Mapping[str, str]
    grid: tuple[int, int, int]
    resources: Resources
    stages: int
    dot_dtype: str | None
    lines: Mapping[Line, Work]
    source: Mapping[Line, str]
    accesses: Sequence[AccessSummary]
    longest_share: float  # the length of the longest program, over the mean
    faults: Sequence[Fault]
    unmeasured: tuple[str, ...]  # its features that no measurement behind the constants had
    has_data: bool  # whether the tensors that its addresses depend on were known

    @cached_property
    def work(self) -> Work:
        return sum(self.lines.values(), Work())
