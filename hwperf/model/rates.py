"""Peak rates: cores x units x FMAs a clock x 2 x clock."""

from dataclasses import dataclass, field
from functools import lru_cache

from hwperf.hardware.parts import UnitKind
from hwperf.hardware.schema import Hardware


@dataclass(frozen=True)
class UnitRate:
    """One kind of unit in one dtype. `given_clock_hz` replaces the clock that it is rated at."""

    hardware: Hardware = field(repr=False)
    unit: UnitKind
    dtype: str
    sparse: bool = False
    given_clock_hz: float | None = None

    @property
    def units_per_core(self) -> int:
        return self.hardware.units[self.unit].per_core

    @property
    def fma_per_clock(self) -> float:
        dense = self.hardware.units[self.unit].fma_per_clock[self.dtype]
        return 2 * dense if self.sparse else dense

    @property
    def clock_hz(self) -> float:
        unit = self.hardware.units[self.unit]
        if self.given_clock_hz:
            return self.given_clock_hz
        if unit.clock and self.dtype not in unit.full_clock_dtypes:
            return unit.clock
        return self.hardware.clock

    @property
    def flops_per_core_clock(self) -> float:
        return self.units_per_core * self.fma_per_clock * 2

    @property
    def flops_per_top_cycle(self) -> float:
        """Of one core, in a cycle of the chip's top clock. The unit's own may be slower."""
        return self.flops_per_core_clock * self.clock_hz / self.hardware.clock

    @property
    def flops_per_s(self) -> float:
        return self.hardware.cores * self.flops_per_core_clock * self.clock_hz

    @property
    def spec_fields(self) -> tuple[str, ...]:
        """The figures that this rate rests on."""
        own = (f"fma_per_clock.{self.dtype}", "per_core", "clock")
        return ("cores", "clock", *(f"{self.unit}.{part}" for part in own))


@lru_cache(maxsize=256)
def matrix_rate(hw: Hardware, dtype: str) -> UnitRate:
    """What a matrix product can use: the matrix unit, where that has the dtype."""
    unit = UnitKind.MATRIX if dtype in hw.matrix.fma_per_clock else UnitKind.VECTOR
    return UnitRate(hw, unit, dtype)


def triton_rate(hw: Hardware, dtype: str) -> UnitRate:
    """What tl.dot can use, under the Triton at hand."""
    rate = matrix_rate(hw, dtype)
    left_idle = rate.unit is UnitKind.MATRIX and not hw.triton_uses_matrix_unit
    return vector_rate(hw, "fp32") if left_idle else rate


def vector_rate(hw: Hardware, dtype: str) -> UnitRate:
    """What other work can use. A dtype that the vector unit lacks is widened to fp32."""
    return UnitRate(hw, UnitKind.VECTOR, dtype if dtype in hw.vector.fma_per_clock else "fp32")
