"""A whole kernel's energy when it runs back to back: math, data moved, and static power."""

from dataclasses import dataclass, field

from hwperf.calculators.roofline.model import Cost
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Constants, Values
from hwperf.model.power import Consumer, Power, counts_on_chip, settled_joules
from hwperf.report.result import Result


@dataclass(frozen=True, kw_only=True)
class KernelEnergy(Result):
    """`values` are those that timed the kernel, and `constants` say where the prices are from."""

    hardware: Hardware = field(repr=False)
    name: str
    cost: Cost
    power: Power[float] = field(repr=False)
    values: Values = field(repr=False)
    constants: Constants = field(repr=False)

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
        """What the cap leaves of each price on the chip."""
        p = self.power
        return (self.joules - p.dram_j - p.static_w * self.time_s) / p.chip_j

    @property
    def parts_j(self) -> dict[Consumer, float]:
        scale = self.values["energy_scale"] * self.voltage_squared
        counts = counts_on_chip(self.power.activity)
        on_chip = {each: n * self.values[each.price] * scale for each, n in counts.items()}
        static_j = self.power.static_w * self.time_s
        return on_chip | {Consumer.DRAM: self.power.dram_j, Consumer.STATIC: static_j}
