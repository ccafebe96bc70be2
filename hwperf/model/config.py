"""What a matmul is asked to compute, and how a kernel cuts it up."""

from dataclasses import dataclass

TIMERS = ("cold", "graph")
LAYOUTS = ("nn", "nt")
DEFAULT_BK = 64
DEFAULT_STAGES = 3
DEFAULT_GROUP_M = 8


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
        bm, bn = self.bm, self.bn
        for _ in range(self.tail_cut.bit_length() - 1):
            bm, bn = (bm // 2, bn) if bm > bn else (bm, bn // 2)
        return bm, bn

    def __str__(self) -> str:
        return f"{self.bm}x{self.bn}x{self.bk}"


def tile_config(
    bm: int,
    bn: int,
    bk: int | None = None,
    warps: int | None = None,
    stages: int | None = None,
    group_m: int | None = None,
) -> TileConfig:
    """A configuration with the defaults filled in."""
    return TileConfig(
        bm, bn, bk or DEFAULT_BK, warps or (8 if bm * bn > 128 * 128 else 4),
        stages or DEFAULT_STAGES, group_m or DEFAULT_GROUP_M,
    )  # fmt: skip


@dataclass(frozen=True, slots=True)
class Matmul:
    """C[m,n] = A[m,k] @ B[k,n]. Without a tile, the vendor library runs it."""

    m: int
    n: int
    k: int
    dtype: str
    layout: str = "nn"
    timer: str = "cold"
    tile: TileConfig | None = None

    def __str__(self) -> str:
        return f"{self.m}x{self.n}x{self.k}"

    @property
    def flops(self) -> int:
        return 2 * self.m * self.n * self.k
