"""C[m,n] = A[m,k] @ B[k,n], perhaps for a batch of matrices, and the kernel that computes it."""

from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Annotated, ClassVar

from pydantic import model_validator

from hwperf.basics.dtypes import output_bytes
from hwperf.basics.errors import InputError
from hwperf.basics.limits import MAX_STAGES, MAX_TILE_SIDE, MAX_WARPS
from hwperf.basics.messages import _
from hwperf.basics.schema import Count, Flag, choice, count
from hwperf.calculators.tile.config import Layout, TileConfig, tile_config
from hwperf.hardware.parts import UnitKind
from hwperf.model.cost import Cost, Formulas, Rate
from hwperf.ops.problem import TRITON, TUNED_TRITON, Case, Implementation, KernelProblem

Side = Annotated[int, count(MAX_TILE_SIDE)]


class Matmul(KernelProblem):
    SIZES: ClassVar[dict[str, str]] = {"m": "M", "n": "N", "k": "K"}
    OTHER_NAMES: ClassVar[dict[str, str]] = {"batch_size": "batch", "batches": "batch"}
    UNIT = UnitKind.MATRIX
    RATE = Rate.FLOPS

    m: Count
    n: Count
    k: Count
    layout: Annotated[Layout, choice("layout", Layout)] = Layout.NN
    batch: Count | None = None

    @property
    def products(self) -> int:
        return self.batch or 1

    @property
    def flops(self) -> int:
        return 2 * self.products * self.m * self.n * self.k

    def cost(self) -> Cost:
        m, n, k, out = self.m, self.n, self.k, output_bytes(self.dtype)
        flops, moved = "2 * M * N * K", "M * K * e + K * N * e + M * N * out"
        terms = self.terms | {"out": out}
        if self.products > 1:
            flops, moved, terms = f"B * {flops}", f"B * ({moved})", terms | {"B": self.products}
        each_bytes = (m * k + k * n) * self.element_bytes + m * n * out
        return Cost(self.flops, self.products * each_bytes, Formulas(flops, moved, terms))

    def __str__(self) -> str:
        shape = super().__str__()
        return f"{self.products}*({shape})" if self.products > 1 else shape

    @property
    def variant(self) -> tuple[str, ...]:
        return self.dtype, self.layout


class MatmulKernel(Implementation):
    """Without `bm` and `bn`, the vendor library runs it. The last three are the tuned kernels'."""

    OTHER_NAMES: ClassVar[dict[str, str]] = {
        **{f"block_{side}": f"b{side}" for side in "mnk"},
        **{f"block_size_{side}": f"b{side}" for side in "mnk"},
        "num_warps": "warps",
        "num_stages": "stages",
        "group_size_m": "group_m",
    }

    bm: Side | None = None
    bn: Side | None = None
    bk: Side | None = None
    warps: Annotated[int, count(MAX_WARPS)] | None = None
    stages: Annotated[int, count(MAX_STAGES)] | None = None
    group_m: Count | None = None
    split_k: Count | None = None
    persistent: Flag | None = None
    tail_cut: Annotated[int, count(8)] | None = None

    @model_validator(mode="after")
    def _check_both_sides(self) -> "MatmulKernel":
        if (self.bm is None) != (self.bn is None):
            raise InputError(_("a tile needs both bm and bn"))
        return self

    @cached_property
    def tile(self) -> TileConfig | None:
        """The configuration, with the defaults filled in."""
        if self.bm is None or self.bn is None:
            return None
        tile = tile_config(
            self.bm, self.bn, self.bk, warps=self.warps, stages=self.stages, group_m=self.group_m
        )
        if self.provider != TUNED_TRITON:
            return tile
        return replace(
            tile,
            tuned=True,
            split_k=self.split_k or 1,
            persistent=bool(self.persistent),
            tail_cut=self.tail_cut or 1,
        )

    @property
    def configuration(self) -> str | None:
        return None if self.tile is None else str(self.tile)

    @property
    def short_configuration(self) -> str | None:
        return None if self.tile is None else f"{self.bm}x{self.bn}"


@lru_cache(maxsize=4096)
def kernel_with(tile: TileConfig | None) -> MatmulKernel:
    """Our own kernel with that tile, or without one the vendor library."""
    if tile is None:
        return MatmulKernel()
    plain = MatmulKernel(
        provider=TRITON,
        bm=tile.bm,
        bn=tile.bn,
        bk=tile.bk,
        warps=tile.warps,
        stages=tile.stages,
        group_m=tile.group_m,
    )
    if not tile.tuned:
        return plain
    launch = {"split_k": tile.split_k, "persistent": tile.persistent, "tail_cut": tile.tail_cut}
    return plain.model_copy(update={"provider": TUNED_TRITON, **launch})


MatmulCase = Case[Matmul, MatmulKernel]
