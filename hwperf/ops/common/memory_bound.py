"""Streams whose threads set their own pace: each waits for its elements in turn.

Row operations, reductions, general elementwise work and depthwise convolutions differ only in how
they share out their elements, which a `BlockPlan` says.
"""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, each_case, vector
from hwperf.model.constants import KERNEL_CONSTANTS, Constant, Constants, Family, Values
from hwperf.model.l2_cache import miss_share
from hwperf.model.limiter import Limiter
from hwperf.model.occupancy import occupancy
from hwperf.model.power import Power
from hwperf.model.streaming import StreamingKernel, StreamingTiming, time_streaming
from hwperf.model.timer import Timer
from hwperf.ops.common.estimate import CaseEstimate
from hwperf.ops.common.predictor import Predictor
from hwperf.ops.common.problem import Case, K, P

THREAD_CONSTANTS = {
    "row_cycles": Constant(1500, 10, 1e5),  # a block's first load, and its reductions
    "element_cycles": Constant(20, 0.1, 2e3),  # a thread's wait for each element that it holds
    "widen_cycles": Constant(10, 0.1, 2e3),  # the same again, for one that is widened to fp32
    "elements_per_clock": Constant(8, 0.25, 256),  # rate at which one core gets through them
}
# Those four take the place of these two.
_DERIVED = ("block_cycles", "block_bytes_per_clock")
MEMORY_BOUND_CONSTANTS = {
    name: constant for name, constant in KERNEL_CONSTANTS.items() if name not in _DERIVED
} | THREAD_CONSTANTS
_BASE_REGISTERS = 26  # besides the elements that a thread holds


@dataclass(frozen=True, kw_only=True)
class BlockPlan:
    family: Family
    blocks: int
    threads: int  # of one block
    steps: float  # the elements that one thread takes in turn
    elements: float  # that all threads take, with any padding
    read_bytes: float
    held: int = 0  # elements in one thread's registers
    shared_bytes: int = 0
    rereads: int = 0  # further passes over what a block cannot hold
    launches: int = 1

    def resident(self, hw: Hardware) -> int:
        if hw.threads is None:
            return 1
        registers = _BASE_REGISTERS + self.held
        fitting = occupancy(hw.threads, hw.shared, self.threads, registers, self.shared_bytes)
        return max(1, fitting.blocks)


@dataclass(frozen=True, kw_only=True)
class MemoryBoundEstimate(CaseEstimate[P, K]):
    stream: StreamingKernel[float] = field(repr=False)
    timing: StreamingTiming[float] = field(repr=False)

    @property
    def time_s(self) -> float | None:
        return self.timing.time_s

    @property
    def limiter(self) -> Limiter:
        return self.timing.limiter(self.bound_time_s) if self.fits else Limiter.DOES_NOT_FIT

    @property
    def parts_s(self) -> dict[str, float]:
        t = self.timing
        return {"launch": t.launch_s, "streaming": t.time_s - t.launch_s} if self.fits else {}

    @property
    def power(self) -> Power[float]:
        return self.timing.power


@dataclass(frozen=True, kw_only=True)
class PlannedEstimate(MemoryBoundEstimate[Any, Any]):
    plan: BlockPlan = field(repr=False)


class MemoryBoundPredictor(Predictor[P, K]):
    @staticmethod
    @abstractmethod
    def plan_for(hw: Hardware, case: Case[P, K]) -> BlockPlan: ...

    @classmethod
    def family_of(cls, hw: Hardware, case: Case[P, K]) -> Family:
        return cls.plan_for(hw, case).family

    @cached_property
    def _plans(self) -> list[BlockPlan]:
        return [self.plan_for(self.hw, case) for case in self.cases]

    @cached_property
    def _facts(self) -> dict[str, Array]:
        """What no constant changes."""
        facts = {
            name: vector(getattr(plan, name) for plan in self._plans)
            for name in ("steps", "elements", "rereads")
        }
        return facts | {"widened": vector(is_widened(case) for case in self.cases)}

    @cached_property
    def _one_pass(self) -> StreamingKernel[Array]:
        cases, plans = self.cases, self._plans
        costs = [case.problem.cost() for case in cases]
        return StreamingKernel(
            moved_bytes=vector(cost.bytes for cost in costs),
            read_bytes=vector(plan.read_bytes for plan in plans),
            footprint_bytes=vector(cost.bytes for cost in costs),
            blocks=vector(plan.blocks for plan in plans),
            resident=vector(plan.resident(self.hw) for plan in plans),
            launches=vector(plan.launches for plan in plans),
            flops=vector(cost.flops for cost in costs),
            back_to_back=vector(case.timer.back_to_back for case in cases),
            sustained=vector(case.timer is Timer.SUSTAINED for case in cases),
        )

    def _stream(self, c: Values) -> StreamingKernel[Array]:
        """A further pass finds its data in L2, unless the blocks in flight overflow that."""
        x = self._one_pass
        in_flight = np.minimum(1, x.resident * self.hw.vector_units / x.blocks) * x.moved_bytes
        again = self._facts["rereads"] * miss_share(self.hw, c, in_flight) * x.read_bytes
        return replace(x, moved_bytes=x.moved_bytes + again, read_bytes=x.read_bytes + again)

    def _timing(self, c: Values) -> StreamingTiming[Array]:
        x, stream = self._facts, self._stream(c)
        step_cycles = c["element_cycles"] + x["widened"] * c["widen_cycles"]
        pace: dict[str, Any] = {
            "block_cycles": c["row_cycles"] + x["steps"] * step_cycles,
            "block_bytes_per_clock": c["elements_per_clock"] * stream.moved_bytes / x["elements"],
        }
        return time_streaming(self.hw, {**c, **pace}, stream)

    def times_s(self, values: Values) -> Array:
        return self._timing(values).time_s

    def estimates(self, constants: Constants) -> list[PlannedEstimate]:
        streams = each_case(self._stream(constants.values), len(self.cases))
        timings = each_case(self._timing(constants.values), len(self.cases))
        return [
            PlannedEstimate(
                hardware=self.hw,
                case=case,
                constants=constants.for_features(case.problem.unmeasured),
                plan=plan,
                stream=stream,
                timing=timing,
            )
            for case, plan, stream, timing in zip(
                self.cases, self._plans, streams, timings, strict=True
            )
        ]


def launched_blocks(hw: Hardware, blocks: int) -> int:
    """A vector core takes all its share in one program, however a GPU would cut that up."""
    return min(blocks, hw.vector_units) if hw.loops_over_blocks else blocks


def is_widened(case: Case[Any, Any]) -> bool:
    return bool(case.problem.element_bytes < 4)
