"""Each unit's peak, beside the published one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.hardware.parts import UnitKind
from hwperf.hardware.schema import Hardware
from hwperf.report.result import Result


@dataclass(frozen=True)
class Peak(Result):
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

    @property
    def published_flops_per_s(self) -> float | None:
        dense = self.hardware.units[self.unit].published.get(self.dtype)
        return 2 * dense if dense and self.sparse else dense

    @property
    def fp32(self) -> "Peak":
        """The vector unit's, for comparison."""
        return Peak(self.hardware, UnitKind.VECTOR, "fp32", given_clock_hz=self.given_clock_hz)

    @property
    def fp32_flops_per_s(self) -> float:
        return self.fp32.flops_per_s

    @property
    def vector_ratio(self) -> float:
        return self.flops_per_s / self.fp32_flops_per_s


@lru_cache(maxsize=256)
def matrix_peak(hw: Hardware, dtype: str) -> Peak:
    """What a matrix product can use: the matrix unit, where that has the dtype."""
    unit = UnitKind.MATRIX if dtype in hw.matrix.fma_per_clock else UnitKind.VECTOR
    return Peak(hw, unit, dtype)


def triton_peak(hw: Hardware, dtype: str) -> Peak:
    """What tl.dot can use, under the Triton at hand."""
    rate = matrix_peak(hw, dtype)
    left_idle = rate.unit is UnitKind.MATRIX and not hw.triton_uses_matrix_unit
    return vector_peak(hw, "fp32") if left_idle else rate


def vector_peak(hw: Hardware, dtype: str) -> Peak:
    """What other work can use. A dtype that the vector unit lacks is widened to fp32."""
    return Peak(hw, UnitKind.VECTOR, dtype if dtype in hw.vector.fma_per_clock else "fp32")


def peaks(
    hw: Hardware, dtype: str | None = None, clock_hz: float | None = None, sparse: bool = False
) -> list[Peak]:
    """Every unit's peak in every dtype, or in one."""
    if sparse and not hw.matrix.sparse_dtypes:
        raise InputError(_("{chip} has no sparse mode", chip=hw.name))
    return [
        Peak(hw, kind, name, sparse and name in unit.sparse_dtypes, clock_hz)
        for kind, unit in hw.units.items()
        for name in unit.fma_per_clock
        if dtype in (None, name)
    ]


def headline_of(rates: Sequence[Peak]) -> Peak:
    """The peak that a chip is known by: its 16-bit matrix rate, if that is among them."""
    usual = rates[0].hardware.matmul_dtype()
    return next((p for p in rates if p.dtype == usual), rates[0])
