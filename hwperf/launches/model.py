"""The estimate of one launch of a Triton kernel. This module imports neither torch nor Triton."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from hwperf.calculators.peak.model import triton_peak
from hwperf.calculators.roofline.model import Cost, Roofline
from hwperf.hardware.parts import UnitKind
from hwperf.hardware.spec import Hardware
from hwperf.launches.trace import Fault, FaultKind, Trace
from hwperf.model import programs as formulas
from hwperf.model.arrays import each_case, stacked
from hwperf.model.constants import Lookup, Values
from hwperf.model.l2_cache import LINE_BYTES
from hwperf.model.limiter import Limiter, largest
from hwperf.model.power import Power, flop_weight, is_power_limited
from hwperf.model.programs import PROGRAMS, Placement, ProgramTiming
from hwperf.model.timer import Timer
from hwperf.ops.common.estimate import CaseEstimate
from hwperf.ops.common.problem import TRITON, Case, Implementation, KernelProblem
from hwperf.ops.matmul.families import LIBRARY


class VectorLaunch(KernelProblem):
    """A launch as an estimate's problem, so that it adds up with others. `op` is its kernel."""

    SIZES: ClassVar[dict[str, str]] = {"programs": "P"}

    programs: int
    flops: float
    bytes: float

    def cost(self) -> Cost:
        return Cost(self.flops, max(1, self.bytes))


class MatrixLaunch(VectorLaunch):
    """A launch whose bound is that of its dots."""

    UNIT: ClassVar[UnitKind] = UnitKind.MATRIX


class LineCost(NamedTuple):
    """What one line of a kernel does over the whole launch, and its share of the kernel's time."""

    file: str
    line: int
    source: str
    bytes: float
    instructions: float
    share: float


def placement_of(hw: Hardware, trace: Trace, timer: Timer) -> Placement[float]:
    peak = triton_peak(hw, trace.dot_dtype or hw.matmul_dtype())
    return Placement(
        programs=math.prod(trace.grid),
        cores=hw.cores if trace.dot_dtype else hw.vector_units,
        resident=trace.resources.resident,
        warps=trace.resources.warps or 1,
        stages=trace.stages,
        longest_share=trace.longest_share,
        matrix_flops_per_cycle=peak.flops_per_top_cycle,
        matrix_energy_weight=flop_weight(UnitKind.MATRIX, peak.dtype),
        back_to_back=timer.back_to_back,
    )


def values_for(hw: Hardware, constants: Values) -> Values:
    """An NPU's cores exchange lines with L2, and wait for them, as they do in its vector add."""
    if hw.has_warps:
        return constants
    latency = constants["block_cycles"] / 4
    line_cycles = LINE_BYTES / constants["block_bytes_per_clock"]
    return {
        **constants,
        "l2_line_cycles": line_cycles,
        "l2_latency_cycles": latency,
        "dram_latency_cycles": latency,
    }


@dataclass(frozen=True, kw_only=True)
class KernelEstimate(CaseEstimate[VectorLaunch, Implementation]):
    """One distinct launch of a Triton kernel. Its counts and times are those of a single launch."""

    trace: Trace = field(repr=False)
    placement: Placement[float] = field(repr=False)
    timing: ProgramTiming[float] = field(repr=False)
    cap: Values = field(repr=False)  # the constants of the power cap
    launches: int = 1
    faults: Sequence[Fault] = ()
    remarks: Sequence[str] = ()
    is_checked_whole: bool = False  # whether every program was checked for faults
    measured_time_s: float | None = None

    @property
    def kernel(self) -> str:
        return self.trace.kernel

    @property
    def grid(self) -> tuple[int, int, int]:
        return self.trace.grid

    @property
    def programs(self) -> int:
        return math.prod(self.grid)

    @property
    def registers(self) -> int | None:
        return self.trace.resources.registers

    @property
    def spills(self) -> int | None:
        return self.trace.resources.spills

    @property
    def shared_bytes(self) -> int | None:
        return self.trace.resources.shared_bytes

    @property
    def occupancy(self) -> float | None:
        """The share of a core's warp slots that the kernel can fill."""
        occupancy = self.trace.resources.occupancy
        return occupancy.fraction if occupancy else None

    @property
    def waves(self) -> float:
        return self.programs / (self.placement.cores * self.placement.resident)

    @property
    def flops(self) -> int:
        return round(float(self.trace.work.flops))

    @property
    def dram_bytes(self) -> int:
        work = self.trace.work
        return round(float(work.dram_read_bytes + work.dram_write_bytes + work.spill_dram_bytes))

    @property
    def load_sectors(self) -> int:
        return round(float(self.trace.work.load_sectors))

    @property
    def store_sectors(self) -> int:
        return round(float(self.trace.work.store_sectors))

    @property
    def time_s(self) -> float | None:
        can_launch = all(fault.kind is not FaultKind.OUT_OF_RESOURCES for fault in self.faults)
        return self.timing.time_s if can_launch else None

    @property
    def error(self) -> float | None:
        """How far the estimate lies above the measured time, as a share of that."""
        return self.time_s and self.measured_time_s and self.time_s / self.measured_time_s - 1

    @property
    def power(self) -> Power[float]:
        return self.timing.power

    @property
    def working_dtype(self) -> str | None:
        return self.trace.dot_dtype

    @property
    def roofline(self) -> Roofline:
        """The launch's place on the roofline, by the bytes that it really moves."""
        placed = self.problem.roofline(self.hardware, self.measured_time_s or self.time_s)
        return replace(placed, cost=Cost(max(1, placed.cost.flops), self.dram_bytes))

    @cached_property
    def pipes_s(self) -> dict[Limiter, float]:
        """The seconds that each resource needs. They all work at the same time."""
        timing = self.timing
        return {
            Limiter.DRAM: timing.stream.dram_s,
            **formulas.pipes_s(self.hardware, timing.demand),
            Limiter.LATENCY: timing.latency_s,
            Limiter.DISPATCH: timing.stream.dispatch_s,
        }

    @cached_property
    def _weights(self) -> dict[Limiter, float]:
        """Shares the time after the launch among the resources, as `smooth_max` weighs them."""
        exponent, top = self.constants.values["core_overlap"], max(self.pipes_s.values())
        powers = {limiter: (time_s / top) ** exponent for limiter, time_s in self.pipes_s.items()}
        return {limiter: power / sum(powers.values()) for limiter, power in powers.items()}

    @property
    def parts_s(self) -> dict[str, float]:
        launch_s, lost_s = self.timing.launch_s, self.power.lost_s
        working_s = self.timing.time_s - launch_s - lost_s
        shared = {str(limiter): weight * working_s for limiter, weight in self._weights.items()}
        return {"launch": launch_s, **shared, "power": lost_s} if self.fits else {}

    @property
    def limiter(self) -> Limiter:
        if not self.fits:
            return Limiter.DOES_NOT_FIT
        if is_power_limited(self.power):
            return Limiter.POWER
        found, work = (
            largest(self.pipes_s | {Limiter.LAUNCH: self.timing.launch_s}),
            self.trace.work,
        )
        is_memory = found in (Limiter.DRAM, Limiter.L2, Limiter.L1)
        return Limiter.SPILLS if is_memory and work.spill_bytes > work.asked_bytes else found

    @cached_property
    def lines(self) -> list[LineCost]:
        """The kernel's lines. Each gets its part of every resource's share of the time."""
        hw, lines = self.hardware, self.trace.lines
        values, on = values_for(hw, self.constants.values), stacked([self.placement])
        demands = formulas.demand_of(hw, values, stacked(list(lines.values())), on)
        costs = [
            formulas.pipes_s(hw, each)
            | {
                Limiter.DRAM: each.dram_bytes,
                Limiter.LATENCY: each.stalls + each.waits + each.copies,
            }
            | {Limiter.DISPATCH: line == self.trace.first_line}
            for line, each in zip(lines, each_case(demands, len(lines)), strict=True)
        ]
        totals = {limiter: sum(cost[limiter] for cost in costs) or 1 for limiter in self._weights}
        return [
            LineCost(
                *line,
                self.trace.source[line],
                round(work.asked_bytes),
                round(work.instructions),
                sum(
                    weight * cost[limiter] / totals[limiter]
                    for limiter, weight in self._weights.items()
                ),
            )
            for (line, work), cost in zip(lines.items(), costs, strict=True)
        ]


def _problem(trace: Trace) -> VectorLaunch:
    work = trace.work
    common: dict[str, Any] = {
        "op": trace.kernel,
        "programs": math.prod(trace.grid),
        "bytes": work.least_bytes,
    }
    if trace.dot_dtype:
        return MatrixLaunch(dtype=trace.dot_dtype, flops=work.matrix_flops, **common)
    dtype = "fp64" if work.double_instructions > work.float_instructions else "fp32"
    return VectorLaunch(dtype=dtype, flops=work.flops, **common)


def estimate_launch(
    hw: Hardware, trace: Trace, lookup: Lookup, timer: Timer, **facts: Any
) -> KernelEstimate:
    """Estimates a traced launch. `facts` are the fields that say how it was run and checked."""
    constants, placement = (
        lookup(PROGRAMS).for_features(trace.unmeasured),
        placement_of(hw, trace, timer),
    )
    cap, values = lookup(LIBRARY).values, values_for(hw, constants.values)
    timed = formulas.time_programs(hw, values, stacked([trace.work]), stacked([placement]), cap)
    case = Case(
        _problem(trace),
        Implementation(provider=TRITON),
        timer,
        trace.kernel,
        facts.get("launches", 1),
    )
    (timing,) = each_case(timed, 1)
    return KernelEstimate(
        hardware=hw,
        case=case,
        constants=constants,
        trace=trace,
        placement=placement,
        timing=timing,
        cap=cap,
        **facts,
    )
