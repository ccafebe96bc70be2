"""A kernel as a tiled matmul, with unknown work added to its loop and to its epilogue."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from hwperf.calculators.tile.config import TileConfig
from hwperf.calculators.tile.resources import ACCUMULATOR_BYTES, BrokenRule, resources
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, vector
from hwperf.model.constants import Values
from hwperf.model.timer import Timer
from hwperf.model.waves import Grid
from hwperf.ops.common.problem import Case
from hwperf.ops.matmul.problem import Matmul, kernel_with
from hwperf.ops.matmul.tiling import given_kernels
from hwperf.ops.matmul.traffic import dram_traffic
from hwperf.tuning.kernel_model import KernelKind, KernelModel
from hwperf.tuning.sampling import Sampler

_WIDENING_UNCERTAINTY = 2.9
_WARPS_THAT_HIDE_LATENCY = 6


@dataclass(frozen=True, kw_only=True)
class KnownMatmul:
    """What is known of a matmul-like kernel. Two weights count as one of twice the width."""

    problem: Matmul
    tiles: Sequence[TileConfig]  # each as one core sees it
    timer: Timer = Timer.COLD
    has_three_tensors: bool = False  # and so no bias, scales or second weights
    has_scales: bool = False  # for stretches of k
    programs: Array | None = None  # of a persistent kernel, which loop over the tiles


def _across(terms: Any) -> Any:
    """The model gives a row for each configuration, where a sketch has a column."""
    return replace(terms, **{item.name: getattr(terms, item.name).T for item in fields(terms)})


class _MatmulSamples:
    """The plain matmul with the same tiles, and the ways in which the kernel may differ from it."""

    def __init__(self, hw: Hardware, product: KnownMatmul) -> None:
        self.hw, self.product, self.sampler = hw, product, Sampler()
        x, tiles = product.problem, product.tiles
        cases = [Case(x, kernel_with(tile), product.timer) for tile in tiles]
        tiling, plain = map(_across, given_kernels(hw, cases))
        split = vector(tile.split_k for tile in tiles)
        self.tiling = replace(tiling, split=split)
        self.plain = replace(plain, blocks=plain.blocks * split, steps=np.ceil(plain.steps / split))
        self.used = [resources(hw, tile, x.dtype, x.layout) for tile in tiles]
        self.warps = vector(tile.warps for tile in tiles)
        self.threads, self.results = self.warps * hw.warp_size, tiling.bm * tiling.bn

        # Weights of another dtype are widened in registers. Triton may not pipeline such a load.
        self.widens = x.b_element_bytes != x.element_bytes
        self.widened = self.widens * tiling.bn * tiling.bk  # elements a step
        self.unpipelined = self.sampler.bernoulli(0.4 if self.widens else 0.03)
        # Scaling keeps a step's product beside the total, and waits for it.
        self.scales = self.sampler.bernoulli(
            0.9 if product.has_scales and not self.widens else 0.04
        )
        scaling = self.scales * self.sampler.lognormal(4, 0.4) * self.results
        self.vector_cycles = (scaling + self.sampler.lognormal(10, 0.8) * self.widened) / hw.lanes

    def shared_bytes(self) -> Array:
        x, sampler = self.product.problem, self.sampler
        a_bytes, b_bytes = (vector(one.buffers[i].bytes for one in self.used) for i in (0, 1))
        if self.widens:
            # wgmma reads one more copy, in the wide dtype. Packed weights may be loaded as words.
            is_wgmma = vector(one.instruction.reads_shared_memory for one in self.used)
            copies = np.maximum(1, b_bytes / (self.widened * x.element_bytes) - is_wgmma)
            as_words = sampler.bernoulli(0.5 * (x.b_element_bytes < 1))
            loaded = np.where(as_words, 4, max(1, x.b_element_bytes))
            pipelined = copies * loaded + is_wgmma * x.element_bytes
            b_bytes = self.widened * np.where(self.unpipelined, x.element_bytes, pipelined)
        operands = a_bytes * x.a_element_bytes / x.element_bytes + b_bytes
        # A persistent kernel may hold one tile's result while it loads the next one's operands.
        holds_result = sampler.bernoulli(0.05 if self.product.programs is None else 0.6)
        looping = operands + holds_result * self.results * x.out_element_bytes
        return np.asarray(np.maximum(looping, vector(one.scratch_bytes for one in self.used)))

    def accumulators(self) -> Array:
        in_registers = vector(one.instruction.accumulates_in_registers for one in self.used)
        return np.asarray(in_registers * (1 + self.scales) * self.results / self.threads)

    def registers_in_the_loop(self) -> Array:
        sampler = self.sampler
        plain = vector(one.wanted_registers for one in self.used)
        for_a_result = self.scales * sampler.uniform(0.8, 1.3) + sampler.lognormal(0.05, 1.0) - 0.13
        for_a_weight = sampler.lognormal(1.0, 0.6) + self.unpipelined * sampler.lognormal(0.8, 0.5)
        more = for_a_result * self.results + for_a_weight * self.widened
        return np.asarray(plain + more / self.threads)

    def registers_in_the_epilogue(self) -> Array:
        sampler = self.sampler
        wanted = sampler.uniform(1.2, 2.3) * self.results / self.threads + sampler.uniform(-24, 24)
        return np.asarray(sampler.bernoulli(0.75) * wanted)

    def constants(self, values: Values) -> dict[str, Any]:
        sampler, split = self.sampler, self.tiling.split
        c = sampler.constants(values)
        waits = self.scales * sampler.lognormal(200, 0.7) + self.widens * sampler.lognormal(
            200, 0.7
        )
        stalling = np.maximum(1, _WARPS_THAT_HIDE_LATENCY / self.warps)
        c["step_cycles"] = sampler.lognormal(20, 1.2) + waits + self.vector_cycles * stalling
        c["block_cycles"] = (
            c["block_cycles"] + sampler.lognormal(10, 1.2) * self.results / self.threads
        )
        # A kernel that can split K may add its result atomically even where it does not split.
        is_atomic = np.where(sampler.bernoulli(0.5), split > 1, split.max() > 1)
        slower = (1 + sampler.lognormal(0.3, 1.2)) * np.where(
            is_atomic, sampler.lognormal(3.2, 0.6), 1
        )
        c["store_bytes_per_clock"] = c["store_bytes_per_clock"] / slower
        # With nothing to add to it, it may well be the very kernel that the model is fitted to.
        is_bare = self.product.has_three_tensors and not self.widens and split.max() == 1
        is_plain = sampler.bernoulli(0.65 * is_bare)
        return {
            name: np.where(is_plain, values[name], value) if np.ndim(value) else value
            for name, value in c.items()
        }

    def grid(self) -> Grid[Array]:
        hw, sampler, t, plain = self.hw, self.sampler, self.tiling, self.plain
        x, programs = self.product.problem, self.product.programs
        # Rows past the edge are masked, or else read again from the cache.
        padding = (t.bm - x.rows / t.tiles_m) * t.bk * x.a_element_bytes * (not hw.has_copy_engine)
        hidden = sampler.uniform(0, 1) ** 2.5  # of the vector work, by another block's products
        grid: Grid[Array] = replace(
            plain,
            stages=np.where(self.unpipelined, 1, plain.stages),
            serial=np.maximum(plain.serial, self.unpipelined * sampler.bernoulli(0.5)),
            resident=np.inf if programs is None else np.ceil(programs / hw.cores),
            persistent=np.maximum(
                plain.persistent, sampler.bernoulli(0.5 * (programs is not None))
            ),
            load_bytes=plain.load_bytes - sampler.uniform(0, 1) * padding,
            converting=plain.converting + (1 - hidden) * self.vector_cycles,
            store_bytes=self.results
            * np.where(t.split > 1, ACCUMULATOR_BYTES, x.out_element_bytes),
        )
        return grid


def matmul_model(hw: Hardware, values: Values, product: KnownMatmul) -> KernelModel:
    samples = _MatmulSamples(hw, product)
    sampler, in_the_loop = samples.sampler, samples.registers_in_the_loop()
    registers = np.maximum(in_the_loop, samples.registers_in_the_epilogue())
    return KernelModel(
        kind=KernelKind.MATMUL,
        uncertainty=_WIDENING_UNCERTAINTY if samples.widens else 1.0,
        hw=hw,
        constants=samples.constants(values),
        grid=samples.grid(),
        traffic=dram_traffic(hw, values, samples.tiling, samples.plain),
        warps=samples.warps,
        shared_bytes=samples.shared_bytes(),
        registers=registers,
        accumulators=samples.accumulators(),
        cheap_spills=registers - in_the_loop + sampler.lognormal(10, 1.0),
        squeeze=sampler.uniform(0.85, 1),
        uneven=sampler.uniform(0, 0.5),
        breaks_a_rule=np.array([isinstance(one.obstacle, BrokenRule) for one in samples.used]),
    )
