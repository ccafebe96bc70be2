"""A chip: the schema of a spec file, and what follows from its fields."""

from typing import Annotated

from pydantic import Field, model_validator

from hwperf.basics.dtypes import parse_dtype
from hwperf.basics.errors import InputError, choose_from, quoted
from hwperf.basics.limits import MAX_TILE_SIDE
from hwperf.basics.messages import N_, _, paragraph
from hwperf.basics.schema import (
    SCHEMA_VERSION,
    Count,
    Hertz,
    IdentitySchema,
    Joules,
    Schema,
    Text,
    Watts,
    choice,
    count,
    parsed,
)
from hwperf.basics.shapes import parse_shape
from hwperf.hardware.parts import (
    Backend,
    Buffer,
    Cache,
    ChipKind,
    Dram,
    Link,
    Pipeline,
    Release,
    SharedMemory,
    Threads,
    Unit,
    UnitKind,
)
from hwperf.hardware.triton_versions import installed_triton, release_name, release_number


def _tile_sides(value: str) -> tuple[int, ...]:
    return parse_shape(value, N_("{value} is not a tile like 128x256"), (2,), most=MAX_TILE_SIDE)


TileSides = Annotated[tuple[int, ...], parsed(_tile_sides)]
# What a loaded field is held in, by the last part of its path.
FIELD_UNITS = {
    "clock": "Hz",
    "capacity": "B",
    "bandwidth": "B/s",
    "power": "W",
    "flop_energy": "J",
    "published": "FLOP/s",
    "granule": "B",
}


class Hardware(IdentitySchema):
    """One product."""

    name: Text
    architecture: Text
    cores: Annotated[int, count(1 << 20)]
    clock: Hertz
    matrix: Unit
    vector: Unit
    dram: Dram
    l2: Cache
    shared: SharedMemory
    schema_version: Count = SCHEMA_VERSION
    aliases: tuple[Text, ...] = ()
    core_name: Text = "core"
    target: Text | None = None  # the compiler's name for it, like sm_90
    pipeline: Annotated[Pipeline, choice("pipeline", Pipeline)] = Pipeline.WARP
    power: Watts | None = None
    flop_energy: Joules | None = None  # of a 16-bit matmul at full clock; sets the power cap's bite
    borrows_from: Text | None = None  # the shipped chip whose constants suit it best
    threads: Threads | None = None
    accumulator: Buffer | None = None  # where it is not the register file
    vector_buffer: Buffer | None = None
    operand_buffers: tuple[Buffer, ...] = ()
    max_programs: Count | None = None
    library_tiles: tuple[TileSides, ...] = ((128, 256), (128, 128), (64, 128), (64, 64), (16, 64))
    library_group: Count | None = None  # tile rows that the library walks together, if fixed
    attention: Annotated[Backend, choice("attention", Backend)] = Backend.FLASH2  # by default
    link: Link | None = None
    bridge: Link | None = None  # a faster link that may be fitted between a few cards
    network: Link | None = None
    triton: Release | None = None  # the release to price its kernels for, if not the installed one
    sources: dict[Text, Text] = Field(default_factory=dict)
    unconfirmed: dict[Text, Text] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_the_parts_agree(self) -> "Hardware":
        if self.pipeline is Pipeline.CUBE:
            if None in (self.accumulator, self.vector_buffer, self.max_programs) or self.threads:
                message = _(
                    "cube needs accumulator, vector_buffer and max_programs, and no threads"
                )
                raise InputError(message).at("pipeline")
        elif self.threads is None:
            raise InputError(_("missing")).at("threads")
        if self.shared.per_block <= 0:
            raise InputError(_("leaves nothing of shared.capacity")).at("shared.reserved")
        if "fp32" not in self.vector.fma_per_clock:
            raise InputError(_("needs fp32")).at("vector.fma_per_clock")
        if not self.matrix.fma_per_clock or not self.library_tiles:
            raise InputError(_("matrix.fma_per_clock and library_tiles cannot be empty"))
        for kind, unit in self.units.items():
            if unit.clock and unit.clock > self.clock:
                message = _("above the chip's clock, which is its top one")
                raise InputError(message).at(f"{kind}.clock")
        for path in self.unconfirmed:
            if not self._has(path):
                message = _("{path} is not a field of this spec", path=quoted(path))
                raise InputError(message).at("unconfirmed")
        return self

    def _has(self, path: str) -> bool:
        value: object = self
        for part in path.split("."):
            value = dict(value) if isinstance(value, Schema) else value
            value = value.get(part) if isinstance(value, dict) else None
        return value is not None

    @property
    def kind(self) -> ChipKind:
        """Chips borrow constants, and match a device, only within their kind."""
        return ChipKind.NPU if self.pipeline is Pipeline.CUBE else ChipKind.GPU

    @property
    def has_warps(self) -> bool:
        """Whether a block is made of threads, so that num_warps and num_stages mean something."""
        return self.threads is not None

    @property
    def has_copy_engine(self) -> bool:
        """Whether an engine does every load, at any alignment, rather than the threads."""
        return self.pipeline is Pipeline.CUBE

    @property
    def has_vector_cores(self) -> bool:
        """Whether the vector units are cores of their own, which work beside the matrix cores."""
        return self.pipeline is Pipeline.CUBE

    @property
    def loops_over_blocks(self) -> bool:
        """Whether kernels launch one program a core, which then works through the blocks."""
        return self.threads is None

    @property
    def outgrows_warp_mma(self) -> bool:
        """Whether it has a faster matrix instruction than mma.sync."""
        return self.pipeline in (Pipeline.WARPGROUP, Pipeline.TENSOR_MEMORY)

    @property
    def transposes_narrow_operands(self) -> bool:
        """Whether its matrix unit takes operands of under 16 bits that do not lie along k."""
        return self.pipeline in (Pipeline.TENSOR_MEMORY, Pipeline.CUBE)

    @property
    def needs_powers_of_two(self) -> bool:
        """Whether its Triton refuses other sizes of block."""
        return self.threads is not None

    @property
    def fixed_stages(self) -> int | None:
        """The depth of the load pipeline, where num_stages cannot change it."""
        return 2 if self.pipeline in (Pipeline.CUBE, Pipeline.SYNCHRONOUS) else None

    @property
    def fp32_dot_dtype(self) -> str:
        """What tl.dot multiplies fp32 operands in, unless it is told otherwise."""
        return "tf32" if "tf32" in self.dtypes and self.pipeline is not Pipeline.CUBE else "fp32"

    @property
    def triton_uses_matrix_unit(self) -> bool:
        """Where no Triton is named or installed, a current one is assumed."""
        if self.matrix.last_triton is None:
            return True
        release = self.triton or installed_triton()
        if release is None:
            return False
        return release_number(release) <= release_number(self.matrix.last_triton)

    def under_triton(self, version: str | None) -> "Hardware":
        """The chip as that release sees it, which for most chips is no different."""
        if version is None or self.matrix.last_triton is None:
            return self
        return self.model_copy(update={"triton": release_name(version)})

    @property
    def vector_units(self) -> int:
        return self.cores * self.vector.per_core

    @property
    def warp_size(self) -> int:
        return self.threads.warp_size if self.threads else 32

    @property
    def lanes(self) -> float:
        """The fp32 operations that one core's vector units start in a clock."""
        return self.vector.per_core * self.vector.fma_per_clock["fp32"]

    @property
    def exponentials_per_clock(self) -> float:
        """Of one core. Where the spec does not say, each takes a lane for four clocks."""
        given = self.vector.exponentials_per_clock
        return self.vector.per_core * given if given else self.lanes / 4

    @property
    def units(self) -> dict[UnitKind, Unit]:
        return {UnitKind.MATRIX: self.matrix, UnitKind.VECTOR: self.vector}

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
            complaint = _("{chip} has no {dtype}.", chip=self.name, dtype=name)
            raise InputError(paragraph(complaint, choose_from(self.dtypes)))
        return name

    def matmul_dtype(self, dtype: object = None) -> str:
        """The dtype given, else bf16, or fp16 on a chip without it."""
        if dtype is not None:
            return self.supported(dtype)
        rates = self.matrix.fma_per_clock
        return next(name for name in ("bf16", "fp16", *rates) if name in rates)

    def elementwise_dtype(self, dtype: object = None) -> str:
        return self.supported("fp32" if dtype is None else dtype)

    def unconfirmed_among(self, *fields: str) -> list[str]:
        """The unconfirmed paths among `fields`, their parts and their parents."""
        return [
            path
            for path in self.unconfirmed
            if any(f"{path}.".startswith(f"{f}.") or f.startswith(f"{path}.") for f in fields)
        ]
