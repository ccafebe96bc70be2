"""What a Triton attention tile occupies on one core, and whether it launches."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product

from hwperf.basics.arithmetic import next_power_of_two
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.limits import MAX_STAGES, MAX_TILE_SIDE, MAX_WARPS
from hwperf.basics.messages import N_
from hwperf.basics.numbers import optional_count
from hwperf.basics.shapes import ShapeLike, parse_shape
from hwperf.calculators.tile.config import (
    DEFAULT_STAGES,
    DotInstruction,
    TileConfig,
    instruction_for,
)
from hwperf.calculators.tile.model import nearest_among, smaller_settings, smaller_sides
from hwperf.calculators.tile.resources import (
    ACCUMULATOR_BYTES,
    CHECKED_TARGETS,
    CHECKED_TRITON,
    Buffers,
    Resources,
    fit_on_core,
    pipelined_copies,
)
from hwperf.hardware.parts import Pipeline
from hwperf.hardware.spec import Hardware
from hwperf.report.result import Result

USUAL_TILES = ("64x64", "128x64", "128x128", "128x256")
SMALLEST_HEAD = 16  # that tl.dot takes
_BARRIER_BYTES = 8
# Registers a thread = fixed + a x its part of the result + b x its part of the scores + c x its
# part of a step's keys, where it loads those itself. Regressed on what ptxas allots for sm_90.
_REGISTER_TERMS, _WGMMA_REGISTER_TERMS = (43, 1.29, 1.6, 0.61), (28, 1.05, 1.45, 0)
_PER_SCORE_UNPIPELINED = 1.1  # where descriptors load, and nothing is in flight beside the scores


@dataclass(frozen=True, slots=True)
class AttentionTile:
    """A block holds `bm` queries, and takes `bn` keys and values a step."""

    bm: int
    bn: int
    warps: int
    stages: int

    def for_head(self, head_dim: int) -> TileConfig:
        """As the tile of Q @ K^T. A kernel pads a head to a power of two."""
        padded = max(SMALLEST_HEAD, next_power_of_two(head_dim))
        return TileConfig(self.bm, self.bn, padded, self.warps, self.stages)

    def __str__(self) -> str:
        return f"{self.bm}x{self.bn}"


def attention_tile(bm: int, bn: int, *, warps: int | None, stages: int | None) -> AttentionTile:
    return AttentionTile(bm, bn, warps or (8 if bm >= 128 else 4), stages or DEFAULT_STAGES)


def read_attention_tile(tile: ShapeLike, stages: object, warps: object) -> AttentionTile:
    """A configuration as a user writes it."""
    complaint = N_("{value} is not an attention tile like 128x64 (queries x keys)")
    bm, bn = parse_shape(tile, complaint, (2,), most=MAX_TILE_SIDE)
    return attention_tile(
        bm,
        bn,
        warps=optional_count(warps, "warps", MAX_WARPS),
        stages=optional_count(stages, "stages", MAX_STAGES),
    )


@lru_cache(maxsize=64)
def hardware_for_attention(hw: Hardware) -> Hardware:
    """Triton cannot take a softmax in Volta's matrix layout, so no release uses that unit."""
    return hw.under_triton(CHECKED_TRITON) if hw.target == "sm_70" else hw


def _buffers(
    hw: Hardware, t: TileConfig, size: float, instruction: DotInstruction
) -> list[Buffers]:
    copies, each_bytes = pipelined_copies(hw, t.stages, instruction), int(t.bn * t.bk * size)
    # Where nothing is loaded ahead, K is done with before V arrives, and the two take turns.
    take_turns = hw.has_warps and (t.stages == 1 or hw.pipeline is Pipeline.SYNCHRONOUS)
    # With more columns than rows the warps share the columns, and must exchange their weights.
    exchanges = instruction.accumulates_in_registers and not instruction.reads_shared_memory
    exchanges = (exchanges and t.bm < t.bk) or instruction is DotInstruction.CUBE
    buffers = [
        Buffers("Q", 1, int(t.bm * t.bk * size)),
        Buffers("K", copies, each_bytes),
        Buffers("V", 0 if take_turns else copies, each_bytes),
        Buffers("P", int(exchanges), int(t.bm * t.bn * size)),
    ]
    if instruction is DotInstruction.TCGEN05:
        buffers.append(Buffers("barriers", 1 if t.stages == 1 else 4, _BARRIER_BYTES))
    return buffers


@lru_cache(maxsize=4096)
def attention_resources(
    hw: Hardware, t: TileConfig, dtype: str, descriptors: bool = False
) -> Resources:
    """`t` is from `for_head`. Without `descriptors` the kernel loads through pointers."""
    instruction = instruction_for(hardware_for_attention(hw), t, dtype)
    buffers = _buffers(hw, t, DTYPE_BYTES[dtype], instruction)
    held = t.bm * (t.bn + t.bk) if hw.has_warps else t.bm * max(t.bn, t.bk)
    used = Resources(instruction, tuple(buffers), 0, held * ACCUMULATOR_BYTES)
    threads = t.warps * hw.warp_size
    terms = _WGMMA_REGISTER_TERMS if instruction is DotInstruction.WGMMA else _REGISTER_TERMS
    fixed, per_result, per_score, per_key = terms
    if descriptors and t.stages == 1:
        per_score = _PER_SCORE_UNPIPELINED
    keys = t.bn * t.bk if t.stages == 1 else 0
    wanted = fixed + (t.bm * (per_result * t.bk + per_score * t.bn) + per_key * keys) / threads
    return fit_on_core(hw, t, dtype, used, round(wanted))


@dataclass(frozen=True)
class AttentionTileAnalysis(Result):
    hardware: Hardware = field(repr=False)
    tile: AttentionTile
    head_dim: int
    dtype: str

    @property
    def padded_head_dim(self) -> int:
        return self.tile.for_head(self.head_dim).bk

    @property
    def element_bytes(self) -> float:
        return DTYPE_BYTES[self.dtype]

    @property
    def resources(self) -> Resources:
        return attention_resources(self.hardware, self.tile.for_head(self.head_dim), self.dtype)

    @property
    def shared_bytes(self) -> int:
        return self.resources.shared_bytes

    @property
    def fits(self) -> bool:
        return self.resources.fits

    @property
    def checked(self) -> bool:
        """Whether `shared_bytes` has been compared with the compiler, on this chip and dtype."""
        return self.hardware.target in CHECKED_TARGETS and self.element_bytes == 2

    @property
    def flops_per_byte(self) -> float:
        """Each element of K and V that a block loads meets all its queries."""
        return 2 * self.tile.bm / self.element_bytes

    @property
    def nearest(self) -> tuple[AttentionTile, ...]:
        """Those that fit without spilling, if this one does not fit."""
        if self.fits:
            return ()
        hw, t = self.hardware, self.tile.for_head(self.head_dim)
        choices = product(smaller_sides(t.bm), smaller_sides(t.bn), smaller_settings(hw, t, 1))
        trials = (replace(t, bm=bm, bn=bn, stages=s, warps=w) for bm, bn, (s, w) in choices)
        found = nearest_among(t, trials, lambda trial: attention_resources(hw, trial, self.dtype))
        return tuple(AttentionTile(f.bm, f.bn, f.warps, f.stages) for f in found)
