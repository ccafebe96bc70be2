"""Peak rates, derived from the parts of a chip."""

from dataclasses import dataclass, field
from functools import lru_cache

from hwperf.basics.errors import InputError
from hwperf.hardware.parts import Unit, UnitKind
from hwperf.hardware.schema import Hardware
from hwperf.model.result import Result


@dataclass(frozen=True)
class Peak(Result):
    """cores x units x FMAs a clock x 2 x clock, for one unit and dtype."""

    hardware: Hardware = field(repr=False)
    unit: UnitKind
    dtype: str
    units_per_core: int
    fma_per_clock: float
    clock_hz: float
    sparse: bool
    published_flops_per_s: float | None
    fp32_flops_per_s: float  # of the vector unit, for comparison

    @property
    def flops_per_core_clock(self) -> float:
        return self.units_per_core * self.fma_per_clock * 2

    @property
    def flops_per_s(self) -> float:
        return self.hardware.cores * self.flops_per_core_clock * self.clock_hz

    @property
    def vector_ratio(self) -> float:
        return self.flops_per_s / self.fp32_flops_per_s

    @property
    def doubts(self) -> list[str]:
        own = (f"fma_per_clock.{self.dtype}", "per_core", "clock")
        return self.hardware.doubts("cores", "clock", *(f"{self.unit}.{part}" for part in own))


def _rated_clock(hw: Hardware, unit: Unit, dtype: str) -> float:
    return unit.clock if unit.clock and dtype not in unit.full_clock_dtypes else hw.clock


def unit_peak(
    hw: Hardware, unit: UnitKind, dtype: str, clock_hz: float | None = None, sparse: bool = False
) -> Peak:
    spec, vector = hw.units[unit], hw.vector
    fp32_per_clock = hw.cores * vector.per_core * vector.fma_per_clock["fp32"] * 2
    gain = 2 if sparse and dtype in spec.sparse_dtypes else 1
    published = spec.published.get(dtype)
    return Peak(
        hardware=hw,
        unit=unit,
        dtype=dtype,
        units_per_core=spec.per_core,
        fma_per_clock=spec.fma_per_clock[dtype] * gain,
        clock_hz=clock_hz or _rated_clock(hw, spec, dtype),
        sparse=gain == 2,
        published_flops_per_s=published and published * gain,
        fp32_flops_per_s=fp32_per_clock * (clock_hz or _rated_clock(hw, vector, "fp32")),
    )


def peaks(
    hw: Hardware, dtype: str | None = None, clock_hz: float | None = None, sparse: bool = False
) -> list[Peak]:
    """Every unit's peak in every dtype, or in one."""
    if sparse and not hw.matrix.sparse_dtypes:
        raise InputError(f"{hw.name} has no sparse mode")
    return [
        unit_peak(hw, unit, name, clock_hz, sparse)
        for unit, spec in hw.units.items()
        for name in spec.fma_per_clock
        if dtype in (None, name)
    ]


@lru_cache(maxsize=256)
def matmul_peak(hw: Hardware, dtype: str) -> Peak:
    """The peak that a matmul can use: the matrix unit's, where it has the dtype."""
    return unit_peak(
        hw, UnitKind.MATRIX if dtype in hw.matrix.fma_per_clock else UnitKind.VECTOR, dtype
    )


def vector_peak(hw: Hardware, dtype: str) -> Peak:
    """The peak for elementwise work. A dtype that the vector unit lacks is widened to fp32."""
    return unit_peak(hw, UnitKind.VECTOR, dtype if dtype in hw.vector.fma_per_clock else "fp32")
