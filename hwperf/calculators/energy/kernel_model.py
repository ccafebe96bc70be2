"""The energy of a whole kernel that runs back to back: arithmetic, data moved and static power."""

from dataclasses import dataclass, field

from hwperf.calculators.roofline.model import Cost
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Constants, Values
from hwperf.model.power import Consumer, Power, counts_on_chip, settled_joules
from hwperf.report.result import Result


@dataclass(frozen=True, kw_only=True)
class KernelEnergy(Result):
    """One launch's energy, split by part. The formulas are in `hwperf.model.power`."""

    hardware: Hardware = field(repr=False)
    name: str
    cost: Cost
    power: Power[float] = field(repr=False)
    values: Values = field(repr=False)  # the constants that the time was estimated with
    constants: Constants = field(repr=False)  # the energy constants, with their origin

    @property
    def time_s(self) -> float:
        return self.power.settled_s

    @property
    def joules(self) -> float:
        return float(settled_joules(self.hardware, self.power))

    @property
    def watts(self) -> float:
        return self.joules / self.time_s

    @property
    def voltage_squared(self) -> float:
        """The factor by which the power cap's lower voltage scales every on-chip energy."""
        p = self.power
        return (self.joules - p.dram_j - p.static_w * self.time_s) / p.chip_j

    @property
    def parts_j(self) -> dict[Consumer, float]:
        scale = self.values["energy_scale"] * self.voltage_squared
        counts = counts_on_chip(self.power.activity).items()
        on_chip = {part: n * self.values[part.energy_constant] * scale for part, n in counts}
        static_j = self.power.static_w * self.time_s
        return on_chip | {Consumer.DRAM: self.power.dram_j, Consumer.STATIC: static_j}
