"""How a Triton kernel cuts up a matrix product."""

from dataclasses import dataclass

from hwperf.basics.errors import InputError
from hwperf.basics.keywords import Keyword
from hwperf.basics.limits import MAX_STAGES, MAX_TILE_SIDE, MAX_WARPS
from hwperf.basics.messages import N_, _
from hwperf.basics.numbers import optional_count
from hwperf.basics.shapes import ShapeLike, parse_shape
from hwperf.hardware.parts import Pipeline
from hwperf.hardware.spec import Hardware

DEFAULT_BK = 64
DEFAULT_STAGES = 3
DEFAULT_GROUP_M = 8
LECTURE_TILES = ("64x64", "128x128", "128x256", "256x256")


class Layout(Keyword):
    """How A and B lie in memory: `n` is row-major, and `t` transposed."""

    NN = "nn"
    NT = "nt"  # as in F.linear
    TN = "tn"  # as for the gradient of its weight
    TT = "tt"

    @property
    def transposes_a(self) -> bool:
        return self in (Layout.TN, Layout.TT)

    @property
    def transposes_b(self) -> bool:
        return self in (Layout.NT, Layout.TT)


@dataclass(frozen=True, slots=True)
class TileConfig:
    """One block's share of the output, bm x bn, walked along k in steps of bk.

    `tuned` selects the Hopper kernels, which alone know the fields after it. The tiles left over
    once every core has an equal share are each cut into `tail_cut` pieces, to keep all cores busy.
    """

    bm: int
    bn: int
    bk: int
    warps: int
    stages: int
    group_m: int = DEFAULT_GROUP_M
    tuned: bool = False
    split_k: int = 1
    persistent: bool = False
    tail_cut: int = 1

    @property
    def piece(self) -> tuple[int, int]:
        """The sides of a piece of a cut tile: the longer side is halved, again and again."""
        bm, bn, pieces = self.bm, self.bn, self.tail_cut
        while pieces > 1:
            bm, bn = (bm // 2, bn) if bm > bn else (bm, bn // 2)
            pieces //= 2
        return bm, bn

    def __str__(self) -> str:
        return f"{self.bm}x{self.bn}x{self.bk}"


def tile_config(
    bm: int,
    bn: int,
    bk: int | None = None,
    *,
    warps: int | None = None,
    stages: int | None = None,
    group_m: int | None = None,
) -> TileConfig:
    """A configuration with the defaults filled in."""
    return TileConfig(
        bm=bm,
        bn=bn,
        bk=bk or DEFAULT_BK,
        warps=warps or (8 if bm * bn > 128 * 128 else 4),
        stages=stages or DEFAULT_STAGES,
        group_m=group_m or DEFAULT_GROUP_M,
    )


def read_tile(tile: ShapeLike, stages: object, warps: object) -> TileConfig:
    """A configuration as a user writes it."""
    complaint = N_("{value} is not a tile like 128x256 or 128x256x64")
    return tile_config(
        *parse_shape(tile, complaint, (2, 3), most=MAX_TILE_SIDE),
        warps=optional_count(warps, "warps", MAX_WARPS),
        stages=optional_count(stages, "stages", MAX_STAGES),
    )


def optional_tile(tile: ShapeLike | None, stages: object, warps: object) -> TileConfig | None:
    if tile is None and (stages, warps) != (None, None):
        raise InputError(_("Stages and warps belong to a tile; give one, like 128x256x64"))
    return None if tile is None else read_tile(tile, stages, warps)


class DotInstruction(Keyword):
    FMA = "fma"  # on the vector unit
    WIDENED_FMA = "widened fma"  # the same in fp32, where Triton leaves the matrix unit idle
    MMA = "mma"  # by one warp: mma.sync, or AMD's MFMA
    WGMMA = "wgmma"
    TCGEN05 = "tcgen05"
    CUBE = "cube"

    @property
    def reads_shared_memory(self) -> bool:
        """Whether it takes its operands from shared memory while it runs."""
        return self in (DotInstruction.WGMMA, DotInstruction.TCGEN05)

    @property
    def accumulates_in_registers(self) -> bool:
        return self not in (DotInstruction.TCGEN05, DotInstruction.CUBE)


def instruction_for(hw: Hardware, tile: TileConfig, dtype: str) -> DotInstruction:
    if dtype not in hw.matrix.fma_per_clock:
        return DotInstruction.FMA
    if not hw.triton_uses_matrix_unit:
        return DotInstruction.WIDENED_FMA
    if hw.pipeline is Pipeline.CUBE:
        return DotInstruction.CUBE
    if tile.bm % 64 == 0 and dtype != "fp64":
        if hw.pipeline is Pipeline.WARPGROUP and tile.warps % 4 == 0:
            return DotInstruction.WGMMA
        if hw.pipeline is Pipeline.TENSOR_MEMORY and tile.warps in (4, 8):
            return DotInstruction.TCGEN05
    return DotInstruction.MMA
