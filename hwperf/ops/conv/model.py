"""A convolution as an implicit matmul: a row for each pixel, and a column for each filter.

A row of A is the patch under the filter. It is gathered from the image as it is loaded, so the
patches' overlap costs traffic from L2, and none from DRAM.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hwperf.basics.arithmetic import ceil_div, round_up
from hwperf.basics.messages import N_
from hwperf.calculators.tile.config import Layout
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, column, smooth_max, vector
from hwperf.model.constants import Constant, Constants, Family, Values
from hwperf.model.l2_cache import VECTOR_BYTES
from hwperf.model.limiter import Limiter
from hwperf.model.waves import MEMORY_OVERLAP, WAVE_CONSTANTS
from hwperf.ops.add.model import ADD
from hwperf.ops.common.estimate import CaseEstimate
from hwperf.ops.common.memory_bound import (
    MEMORY_BOUND_CONSTANTS,
    THREAD_CONSTANTS,
    BlockPlan,
    MemoryBoundPredictor,
    launched_blocks,
)
from hwperf.ops.common.predictor import Predictor
from hwperf.ops.common.problem import Case, Implementation
from hwperf.ops.conv.problem import Conv, ConvCase, ImageLayout
from hwperf.ops.matmul.families import LIBRARY
from hwperf.ops.matmul.model import MatmulEstimate, MatmulPredictor
from hwperf.ops.matmul.problem import Matmul, MatmulKernel
from hwperf.ops.matmul.tiling import library_kernels

_TRANSPOSING = {
    "transpose_launch_s": Constant(2e-6, 1e-8, 1e-4),  # each of the three kernels
    "transpose_cycles": Constant(400, 1, 1e5),  # that a core takes for 32 x 32 elements
}
_CONSTANTS = WAVE_CONSTANTS | _TRANSPOSING
_OF_THE_PRODUCT = (
    "launch_cold_s", "launch_graph_s", "matrix_efficiency", "l2_efficiency", "load_latency_cycles",
    "step_cycles", "block_cycles", "store_bytes_per_clock", "split_cycles", "pipe_overlap",
    "epilogue_overlap",
)  # fmt: skip
IMPLICIT = Family(
    name="conv",
    title=N_("convolution"),
    constants=_CONSTANTS,
    fitted=(*_OF_THE_PRODUCT, *_TRANSPOSING),
    parent=LIBRARY,
)
ONE_BY_ONE = Family(
    name="conv-1x1",
    title=N_("1x1 convolution"),
    constants=_CONSTANTS,
    fitted=("launch_cold_s", "launch_graph_s", "block_cycles"),
    parent=LIBRARY,
)


def _depthwise(name: str, title: str) -> Family:
    fitted = (*THREAD_CONSTANTS, "launch_cold_s", "launch_graph_s", "pipe_overlap")
    return Family(
        name=name, title=title, constants=MEMORY_BOUND_CONSTANTS, fitted=fitted, parent=ADD
    )


DEPTHWISE = {
    ImageLayout.NCHW: _depthwise("depthwise-nchw", N_("NCHW depthwise")),
    ImageLayout.NHWC: _depthwise("depthwise-nhwc", N_("NHWC depthwise")),
}
FAMILIES = (IMPLICIT, ONE_BY_ONE, *DEPTHWISE.values())


PATCH_SIDE = 32  # of what a block transposes
_CHANNEL_BYTES = 64  # a step along k takes at least so many, all of one tap
_TILES = ((128, 256), (128, 128), (64, 256), (64, 128), (64, 64), (32, 256), (32, 128))


def is_plain_matmul(p: Conv) -> bool:
    """A 1x1 filter needs no patches, nor any transposing where the rows are aligned."""
    row = p.pixels // p.batch if p.layout is ImageLayout.NCHW else p.in_channels
    is_aligned = row * p.element_bytes % VECTOR_BYTES == 0
    return is_aligned and (p.kernel_size, p.stride, p.margin, p.groups) == (1, 1, 0, 1)


def as_matmul(p: Conv) -> Matmul:
    """It is built unchecked, since it may be larger than any that a user may ask for."""
    channels = p.in_channels // p.groups
    if not is_plain_matmul(p):
        channels = round_up(channels, int(_CHANNEL_BYTES / p.element_bytes))
    sizes: dict[str, Any] = {
        "m": p.pixels,
        "n": p.out_channels // p.groups,
        "k": channels * p.kernel_size**2,
    }
    batch, layout = p.groups, Layout.NT
    if is_plain_matmul(p) and p.layout is ImageLayout.NCHW:  # the filters times each image
        sizes |= {"m": p.out_channels, "n": p.pixels // p.batch}
        batch, layout = p.batch, Layout.NN
    return Matmul.model_construct(op="matmul", dtype=p.dtype, layout=layout, batch=batch, **sizes)


def transposes(p: Conv) -> bool:
    """The matrix unit needs channels last: the images and filters go there, and the result back."""
    return p.layout is ImageLayout.NCHW and not is_plain_matmul(p)


def transposed_patches(p: Conv) -> int:
    matrices = (
        (p.batch, p.in_channels, p.sides[0] * p.sides[1]),
        (p.out_channels * (p.kernel_size > 1), p.in_channels // p.groups, p.kernel_size**2),
        (p.batch, p.out_channels, p.pixels // p.batch),
    )
    patches = (n * ceil_div(a, PATCH_SIDE) * ceil_div(b, PATCH_SIDE) for n, a, b in matrices)
    return sum(patches) if transposes(p) else 0


def transposed_bytes(p: Conv) -> float:
    """Each is read and written."""
    return 2 * (p.image_bytes + p.filter_bytes + p.result_bytes) if transposes(p) else 0


@dataclass(frozen=True, kw_only=True)
class ConvEstimate(CaseEstimate[Conv, Implementation]):
    product: MatmulEstimate = field(repr=False)
    transposing_s: float

    @property
    def parts_s(self) -> dict[str, float]:
        return {**self.product.parts_s, "transposes": self.transposing_s}

    @property
    def time_s(self) -> float:
        return self.product.timing.time_s + self.transposing_s

    @property
    def kernels(self) -> list[MatmulEstimate]:
        return [self.product]

    @property
    def limiter(self) -> Limiter:
        return Limiter.TRANSPOSES if self.transposing_s > self.time_s / 2 else self.product.limiter


class ConvPredictor(Predictor[Conv, Implementation]):
    @classmethod
    def family_of(cls, hw: Hardware, case: ConvCase) -> Family:
        p = case.problem
        if p.is_depthwise:
            return DEPTHWISE[p.layout]
        return ONE_BY_ONE if is_plain_matmul(p) else IMPLICIT

    def __init__(self, hw: Hardware, cases: Sequence[ConvCase]) -> None:
        super().__init__(hw, cases)
        problems = [case.problem for case in cases]
        products = [Case(as_matmul(case.problem), MatmulKernel(), case.timer) for case in cases]
        if is_plain_matmul(problems[0]):
            kernels = library_kernels(hw, products, hw.library_tiles)
        else:
            kernels = library_kernels(hw, products, _TILES)
            images = column(p.read_image_bytes / p.groups for p in problems)
            kernels = kernels._replace(tiling=replace(kernels.tiling, a_bytes=images))
        self._products = MatmulPredictor(hw, products, kernels)
        self._patches = vector(map(transposed_patches, problems))
        self._bytes = vector(map(transposed_bytes, problems))

    def _transposing_s(self, c: Values) -> Array:
        cores_s = self._patches * c["transpose_cycles"] / (self.hw.vector_units * self.hw.clock)
        dram_s = self._bytes / (self.hw.dram.bandwidth * c["dram_efficiency"])
        busy_s = smooth_max(MEMORY_OVERLAP, cores_s, dram_s)
        return np.where(self._patches, 3 * c["transpose_launch_s"] + busy_s, 0)

    def with_best_kernels(self, values: Values) -> "ConvPredictor":
        chosen = copy(self)
        chosen._products = self._products.with_best_kernels(values)
        return chosen

    def times_s(self, values: Values) -> Array:
        times: Array = self._products.times_s(values) + self._transposing_s(values)
        return times

    def estimates(self, constants: Constants) -> list[ConvEstimate]:
        parts = (
            self._products.estimates(constants),
            self._transposing_s(constants.values).tolist(),
        )
        return [
            ConvEstimate(
                hardware=self.hw,
                case=case,
                constants=constants.for_features(case.problem.unmeasured),
                product=product,
                transposing_s=transposing_s,
            )
            for case, product, transposing_s in zip(self.cases, *parts, strict=True)
        ]


_THREADS = 256
_RESULTS_EACH = 4
# What finding a result's place costs, in taps: torch's own kernel divides its way there.
_INDEXING = {ImageLayout.NCHW: 12, ImageLayout.NHWC: 0}


class DepthwisePredictor(MemoryBoundPredictor[Conv, Implementation]):
    @staticmethod
    def plan_for(hw: Hardware, case: ConvCase) -> BlockPlan:
        p = case.problem
        results = p.pixels * p.out_channels
        return BlockPlan(
            family=DEPTHWISE[p.layout],
            blocks=launched_blocks(hw, ceil_div(results, _THREADS * _RESULTS_EACH)),
            threads=_THREADS,
            steps=_RESULTS_EACH * p.taps,
            elements=results * (p.taps + _INDEXING[p.layout]),
            read_bytes=p.read_image_bytes,
        )
