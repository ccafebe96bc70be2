"""What a Triton matmul tile occupies on one core, and whether it launches."""

from dataclasses import dataclass, replace
from functools import lru_cache

from hwperf.basics.dtypes import DTYPE_BYTES, output_bytes
from hwperf.hardware.parts import Threads
from hwperf.hardware.schema import Hardware
from hwperf.model.config import TileConfig
from hwperf.model.epilogue import Face, scratch_bytes
from hwperf.model.occupancy import occupancy
from hwperf.model.result import is_power_of_two, round_up

CHECKED_TRITON = "3.6"
CHECKED_TARGETS = ("sm_80", "sm_86", "sm_89", "sm_90", "sm_120")
ACCUMULATOR_BYTES = 4
_SMALLEST_ASYNC_COPY_BYTES = 4
_BARRIER_BYTES = 8
_TARGETS_WITHOUT_STMATRIX = ("sm_70", "sm_75", "sm_80", "sm_86", "sm_87", "sm_89")
_WGMMA_SPARE_REGISTERS = 26  # that ptxas needs beside one instruction's accumulator

# Registers a thread = fixed + a x accumulator registers + b x 16-byte loads in a k step.
# Regressed on what ptxas allots, for tiles that do not spill; the mean error is about 8%.
_REGISTER_TERMS = {"wgmma": (24, 1.14, 2.6), "fma": (34, 1.84, 2.2), "mma": (30, 1.3, 2.85)}


@dataclass(frozen=True)
class Buffers:
    """`copies` of one thing, `each_bytes` apiece."""

    name: str
    copies: int
    each_bytes: int

    @property
    def bytes(self) -> int:
        return self.copies * self.each_bytes


@dataclass(frozen=True)
class Shortage:
    """A resource that the tile needs more of than there is."""

    resource: str
    needed_bytes: int = 0
    available_bytes: int = 0
    rule: str = ""  # set instead of the bytes where a rule is broken


@dataclass(frozen=True)
class Resources:
    """The epilogue's scratch reuses the buffers' space, so only the larger of the two counts."""

    instruction: str
    buffers: tuple[Buffers, ...]
    scratch_bytes: int
    accumulator_bytes: int
    registers: int | None = None
    spilled_registers: int = 0
    resident_blocks: int = 0
    shortage: Shortage | None = None

    @property
    def shared_bytes(self) -> int:
        return max(sum(buffer.bytes for buffer in self.buffers), self.scratch_bytes)

    @property
    def fits(self) -> bool:
        return self.shortage is None


def _instruction(hw: Hardware, tile: TileConfig, dtype: str) -> str:
    if dtype not in hw.matrix.fma_per_clock:
        return "fma"
    if hw.is_npu:
        return "cube"
    if tile.bm % 64 == 0 and dtype != "fp64":
        if hw.pipeline == "warpgroup" and tile.warps % 4 == 0:
            return "wgmma"
        if hw.pipeline == "tensor-memory" and tile.warps in (4, 8):
            return "tcgen05"
    return "mma"


def _buffers(
    hw: Hardware, tile: TileConfig, size: float, instruction: str, layout: str
) -> list[Buffers]:
    a_bytes, b_bytes = int(tile.bm * tile.bk * size), int(tile.bk * tile.bn * size)
    if hw.threads is None:  # the Ascend compiler double-buffers, whatever num_stages says
        return [Buffers("A", 2, a_bytes), Buffers("B", 2, b_bytes)]
    # wgmma and tcgen05 read shared memory while they run. The others have moved one stage into
    # registers by then, and keep one buffer fewer.
    in_place = instruction in ("wgmma", "tcgen05")
    copies = 1 if hw.pipeline == "synchronous" else max(1, tile.stages - (not in_place))
    if tile.tuned:
        barriers = Buffers("barriers", copies, _BARRIER_BYTES)
        return [Buffers("A", copies, a_bytes), Buffers("B", copies, b_bytes), barriers]
    # An operand that cannot be copied asynchronously goes through registers into one buffer.
    smallest = _SMALLEST_ASYNC_COPY_BYTES * tile.warps * hw.threads.warp_size
    transposed = instruction == "wgmma" and layout == "nn" and size < 2
    buffers = [
        Buffers("A", copies if a_bytes >= smallest or size >= 4 else 1, a_bytes),
        Buffers(
            "B", copies if (b_bytes >= smallest or size >= 4) and not transposed else 1, b_bytes
        ),
    ]
    if tile.stages == 1 and size < 2 and instruction == "mma" and hw.pipeline == "warpgroup":
        # mma.sync widens fp8 here, so A has left for the registers before B arrives.
        smaller = int(b_bytes < a_bytes)
        buffers[smaller] = replace(buffers[smaller], copies=0)
    if instruction == "tcgen05":
        buffers.append(Buffers("barriers", min(2, tile.stages), _BARRIER_BYTES))
    return buffers


def _register_cap(limits: Threads, tile: TileConfig) -> int:
    threads = tile.warps * limits.warp_size
    return max(1, min(limits.registers_per_thread, limits.registers_per_core // threads))


def _wanted_registers(limits: Threads, tile: TileConfig, size: float, instruction: str) -> int:
    threads = tile.warps * limits.warp_size
    fixed, per_accumulator, per_load = _REGISTER_TERMS.get(instruction, _REGISTER_TERMS["wgmma"])
    accumulators = 0 if instruction == "tcgen05" else tile.bm * tile.bn / threads
    loads = 0 if tile.tuned else (tile.bm + tile.bn) * tile.bk * size / 16 / threads
    return round(fixed + per_accumulator * accumulators + per_load * loads)


def _broken_rule(hw: Hardware, limits: Threads, tile: TileConfig, dtype: str) -> Shortage | None:
    shallowest = 32 if DTYPE_BYTES[dtype] < 2 else 16
    if not all(map(is_power_of_two, (tile.bm, tile.bn, tile.bk))):
        return Shortage("tile shape", rule="Triton's tile sides are powers of two")
    if tile.bk < shallowest:
        return Shortage("tile shape", rule=f"tl.dot needs BK of at least {shallowest}")
    if not is_power_of_two(tile.warps):
        return Shortage("threads", rule="num_warps is a power of two")
    if tile.warps * limits.warp_size > limits.per_block:
        return Shortage("threads", rule=f"a block has at most {limits.per_block} threads")
    if _instruction(hw, tile, dtype) == "wgmma":
        width = min(256, tile.bn // max(1, 16 * tile.warps // tile.bm))
        if width // 2 + _WGMMA_SPARE_REGISTERS > _register_cap(limits, tile):
            return Shortage("registers", rule="one wgmma's accumulator must fit in registers")
    return None


def _overflow(hw: Hardware, used: Resources) -> Shortage | None:
    if hw.accumulator and used.instruction in ("cube", "tcgen05"):  # noqa: SIM102
        if used.accumulator_bytes > hw.accumulator.capacity:
            return Shortage(hw.accumulator.name, used.accumulator_bytes, hw.accumulator.capacity)
    if round_up(used.shared_bytes, hw.shared.granule) > hw.shared.per_block:
        return Shortage(hw.shared.name, used.shared_bytes, hw.shared.per_block)
    return None


def _scratch(hw: Hardware, tile: TileConfig, dtype: str, instruction: str) -> int:
    if hw.is_npu:
        return 0
    if tile.tuned:  # a descriptor stores the tile from shared memory, whole
        return int(tile.bm * tile.bn * output_bytes(dtype))
    stmatrix = hw.target not in _TARGETS_WITHOUT_STMATRIX
    face = Face(tile.bm, tile.bn, tile.warps)
    return scratch_bytes(face, output_bytes(dtype), instruction, stmatrix)


@lru_cache(maxsize=8192)
def resources(hw: Hardware, tile: TileConfig, dtype: str, layout: str = "nn") -> Resources:
    size, instruction = DTYPE_BYTES[dtype], _instruction(hw, tile, dtype)
    buffers = _buffers(hw, tile, size, instruction, layout)
    scratch = _scratch(hw, tile, dtype, instruction)
    if tile.persistent:  # the next tile loads while this one is stored, half at a time
        buffers.append(Buffers("C", 1, int(tile.bm * tile.bn * size) // 2))
    used = Resources(instruction, tuple(buffers), scratch, tile.bm * tile.bn * ACCUMULATOR_BYTES)
    if hw.threads is None:
        shortage = _overflow(hw, used)
        return replace(used, shortage=shortage, resident_blocks=int(shortage is None))
    wanted = _wanted_registers(hw.threads, tile, size, instruction)
    registers = min(wanted, _register_cap(hw.threads, tile))
    shortage = _broken_rule(hw, hw.threads, tile, dtype) or _overflow(hw, used)
    threads = tile.warps * hw.threads.warp_size
    resident = occupancy(hw.threads, hw.shared, threads, registers, used.shared_bytes).blocks
    return replace(
        used,
        registers=registers,
        spilled_registers=wanted - registers,
        resident_blocks=0 if shortage else max(1, resident),
        shortage=shortage,
    )
