"""A kernel's energy, and the time that it loses to the board's power cap.

Every estimate and `energy --op` use this one model. docs/model.md derives it.
"""

from dataclasses import dataclass
from typing import Generic

import numpy as np

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.keywords import Keyword
from hwperf.basics.messages import N_
from hwperf.hardware.parts import UnitKind
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, N
from hwperf.model.constants import Constant, Family, Values

# The chip's own, at its top voltage. A fit starts near what benchmarks/probes.py finds on an H100.
_PRICES = {
    "static_w": Constant(120, 5, 1000),  # power with the clocks up and no work
    "matrix_flop_j": Constant(9e-13, 1e-14, 1e-11),  # a bf16 matrix FLOP
    "vector_flop_j": Constant(8e-12, 1e-13, 1e-10),  # an fp32 vector FLOP
    "shared_byte_j": Constant(5e-12, 1e-13, 1e-10),
    "l2_byte_j": Constant(4e-11, 1e-12, 3e-10),
    "dram_byte_j": Constant(9e-11, 1e-11, 1e-9),
    "lowest_voltage": Constant(0.72, 0.4, 1),  # as a share of the top one
}
ENERGY = Family(name="energy", title=N_("energy"), constants=_PRICES, fitted=tuple(_PRICES))
# A family of kernels may fit these to its times.
POWER_CAP_CONSTANTS = {
    "energy_scale": Constant(1, 0.05, 20),  # energy on the chip over the prices, if those are lent
    "burst_s": Constant(1e-3, 1e-6, 1),  # overdraft, in seconds at the cap, that half throttles
}
USUAL_CAP = {name: constant.start for name, constant in POWER_CAP_CONSTANTS.items()}
# From benchmarks/energy_prices.py.
_FP16_WEIGHT = 1.14  # it has three more bits to multiply than bf16
WARP_MMA_WEIGHT = 1.36  # mma.sync takes every operand from registers
_POWER_LIMITED_SHARE = 0.15  # of its time that a kernel must lose for the cap to be its limiter


def flop_weight(unit: UnitKind, dtype: str) -> float:
    """A FLOP's energy over its unit's price, which is for bf16 or for fp32."""
    if unit is UnitKind.VECTOR:
        return DTYPE_BYTES[dtype] / 4
    return _FP16_WEIGHT if dtype == "fp16" else DTYPE_BYTES[dtype] / 2


class Consumer(Keyword):
    """Where a kernel's energy goes."""

    MATRIX = "matrix"
    VECTOR = "vector"
    SHARED = "shared"
    L2 = "l2"
    DRAM = "dram"
    STATIC = "static"

    @property
    def computes(self) -> bool:
        return self in (Consumer.MATRIX, Consumer.VECTOR)

    @property
    def price(self) -> str:
        """The constant that prices one of its FLOPs or bytes."""
        return f"{self}_flop_j" if self.computes else f"{self}_byte_j"

    @property
    def amount(self) -> str:
        """The field of an Activity that counts them."""
        return f"{self}_flops" if self.computes else f"{self}_bytes"


@dataclass(frozen=True, slots=True)
class Activity(Generic[N]):
    """What one launch does. FLOPs are weighted by `flop_weight`."""

    matrix_flops: N
    vector_flops: N
    shared_bytes: N
    l2_bytes: N
    dram_bytes: N
    uncapped_s: N  # its time if no power cap held it back
    clocked_s: N  # the part that a lower clock stretches: not the waits for DRAM, which has its own
    sustained: N  # whether it repeats until the cap has settled


def counts_on_chip(done: Activity[float]) -> dict[Consumer, float]:
    """The FLOPs of each unit that it uses, and the bytes at each level above DRAM."""
    counts = {
        Consumer.MATRIX: done.matrix_flops,
        Consumer.VECTOR: done.vector_flops,
        Consumer.SHARED: done.shared_bytes,
        Consumer.L2: done.l2_bytes,
    }
    return {consumer: count for consumer, count in counts.items() if count}


@dataclass(frozen=True, slots=True)
class Power(Generic[N]):
    activity: Activity[N]
    chip_j: N  # of everything but DRAM and static power, at the top voltage
    dram_j: N
    static_w: N
    slowed_s: N  # a launch under the cap, if the voltage could fall without end
    lowest_voltage_s: N  # the same at the lowest voltage
    overdraft_s: N
    settled_s: N  # a launch, once the cap has settled
    lost_s: N  # what the timer sees of that


def is_power_limited(power: Power[float]) -> bool:
    return power.lost_s > _POWER_LIMITED_SHARE * (power.activity.uncapped_s + power.lost_s)


def _static_w(hw: Hardware, c: Values) -> float:
    """Under a very low cap the voltage falls so far that static power does too."""
    return min(c["static_w"], hw.power / 2) if hw.power else c["static_w"]


def throttle(hw: Hardware, c: Values, x: Activity[Array]) -> Power[Array]:
    """The cap lowers the clock, and the voltage with it. Energy goes as the voltage squared."""
    chip_j = c["energy_scale"] * (
        x.matrix_flops * c["matrix_flop_j"]
        + x.vector_flops * c["vector_flop_j"]
        + x.shared_bytes * c["shared_byte_j"]
        + x.l2_bytes * c["l2_byte_j"]
    )
    dram_j, static_w = x.dram_bytes * c["dram_byte_j"], _static_w(hw, c)
    spare_w = hw.power - static_w if hw.power else np.inf
    # Solves chip_j * (clocked_s / time)^2 + dram_j = spare_w * time, to first order in dram_j.
    slowed_s = np.cbrt(chip_j * np.square(x.clocked_s) / spare_w) + dram_j / (3 * spare_w)
    lowest_voltage_s = (chip_j * c["lowest_voltage"] ** 2 + dram_j) / spare_w
    settled_s = np.maximum(x.uncapped_s, np.maximum(slowed_s, lowest_voltage_s))
    # The cap takes a while to bite, so a short burst mostly escapes it.
    overdraft_s = np.maximum(0, (chip_j + dram_j) / spare_w - x.uncapped_s)
    settled_share = np.where(x.sustained, 1, overdraft_s / (overdraft_s + c["burst_s"]))
    return Power(
        activity=x,
        chip_j=chip_j,
        dram_j=dram_j,
        static_w=np.array([static_w]),
        slowed_s=slowed_s,
        lowest_voltage_s=lowest_voltage_s,
        overdraft_s=overdraft_s,
        settled_s=settled_s,
        lost_s=settled_share * (settled_s - x.uncapped_s),
    )


def settled_joules(hw: Hardware, power: Power[N]) -> N:
    """A launch's energy once the cap has settled: the chip then spends no more than it may."""
    wanted_j = power.chip_j + power.dram_j + power.static_w * power.settled_s
    joules: N = np.minimum(wanted_j, (hw.power or np.inf) * power.settled_s)
    return joules
