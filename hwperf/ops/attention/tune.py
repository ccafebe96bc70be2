"""The configurations of our Triton attention kernel, ranked by their estimated times."""

from functools import cache

from hwperf.basics.arithmetic import is_power_of_two
from hwperf.calculators.tile.attention import SMALLEST_HEAD, AttentionTile, hardware_for_attention
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Lookup
from hwperf.model.timer import Timer
from hwperf.ops.attention.plan import triton_resources
from hwperf.ops.attention.problem import Attention, AttentionKernel, kernel_with
from hwperf.ops.common.predictor import estimate_cases
from hwperf.ops.common.problem import Case

# Each tile is (bm, bn, warps, stages).
_TILES = (
    (64, 128, 4, 1), (64, 64, 4, 3), (128, 128, 8, 3), (128, 64, 4, 2), (128, 64, 8, 3),
    (64, 64, 4, 2), (64, 64, 4, 1), (128, 32, 8, 3), (64, 32, 4, 2),
)  # fmt: skip
# Without the matrix unit, a thread holds whole rows of both operands, and larger tiles spill.
_WIDENED_TILES = ((16, 16, 8, 1),)


@cache
def space(hw: Hardware, head_dim: int, dtype: str) -> tuple[AttentionTile, ...]:
    """Lists the tiles that fit the chip without spilling registers."""
    if head_dim < SMALLEST_HEAD or not is_power_of_two(head_dim):
        return ()
    sides = _TILES if hardware_for_attention(hw).triton_uses_matrix_unit else _WIDENED_TILES
    tiles = (AttentionTile(*each) for each in sides)
    used = {tile: triton_resources(hw, tile, head_dim, dtype) for tile in tiles}
    return tuple(tile for tile, u in used.items() if u.fits and not u.spilled_registers)


def rank(hw: Hardware, p: Attention, timer: Timer, lookup: Lookup) -> list[AttentionKernel]:
    """Lists the configurations, with the fastest estimate first."""
    tiles = () if p.backward else space(hw, p.head_dim, p.dtype)
    estimates = estimate_cases(hw, [Case(p, kernel_with(tile), timer) for tile in tiles], lookup)
    return [e.case.implementation for e in sorted(estimates, key=lambda e: e.time_s)]
