"""A whole kernel's energy when it runs back to back: math, data moved, and static power."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hwperf.basics.messages import N_
from hwperf.basics.words import Keyword
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Constant, Constants, Family, Values
from hwperf.model.cost import Cost
from hwperf.report.document import Report
from hwperf.report.result import Result

_CONSTANTS = {
    "static_w": Constant(120, 5, 1000),  # power with the clocks up and no work
    "matrix_flop_j": Constant(5e-13, 1e-14, 1e-11),  # a 16-bit matrix FLOP
    "vector_flop_j": Constant(9e-12, 1e-13, 1e-10),  # an fp32 vector FLOP
    "shared_byte_j": Constant(4e-12, 1e-13, 1e-10),
    "l2_byte_j": Constant(3e-11, 1e-12, 3e-10),
    "dram_byte_j": Constant(9e-11, 1e-11, 1e-9),
}
ENERGY = Family(name="energy", title=N_("energy"), constants=_CONSTANTS, fitted=tuple(_CONSTANTS))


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


@dataclass(frozen=True, kw_only=True)
class Activity:
    """What one launch does: the FLOPs of each unit, and the bytes at each level."""

    name: str
    cost: Cost
    free_time_s: float  # if no power cap held it back
    counts: dict[Consumer, float]


def price(hw: Hardware, c: Values, activity: Activity) -> tuple[dict[Consumer, float], float]:
    """Joules by consumer, and the time of one launch once the power cap has had its say."""
    parts = {consumer: count * c[consumer.price] for consumer, count in activity.counts.items()}
    time_s, static_w = activity.free_time_s, c["static_w"]
    if hw.power:
        static_w = min(static_w, hw.power / 2)
        time_s = max(time_s, sum(parts.values()) / (hw.power - static_w))
    return parts | {Consumer.STATIC: static_w * time_s}, time_s


@dataclass(frozen=True)
class KernelEnergy(Result):
    hardware: Hardware = field(repr=False)
    activity: Activity
    constants: Constants = field(repr=False)
    parts_j: dict[Consumer, float]
    time_s: float

    @property
    def joules(self) -> float:
        return sum(self.parts_j.values())

    @property
    def watts(self) -> float:
        return self.joules / self.time_s

    @staticmethod
    def view(results: Sequence["KernelEnergy"]) -> Report:
        from hwperf.calculators.energy.kernel_view import report

        return report(*results)


def kernel_energy(hw: Hardware, activity: Activity, constants: Constants) -> KernelEnergy:
    return KernelEnergy(hw, activity, constants, *price(hw, constants.values, activity))
