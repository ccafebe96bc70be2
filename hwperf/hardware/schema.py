"""The schema of a spec file. docs/chips.md describes every field.

Once loaded, clocks are in hertz, capacities in bytes and bandwidths in bytes per second.
"""

from dataclasses import dataclass, field, is_dataclass
from typing import Annotated

from hwperf.basics.dtypes import parse_dtype
from hwperf.basics.errors import InputError, quoted
from hwperf.basics.limits import MAX_TILE_SIDE
from hwperf.basics.schema import (
    SCHEMA_VERSION,
    Bytes,
    BytesPerSecond,
    Count,
    Dtype,
    Flag,
    FlopsPerSecond,
    Hertz,
    Joules,
    Parsed,
    Positive,
    Strict,
    Text,
    Watts,
    choice,
    count,
)
from hwperf.basics.words import parse_shape

TileSides = Annotated[
    tuple[int, ...], Parsed(lambda v: parse_shape(v, "a tile like 128x256", (2,), MAX_TILE_SIDE))
]


@dataclass(frozen=True, eq=False)
class Unit(Strict):
    """One kind of compute unit, of which each core has `per_core`."""

    name: Text
    per_core: Count
    fma_per_clock: dict[Dtype, Positive]
    clock: Hertz | None = None  # the clock that the datasheet rates it at, if not the chip's
    full_clock_dtypes: tuple[Dtype, ...] = ()  # rated at the chip's clock all the same
    sparse_dtypes: tuple[Dtype, ...] = ()  # twice as fast with 2:4 sparsity
    instruction: Text | None = None  # its name in specs/energy/instructions.yaml
    published: dict[Dtype, FlopsPerSecond] = field(default_factory=dict)
    mismatch: Text | None = None  # why a derived peak is not the published one


@dataclass(frozen=True, eq=False)
class Dram(Strict):
    name: Text
    capacity: Bytes
    bandwidth: BytesPerSecond


@dataclass(frozen=True, eq=False)
class Cache(Strict):
    capacity: Bytes
    bytes_per_clock: Positive  # for the whole chip


@dataclass(frozen=True, eq=False)
class Shared(Strict):
    """The buffer in each core that stages a tile's operands."""

    name: Text
    capacity: Bytes
    bytes_per_clock: Positive
    reserved: Annotated[int, count(1 << 20, least=0)] = 0  # bytes that each block loses
    granule: Bytes = 1

    @property
    def per_block(self) -> int:
        return self.capacity - self.reserved


@dataclass(frozen=True, eq=False)
class Buffer(Strict):
    name: Text
    capacity: Bytes


@dataclass(frozen=True, eq=False)
class Threads(Strict):
    """Limits of a chip that runs warps. A chip of cube and vector cores has none."""

    warp_size: Count
    warps_per_core: Count
    blocks_per_core: Count
    registers_per_core: Count
    per_block: Count = 1024
    registers_per_thread: Count = 255
    register_granule: Count = 256
    register_partitions: Count = 4
    max_block: tuple[Count, ...] = (1024, 1024, 64)
    max_grid: tuple[Count, ...] = (2**31 - 1, 65535, 65535)

    def __post_init__(self) -> None:
        if len(self.max_block) != 3 or len(self.max_grid) != 3:
            raise InputError("max_block and max_grid need three numbers each")


@dataclass(frozen=True, eq=False)
class Link(Strict):
    """`bandwidth` is one direction of one chip; in a mesh, of the link to one peer."""

    name: Text
    bandwidth: BytesPerSecond
    topology: Annotated[str, choice("topology", ("switch", "mesh", "pcie"))] = "switch"
    ranks: Count = 8  # chips in a node
    reduces: Flag = False  # whether the switch can add (NVLS)


@dataclass(frozen=True, eq=False)
class Hardware(Strict):
    """One product."""

    name: Text
    architecture: Text
    cores: Annotated[int, count(1 << 20)]
    clock: Hertz
    matrix: Unit
    vector: Unit
    dram: Dram
    l2: Cache
    shared: Shared
    schema_version: Count = SCHEMA_VERSION
    aliases: tuple[Text, ...] = ()
    core_name: Text = "core"
    target: Text | None = None  # the compiler's name for it, like sm_90
    # How Triton multiplies: by warp (mma.sync, MFMA), by warpgroup (wgmma), into tensor memory
    # (tcgen05), by warp without asynchronous copies, or on cube cores.
    pipeline: Annotated[
        str, choice("pipeline", ("warp", "warpgroup", "tensor-memory", "synchronous", "cube"))
    ] = "warp"
    power: Watts | None = None
    flop_energy: Joules | None = None  # of a 16-bit matmul at full clock; sets the power cap's bite
    threads: Threads | None = None
    accumulator: Buffer | None = None  # where it is not the register file
    vector_buffer: Buffer | None = None
    operand_buffers: tuple[Buffer, ...] = ()
    max_programs: Count | None = None
    library_tiles: tuple[TileSides, ...] = ((128, 256), (128, 128), (64, 128), (64, 64), (16, 64))
    library_group: Count | None = None  # tile rows that the library walks together, if fixed
    link: Link | None = None
    network: Link | None = None
    sources: dict[Text, Text] = field(default_factory=dict)
    unconfirmed: dict[Text, Text] = field(default_factory=dict)

    def __post_init__(self) -> None:
        cube_fields = (self.accumulator, self.vector_buffer, self.max_programs)
        if self.is_npu and (None in cube_fields or self.threads):
            raise InputError(
                "pipeline: cube needs accumulator, vector_buffer and max_programs, and no threads"
            )
        if not self.is_npu and self.threads is None:
            raise InputError("threads: missing")
        if self.shared.per_block <= 0:
            raise InputError("shared.reserved: leaves nothing of shared.capacity")
        if "fp32" not in self.vector.fma_per_clock:
            raise InputError("vector.fma_per_clock: needs fp32")
        if not self.matrix.fma_per_clock or not self.library_tiles:
            raise InputError("matrix.fma_per_clock and library_tiles cannot be empty")
        for name, unit in self.units.items():
            if unit.clock and unit.clock > self.clock:
                raise InputError(f"{name}.clock: above the chip's clock, which is its top one")
        for path in self.unconfirmed:
            if not self._has(path):
                raise InputError(f"unconfirmed: {quoted(path)} is not a field of this spec")

    def _has(self, path: str) -> bool:
        value: object = self
        for part in path.split("."):
            value = vars(value) if is_dataclass(value) else value
            value = value.get(part) if isinstance(value, dict) else None
        return value is not None

    @property
    def is_npu(self) -> bool:
        return self.pipeline == "cube"

    @property
    def units(self) -> dict[str, Unit]:
        return {"matrix": self.matrix, "vector": self.vector}

    @property
    def dtypes(self) -> list[str]:
        return list(self.matrix.fma_per_clock | self.vector.fma_per_clock)

    @property
    def l2_bytes_per_s(self) -> float:
        return self.l2.bytes_per_clock * self.clock

    def supported(self, dtype: object) -> str:
        """The dtype's name, if this chip computes in it."""
        name = parse_dtype(dtype)
        if name not in self.dtypes:
            raise InputError(f"{self.name} has no {name}. Choose from: {', '.join(self.dtypes)}.")
        return name

    def matmul_dtype(self, dtype: object = None) -> str:
        """The dtype given, else bf16, or fp16 on a chip without it."""
        if dtype is not None:
            return self.supported(dtype)
        rates = self.matrix.fma_per_clock
        return next(name for name in ("bf16", "fp16", *rates) if name in rates)

    def elementwise_dtype(self, dtype: object = None) -> str:
        return self.supported("fp32" if dtype is None else dtype)

    def _in_own_words(self, path: str) -> str:
        """`shared.capacity` as "L1 capacity"."""
        section, dot, rest = path.partition(".")
        name = getattr(getattr(self, section), "name", "L2" if section == "l2" else section)
        return f"{name} {rest.replace('.', ' ')}".replace("_", " ") if dot else path

    def doubts(self, *fields: str) -> list[str]:
        """A note for each unconfirmed figure among `fields`, their parts and their parents."""
        return [
            f"Unconfirmed for {self.name}: {self._in_own_words(path)} ({reason})."
            for path, reason in self.unconfirmed.items()
            if any(f"{path}.".startswith(f"{f}.") or f.startswith(f"{path}.") for f in fields)
        ]
