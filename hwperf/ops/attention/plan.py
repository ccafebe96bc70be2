"""Which kernel runs an attention, and how it shares the scores among blocks.

The tiles are those in FlashAttention's source and in cuDNN's kernel names. TensorRT-LLM's are a
guess that suits its times.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from hwperf.basics.arithmetic import ceil_div, round_up
from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.calculators.peak.model import matrix_peak
from hwperf.calculators.tile.attention import AttentionTile, attention_resources
from hwperf.calculators.tile.config import DotInstruction
from hwperf.calculators.tile.resources import Resources
from hwperf.hardware.parts import Backend, Pipeline
from hwperf.hardware.spec import Hardware
from hwperf.ops.attention.problem import Attention, AttentionCase, Phase

_HOPPER_FLOPS_PER_CLOCK = 4096  # of an SM, in 16 bits
_MOST_SPLITS = 128
_MOST_SPLIT_RESIDENT = 2  # blocks a core that splitting aims for
_FULL_ENOUGH = 0.8  # of the chip, for blocks not to be split
_NEARLY_BEST = 0.85  # of the fullest waves, for fewer splits to be preferred


class KernelDesign(NamedTuple):
    """`sides` are (queries, keys) of a tile, for heads of up to 64, up to 128, and wider."""

    sides: tuple[tuple[int, int], ...]
    resident: int = 1
    packs: bool = False  # whether the heads of a group share a tile, and so one load of their keys
    row_multiple: int | None = None  # where it multiplies fewer rows than a whole tile's
    split_sides: tuple[tuple[int, int], ...] = ()  # where it can share the keys among blocks
    fewest_steps: int = 2  # of such a block
    warp_mma: bool = False  # whether it multiplies as on Ampere, whatever the chip


def _all(bm: int, bn: int) -> tuple[tuple[int, int], ...]:
    return ((bm, bn),) * 3


_FLASH2 = KernelDesign(
    sides=((128, 128), (128, 64), (64, 64)),
    resident=2,
    split_sides=((64, 256), (64, 128), (64, 64)),
    fewest_steps=1,
    warp_mma=True,
)
_FLASH3 = ((192, 128), (128, 128), (128, 80))
_SMALL, _SQUARE = _all(16, 128), _all(128, 128)
_BACKWARD = KernelDesign(((128, 64), (128, 64), (64, 64)))
_KERNELS = {
    (Backend.FLASH2, Phase.PREFILL): _FLASH2,
    (Backend.FLASH2, Phase.DECODE): _FLASH2._replace(packs=True),
    (Backend.FLASH2, Phase.BACKWARD): KernelDesign(_FLASH2.sides, warp_mma=True),
    (Backend.CUDNN, Phase.PREFILL): KernelDesign(_SQUARE),
    (Backend.CUDNN, Phase.DECODE): KernelDesign(
        _SMALL, 3, packs=True, split_sides=_SMALL, warp_mma=True
    ),
    (Backend.CUDNN, Phase.BACKWARD): _BACKWARD,
    (Backend.FLASH3, Phase.PREFILL): KernelDesign(_FLASH3, packs=True, split_sides=_FLASH3),
    (Backend.FLASH3, Phase.DECODE): KernelDesign(_SQUARE, 1, True, 64, _SQUARE),
    (Backend.FLASH3, Phase.BACKWARD): _BACKWARD,
    (Backend.TRTLLM, Phase.PREFILL): KernelDesign(_all(256, 128)),
    (Backend.TRTLLM, Phase.DECODE): KernelDesign(_SQUARE, 1, True, 8, _SQUARE),
}


@dataclass(frozen=True, kw_only=True)
class AttentionPlan:
    """Under a mask, blocks differ in their steps: `steps` is the mean."""

    bm: int
    bn: int
    resident: int
    warp_mma: bool
    packed: int  # heads in one tile
    rows: int  # that a block multiplies
    tiles: int  # of queries, in all heads
    splits: int
    steps: float
    longest: int
    masked_steps: float

    @property
    def blocks(self) -> int:
        return self.tiles * self.splits


def default_backend(hw: Hardware, p: Attention) -> Backend:
    """The spec's, or its nearest relative where that has no such kernel."""
    serves = p.latent or p.window or p.cache_element_bytes != p.element_bytes
    if hw.attention is Backend.CUDNN and serves and hw.pipeline is Pipeline.WARPGROUP:
        return Backend.FLASH3
    return Backend.CUDNN if hw.attention is Backend.TRTLLM and p.backward else hw.attention


def backend_for(hw: Hardware, case: AttentionCase) -> Backend:
    backend = case.implementation.backend or default_backend(hw, case.problem)
    if backend is Backend.FLASH3 and hw.pipeline is not Pipeline.WARPGROUP:
        raise InputError(_("flash3 needs Hopper's wgmma, which {chip} lacks", chip=hw.name))
    if backend is Backend.TRTLLM and case.problem.backward:
        raise InputError(_("trtllm has no backward pass"))
    return backend


def warp_mma_share(hw: Hardware) -> float:
    """A full Hopper's rate over the chip's.

    mma.sync is no faster on a later chip, and keeps up with a matrix unit that was cut down.
    """
    return _HOPPER_FLOPS_PER_CLOCK / matrix_peak(hw, hw.matmul_dtype()).flops_per_core_clock


def triton_resources(hw: Hardware, tile: AttentionTile, head_dim: int, dtype: str) -> Resources:
    """On Hopper, our kernel loads through descriptors."""
    descriptors = hw.pipeline is Pipeline.WARPGROUP
    return attention_resources(hw, tile.for_head(head_dim), dtype, descriptors)


def _kernel(hw: Hardware, case: AttentionCase) -> KernelDesign:
    p, tile = case.problem, case.implementation.tile
    if tile is None:
        return _KERNELS[backend_for(hw, case), p.phase]
    if p.backward:
        raise InputError(_("The Triton kernel has no backward pass"))
    used = triton_resources(hw, tile, p.head_dim, p.dtype)
    resident = max(1, used.resident_blocks)
    return KernelDesign(
        _all(tile.bm, tile.bn), resident, warp_mma=used.instruction is DotInstruction.MMA
    )


@lru_cache(maxsize=4096)
def splits_for(tiles: int, steps: int, slots: int, fewest_steps: int) -> int:
    """FlashAttention's rule: the fewest parts that fill their waves nearly as well as any."""
    if tiles >= _FULL_ENOUGH * slots:
        return 1
    fullness = {
        n: tiles * n / round_up(tiles * n, slots)
        for n in range(1, max(1, min(_MOST_SPLITS, steps // fewest_steps)) + 1)
        if n == 1 or ceil_div(steps, n) < ceil_div(steps, n - 1)
    }
    enough = _NEARLY_BEST * max(fullness.values())
    return next(n for n, share in fullness.items() if share >= enough)


def _tiled(hw: Hardware, p: Attention, kernel: KernelDesign, *, split: bool) -> AttentionPlan:
    sides = kernel.split_sides if split else kernel.sides
    bm, bn = sides[0 if p.head_dim <= 64 else 1 if p.head_dim <= 128 else 2]
    packed = p.group if kernel.packs else 1
    tokens = min(p.q_len, bm / packed)  # in one tile
    tiles = p.batch * p.heads // packed * ceil_div(p.q_len * packed, bm)
    longest = math.ceil(min(p.kv_len, p.window + tokens - 1 if p.window else p.kv_len) / bn)
    steps, masked_steps = float(longest), 0.0
    if p.causal and p.q_len > 1:
        # A tile that an edge of the mask crosses is multiplied whole, and half of that is wasted.
        edges, crossed = 2 if p.window else 1, max(tokens, bn)
        steps = min(longest, (p.pairs / p.q_len + edges * crossed / 2) / bn)
        masked_steps = steps if p.window else min(steps, crossed / bn)
    resident = kernel.resident if hw.has_warps else 1
    slots = hw.cores * min(resident, _MOST_SPLIT_RESIDENT)
    splits = splits_for(tiles, longest, slots, kernel.fewest_steps) if split else 1
    share = ceil_div(longest, splits) / longest
    return AttentionPlan(
        bm=bm,
        bn=bn,
        resident=resident,
        warp_mma=kernel.warp_mma and hw.outgrows_warp_mma and warp_mma_share(hw) <= 1,
        packed=packed,
        rows=min(bm, round_up(p.q_len * packed, kernel.row_multiple or bm)),
        tiles=tiles,
        splits=splits,
        steps=max(1, steps * share) if steps < longest else ceil_div(longest, splits),
        longest=ceil_div(longest, splits),
        masked_steps=masked_steps * share,
    )


def plan_for(hw: Hardware, case: AttentionCase) -> AttentionPlan:
    kernel = _kernel(hw, case)
    if kernel.split_sides and (plan := _tiled(hw, case.problem, kernel, split=True)).splits > 1:
        return plan
    return _tiled(hw, case.problem, kernel, split=False)
