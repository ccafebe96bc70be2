"""What a matmul is asked to compute, and how a kernel cuts it up."""

from dataclasses import dataclass

from hwperf.calculators.tile.config import Layout, TileConfig

TIMERS = ("cold", "graph")
LAYOUTS = tuple(Layout)


@dataclass(frozen=True, slots=True)
class Matmul:
    """C[m,n] = A[m,k] @ B[k,n]. Without a tile, the vendor library runs it."""

    m: int
    n: int
    k: int
    dtype: str
    layout: Layout = Layout.NN
    timer: str = "cold"
    tile: TileConfig | None = None

    def __str__(self) -> str:
        return f"{self.m}x{self.n}x{self.k}"

    @property
    def flops(self) -> int:
        return 2 * self.m * self.n * self.k
