"""The datasheet bound: the slower of computing and of moving each byte once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hwperf.basics.keywords import Keyword
from hwperf.calculators.peak.model import Peak, peaks
from hwperf.hardware.spec import Hardware
from hwperf.model.limiter import Limiter
from hwperf.report.result import Result

LEVELS = (Limiter.DRAM, Limiter.L2, Limiter.SHARED)


class Formulas(NamedTuple):
    """How a cost was counted, for --explain: two expressions over `terms`."""

    flops: str
    bytes: str
    terms: Mapping[str, float]


@dataclass(frozen=True)
class Cost:
    """FLOPs, and the bytes that must be moved at least once."""

    flops: float
    bytes: float
    formulas: Formulas | None = None


class Bound(Keyword):
    COMPUTE = "compute"
    MEMORY = "memory"


@dataclass(frozen=True)
class Ridge:
    """The intensity at which one memory level just feeds one unit."""

    peak: Peak
    level: Limiter

    @property
    def bytes_per_s(self) -> float:
        hw = self.peak.hardware
        if self.level is Limiter.SHARED:
            return hw.shared.bytes_per_clock * hw.cores * self.peak.clock_hz
        return hw.l2_bytes_per_s if self.level is Limiter.L2 else hw.dram.bandwidth

    @property
    def ridge_flops_per_byte(self) -> float:
        return self.peak.flops_per_s / self.bytes_per_s


def ridges(hw: Hardware, dtype: str | None = None) -> list[Ridge]:
    return [Ridge(peak, level) for peak in peaks(hw, dtype) for level in LEVELS]


@dataclass(frozen=True, kw_only=True)
class Roofline(Result):
    """One piece of work under one unit's roof, at DRAM."""

    name: str
    dtype: str
    cost: Cost
    peak: Peak
    measured_time_s: float | None = None
    note: str = ""  # a message

    @property
    def ridge(self) -> Ridge:
        return Ridge(self.peak, Limiter.DRAM)

    @property
    def ridge_flops_per_byte(self) -> float:
        return self.ridge.ridge_flops_per_byte

    @property
    def flops_per_byte(self) -> float:
        return self.cost.flops / self.cost.bytes

    @property
    def compute_time_s(self) -> float:
        return self.cost.flops / self.peak.flops_per_s

    @property
    def memory_time_s(self) -> float:
        return self.cost.bytes / self.peak.hardware.dram.bandwidth

    @property
    def time_s(self) -> float:
        return max(self.compute_time_s, self.memory_time_s)

    @property
    def bound(self) -> Bound:
        return Bound.COMPUTE if self.compute_time_s >= self.memory_time_s else Bound.MEMORY

    @property
    def achieved_fraction(self) -> float | None:
        return self.measured_time_s and self.time_s / self.measured_time_s
