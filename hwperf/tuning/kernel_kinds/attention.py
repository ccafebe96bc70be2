"""Models a kernel as a fused attention: a block holds some queries and loops over the keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.calculators.peak.model import triton_peak
from hwperf.calculators.tile.attention import AttentionTile, attention_resources
from hwperf.calculators.tile.config import DotInstruction
from hwperf.calculators.tile.resources import BrokenRule
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, vector
from hwperf.model.constants import Values
from hwperf.model.waves import Grid, Traffic
from hwperf.tuning.call import KernelCall, Tensor
from hwperf.tuning.kernel_kinds.matmul_operands import multiplied_in
from hwperf.tuning.kernel_model import KernelKind, KernelModel, grid_of
from hwperf.tuning.sampling import Sampler

_NARROWEST_HEAD, _WIDEST_HEAD = 16, 576
_WARP_ROWS = 16  # a warp's rows; tl.dot takes no fewer, so a decoding kernel holds this many
_BACKWARD_TENSORS = 5  # a backward pass has at least q, k, v and two gradients
_UNCERTAINTY = 1.3


class _AttentionSamples:
    """Samples an attention's unknown costs. `heads` are the tensors as wide as a head: q, k, ..."""

    def __init__(self, hw: Hardware, call: KernelCall, heads: Sequence[Tensor]) -> None:
        self.hw, self.call, self.sampler = hw, call, Sampler()
        q, k, sampler = heads[0], heads[1], self.sampler
        self.dtype, self.width, self.length = multiplied_in(hw, q), q.shape[-1], max(k.shape[:-1])
        self.row_bytes = self.width * DTYPE_BYTES[self.dtype]
        self.warps, self.stages = call.option("num_warps"), call.option("num_stages")
        decodes = not call.sides
        self.rows = np.full_like(self.warps, _WARP_ROWS) if decodes else call.product(call.sides)
        self.keys = max((call.sizes[name] for name in call.depths), key=np.ptp)
        self.scores = self.rows * self.keys
        columns = zip(self.rows, self.keys, self.warps, self.stages, strict=True)
        tiles = [AttentionTile(*map(int, sizes)).for_head(self.width) for sizes in columns]
        self.resources = [attention_resources(hw, tile, self.dtype) for tile in tiles]

        whole = [t for t in heads if t.elements >= min(q.elements, k.elements)]
        self.moved_bytes = sum(t.bytes for t in whole if t.dtype == q.dtype or not decodes)
        self.backward = not decodes and len(whole) >= _BACKWARD_TENSORS
        self.causal = sampler.bernoulli(0 if decodes else 0.5)
        # Warps that are left without rows repeat the scores of the others, most of all for wgmma.
        self.is_wgmma = vector(one.instruction is DotInstruction.WGMMA for one in self.resources)
        spare = np.maximum(1, _WARP_ROWS * self.warps / self.rows)
        exponent = np.where(self.is_wgmma, sampler.uniform(0.6, 1), sampler.uniform(0, 0.6))
        self.repeats = spare**exponent
        softmax = sampler.lognormal(2.7, 0.3) * self.scores * self.repeats
        rescaling = sampler.lognormal(2.6, 0.5) * self.rows * self.width
        self.vector_cycles = (softmax + rescaling) / hw.lanes

    def constants(self, values: Values) -> dict[str, Any]:
        sampler, warps = self.sampler, self.warps
        sampled = sampler.constants(values)
        waits = sampler.lognormal(100, 0.5) * np.minimum(1, 4 / warps) ** sampler.uniform(0, 1)
        # With two groups of 64 rows, one group's softmax may run beside the other's products.
        exposed = np.where(self.rows >= 128, sampler.uniform(0.25, 1), 1) * np.maximum(1, 4 / warps)
        sampled["step_cycles"] = waits + exposed * self.vector_cycles
        sampled["block_cycles"] = sampled["block_cycles"] + sampler.lognormal(1500, 0.6)
        sampled["matrix_efficiency"] = 0.8 * sampled["matrix_efficiency"]
        sampled["spill_cycles"] = 0.6 * sampled["spill_cycles"]
        # With one stage, a block waits for its keys, and then again for its values.
        waits_twice = np.where(self.stages == 1, sampler.lognormal(1.5, 0.4), 1)
        sampled["load_latency_cycles"] = 0.7 * waits_twice * sampled["load_latency_cycles"]
        return sampled

    def grid(self) -> Grid[Array]:
        hw, call, sampler, rows, keys = self.hw, self.call, self.sampler, self.rows, self.keys
        # Under a causal mask the mean block sees half of the keys, and the whole of its diagonal.
        length = self.length / call.product(call.splits)
        seen = np.where(self.causal, (length + np.maximum(rows, keys)) / 2, length)
        products = sampler.uniform(3, 4.5) if self.backward else 2
        readers = np.where(
            self.is_wgmma, np.maximum(rows / 64, self.warps / 4), np.maximum(1, rows / 32)
        )
        is_mma = vector(one.instruction is DotInstruction.MMA for one in self.resources)
        return grid_of(
            blocks=call.blocks,
            resident=np.inf,
            flops_per_cycle=triton_peak(hw, self.dtype).flops_per_top_cycle,
            steps=np.maximum(1, seen / keys),
            stages=self.stages,
            store_bytes=2 * rows * self.row_bytes,
            step_flops=products * self.scores * self.width * (1 + self.repeats),
            load_bytes=2 * keys * self.row_bytes,
            common_share=float(bool(call.sides)),
            converting=sampler.uniform(0, 0.85) * self.vector_cycles,
            shared_bytes=products * keys * self.row_bytes * readers,
            warp_mma=is_mma * hw.outgrows_warp_mma,
            serial=self.stages <= 1,
        )

    def shared_bytes(self) -> Array:
        second_operand = self.backward * self.sampler.bernoulli(0.8) * self.rows * self.row_bytes
        return np.asarray(vector(one.shared_bytes for one in self.resources) + second_operand)

    def accumulators(self) -> Array:
        """Counts a thread's registers for the result, the scores, and their 16-bit copy."""
        in_registers = vector(one.instruction.accumulates_in_registers for one in self.resources)
        values = self.rows * self.width + 1.5 * self.scores
        return np.asarray(in_registers * values / (self.warps * self.hw.warp_size))

    def registers(self) -> Array:
        sampler = self.sampler
        forward = vector(one.wanted_registers for one in self.resources)
        per_score = sampler.uniform(-0.65, 0.2) + (self.repeats - 1) * sampler.uniform(0, 1.5)
        per_score = per_score + self.backward * sampler.uniform(0.3, 1)
        second_gradient = self.backward * sampler.uniform(0.3, 1.1) * self.rows * self.width
        extra = per_score * self.scores + second_gradient
        return np.asarray(forward + extra / (self.warps * self.hw.warp_size))


def attention_model(hw: Hardware, values: Values, call: KernelCall) -> KernelModel | None:
    """Returns the model, or None unless three tensors are as wide as a head and a block loops."""
    matrices = [tensor for tensor in call.tensors if tensor.dtype and len(tensor.shape) > 1]
    heads = [tensor for tensor in matrices if tensor.shape[-1] == matrices[0].shape[-1]]
    if len(heads) < 3 or not _NARROWEST_HEAD <= heads[0].shape[-1] <= _WIDEST_HEAD:
        return None
    if call.blocks is None or not call.depths or len(call.sides) > 1:
        return None
    samples = _AttentionSamples(hw, call, heads)
    sampler = samples.sampler
    return KernelModel(
        kind=KernelKind.ATTENTION,
        uncertainty=_UNCERTAINTY,
        hw=hw,
        constants=samples.constants(values),
        grid=samples.grid(),
        traffic=Traffic(np.array(samples.moved_bytes), np.zeros(1), np.ones(1)),
        warps=samples.warps,
        shared_bytes=samples.shared_bytes(),
        registers=samples.registers(),
        accumulators=samples.accumulators(),
        cheap_spills=sampler.lognormal(10, 1.0),
        register_share=sampler.uniform(0.85, 1),
        uneven=np.where(samples.causal, 0.8, sampler.uniform(0, 0.4)),
        breaks_a_rule=np.array([isinstance(one.obstacle, BrokenRule) for one in samples.resources]),
    )
