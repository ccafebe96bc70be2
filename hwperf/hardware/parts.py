"""The sections of a spec file. docs/chips.md describes every field.

Once loaded, clocks are in hertz, capacities in bytes and bandwidths in bytes per second.
"""

from typing import Annotated

from pydantic import Field, PlainValidator, model_validator

from hwperf.basics.errors import InputError
from hwperf.basics.keywords import Keyword
from hwperf.basics.messages import N_, _, phrase
from hwperf.basics.schema import (
    Bytes,
    BytesPerSecond,
    Count,
    Dtype,
    Flag,
    FlopsPerSecond,
    Hertz,
    Positive,
    Schema,
    Text,
    choice,
    count,
    parsed,
)
from hwperf.basics.units import parse_quantity
from hwperf.hardware.triton_versions import release_name


class ChipKind(Keyword):
    GPU = "gpu"
    NPU = "npu"


class UnitKind(Keyword):
    MATRIX = "matrix"
    VECTOR = "vector"


class Pipeline(Keyword):
    """How Triton multiplies on a chip."""

    WARP = "warp"  # mma.sync or MFMA
    WARPGROUP = "warpgroup"  # wgmma
    TENSOR_MEMORY = "tensor-memory"  # tcgen05
    SYNCHRONOUS = "synchronous"  # by warp, without asynchronous copies
    CUBE = "cube"


class Backend(Keyword):
    """A library's attention kernels."""

    FLASH2 = "flash2"
    FLASH3 = "flash3"
    CUDNN = "cudnn"
    TRTLLM = "trtllm"
    NAIVE = "naive"  # separate kernels, which write the scores to DRAM


class Topology(Keyword):
    SWITCH = "switch"
    MESH = "mesh"
    PCIE = "pcie"


Release = Annotated[str, parsed(release_name)]


def _capacity(least: int, example: str) -> PlainValidator:
    """A number without a unit is bytes, unless no such memory is that small."""

    def parse(value: object) -> int:
        size = max(1, round(parse_quantity(value, "B")))
        if size < least and not str(value).rstrip()[-1].isalpha():
            message = N_("{value} bytes is too small to be meant; give the unit, like {example}")
            raise InputError(_(message, value=value, example=example.format(value)))
        return size

    return parsed(parse)


DramBytes = Annotated[int, _capacity(1 << 20, "{} GiB")]
CacheBytes = Annotated[int, _capacity(1 << 14, "{} MiB")]
BufferBytes = Annotated[int, _capacity(1 << 10, "{} KiB")]


class Named(Schema):
    name: Text

    @property
    def label(self) -> str:
        """Its name in the reader's language."""
        return phrase(self.name)


class Unit(Named):
    """One kind of compute unit, of which each core has `per_core`."""

    per_core: Count
    fma_per_clock: dict[Dtype, Positive]
    clock: Hertz | None = None  # the clock that the datasheet rates it at, if not the chip's
    full_clock_dtypes: tuple[Dtype, ...] = ()  # rated at the chip's clock all the same
    sparse_dtypes: tuple[Dtype, ...] = ()  # twice as fast with 2:4 sparsity
    instruction: Text | None = None  # its name in specs/energy/instructions.yaml
    published: dict[Dtype, FlopsPerSecond] = Field(default_factory=dict)
    mismatch: Text | None = None  # why a derived peak is not the published one
    exponentials_per_clock: Positive | None = None  # of a vector unit
    last_triton: Release | None = None  # later releases leave this unit idle


class Dram(Schema):
    name: Text
    capacity: DramBytes
    bandwidth: BytesPerSecond
    inline_ecc: Flag | None = None  # whether check bits share the bus, as on a server's GDDR6


class Cache(Schema):
    capacity: CacheBytes
    bytes_per_clock: Positive  # for the whole chip


class SharedMemory(Named):
    """The buffer in each core that stages a tile's operands."""

    capacity: BufferBytes
    bytes_per_clock: Positive
    reserved: Annotated[int, count(1 << 20, least=0)] = 0  # bytes that each block loses
    granule: Bytes = 1

    @property
    def per_block(self) -> int:
        return self.capacity - self.reserved


class Buffer(Named):
    capacity: BufferBytes


class Threads(Schema):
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

    @model_validator(mode="after")
    def _check_three_axes(self) -> "Threads":
        if len(self.max_block) != 3 or len(self.max_grid) != 3:
            raise InputError(_("max_block and max_grid need three numbers each"))
        return self


class Link(Schema):
    """`bandwidth` is one direction of one chip; in a mesh, of the link to one peer."""

    name: Text
    bandwidth: BytesPerSecond
    topology: Annotated[Topology, choice("topology", Topology)] = Topology.SWITCH
    ranks: Count = 8  # chips in a node
    reduces: Flag = False  # whether the switch can add (NVLS)
