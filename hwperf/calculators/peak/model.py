"""Each unit's peak, beside the published one."""

from collections.abc import Sequence
from dataclasses import dataclass

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.hardware.parts import UnitKind
from hwperf.hardware.schema import Hardware
from hwperf.model.rates import UnitRate
from hwperf.report.result import Result


@dataclass(frozen=True)
class Peak(UnitRate, Result):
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
