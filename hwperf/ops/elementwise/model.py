"""The calibrated estimate of an elementwise kernel."""

from dataclasses import dataclass
from functools import cached_property

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.messages import N_
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array, each_case, vector
from hwperf.model.constants import KERNEL_CONSTANTS, Constants, Family, Values
from hwperf.model.streams import Stream, time_streams
from hwperf.model.timer import Timer
from hwperf.ops.elementwise.blocks import WARPS, Obstacle, buffer_bytes, default_block, obstacles
from hwperf.ops.elementwise.problem import (
    FUNCTIONS,
    TENSORS,
    Elementwise,
    ElementwiseCase,
    ElementwiseKernel,
)
from hwperf.ops.operation import Predictor
from hwperf.ops.paced import StreamEstimate

ELEMENTWISE = Family(
    name="elementwise",
    title=N_("elementwise"),
    constants=KERNEL_CONSTANTS,
    fitted=tuple(KERNEL_CONSTANTS),
)


def _block(hw: Hardware, case: ElementwiseCase) -> int:
    return case.implementation.block or default_block(hw, case.problem, case.implementation)


def _moved_bytes(case: ElementwiseCase) -> float:
    kernel = case.implementation
    usual = TENSORS if kernel.block else FUNCTIONS[case.problem.op].torch_arrays
    return case.problem.bytes * (kernel.arrays or usual) / TENSORS


def _launches(case: ElementwiseCase) -> int:
    kernel = case.implementation
    return kernel.launches or (1 if kernel.block else FUNCTIONS[case.problem.op].torch_launches)


@dataclass(frozen=True, kw_only=True)
class ElementwiseEstimate(StreamEstimate[Elementwise, ElementwiseKernel]):
    @cached_property
    def obstacles(self) -> list[Obstacle]:
        return obstacles(self.hardware, self.problem, self.case.implementation)

    @property
    def time_s(self) -> float | None:
        return None if self.obstacles else self.timing.time_s

    @property
    def launched_time_s(self) -> float:
        """A kernel that loops over its blocks gets past the grid's limit."""
        return self.timing.time_s

    @property
    def bytes_per_s(self) -> float | None:
        return self.time_s and self.problem.bytes / self.time_s

    @property
    def block(self) -> int:
        return _block(self.hardware, self.case)

    @property
    def blocks(self) -> int:
        return ceil_div(self.problem.n, self.block)

    @property
    def buffer_bytes(self) -> int | None:
        """What a block takes of a vector core's buffer, on a chip that has one."""
        if self.hardware.vector_buffer is None:
            return None
        return buffer_bytes(self.hardware, self.problem, self.case.implementation, self.block)


class ElementwisePredictor(Predictor[Elementwise, ElementwiseKernel]):
    @classmethod
    def family_of(cls, hw: Hardware, case: ElementwiseCase) -> Family:
        return ELEMENTWISE

    @cached_property
    def _streams(self) -> Stream[Array]:
        hw, cases, limits = self.hw, self.cases, self.hw.threads
        moved, launches = vector(map(_moved_bytes, cases)), vector(map(_launches, cases))
        resident = min(limits.blocks_per_core, limits.warps_per_core / WARPS) if limits else 1
        return Stream(
            moved_bytes=moved,
            read_bytes=moved * 2 / 3,
            footprint_bytes=vector(case.problem.bytes for case in cases),
            blocks=launches * vector(ceil_div(case.problem.n, _block(hw, case)) for case in cases),
            resident=vector([resident]),
            launches=launches,
            flops=vector(case.problem.cost().flops for case in cases),
            graph=vector(case.timer.back_to_back for case in cases),
            sustained=vector(case.timer is Timer.SUSTAINED for case in cases),
        )

    def times_s(self, values: Values) -> Array:
        return time_streams(self.hw, values, self._streams).time_s

    def estimates(self, constants: Constants) -> list[ElementwiseEstimate]:
        streams = each_case(self._streams, len(self.cases))
        timings = each_case(time_streams(self.hw, constants.values, self._streams), len(self.cases))
        return [
            ElementwiseEstimate(
                hardware=self.hw, case=case, constants=constants, stream=stream, timing=timing
            )
            for case, stream, timing in zip(self.cases, streams, timings, strict=True)
        ]
