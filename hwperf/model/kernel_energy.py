"""A whole kernel's energy when it runs back to back: math, data moved, and static power."""

from dataclasses import dataclass, field

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Constants, Values
from hwperf.model.elementwise import TENSORS, StreamEstimate
from hwperf.model.matmul import MatmulEstimate
from hwperf.model.result import Result

TIMER = "sustained"


@dataclass(frozen=True)
class Activity:
    """What one launch does. `counts` is keyed by the constant that prices it."""

    name: str
    flops: float
    bytes: float
    free_time_s: float  # if no power cap held it back
    counts: dict[str, float]


def activity_of(estimate: MatmulEstimate | StreamEstimate) -> Activity | None:
    """None if the kernel does not fit."""
    if isinstance(estimate, StreamEstimate):
        x = estimate.stream
        moved = x.bytes * x.arrays / TENSORS
        counts = {"vector_flop_j": x.n, "l2_byte_j": moved, "dram_byte_j": moved}
        return Activity(f"add:{x.n} {x.dtype}", x.n, x.bytes, estimate.looped_time_s, counts)
    if (s := estimate.schedule) is None:
        return None
    p, size = estimate.problem, DTYPE_BYTES[estimate.problem.dtype]
    steps = s.blocks * s.steps
    padded = steps * 2 * s.bm * s.bn * s.bk
    on_matrix = p.dtype in estimate.hardware.matrix.fma_per_clock
    math = (
        {"matrix_flop_j": padded * size / 2} if on_matrix else {"vector_flop_j": padded * size / 4}
    )
    counts = math | {
        "shared_byte_j": steps * s.shared_bytes,
        "l2_byte_j": steps * s.load_bytes + p.m * p.n * size,
        "dram_byte_j": s.dram_bytes,
    }
    once = (p.m * p.k + p.k * p.n + p.m * p.n) * size
    name = f"matmul:{p} {p.dtype}" + (f" tile {p.tile}" if p.tile else "")
    return Activity(name, p.flops, once, s.time_s - s.power_s, counts)


def price(hw: Hardware, c: Values, activity: Activity) -> tuple[dict[str, float], float]:
    """Joules by constant, and the time of one launch once the power cap has had its say."""
    parts = {name: count * c[name] for name, count in activity.counts.items()}
    time_s = activity.free_time_s
    static_w = min(c["static_w"], hw.power / 2) if hw.power else c["static_w"]
    if hw.power:
        time_s = max(time_s, sum(parts.values()) / (hw.power - static_w))
    return parts | {"static_w": static_w * time_s}, time_s


@dataclass(frozen=True)
class KernelEnergy(Result):
    hardware: Hardware = field(repr=False)
    activity: Activity
    constants: Constants = field(repr=False)
    parts_j: dict[str, float]
    time_s: float

    @property
    def joules(self) -> float:
        return sum(self.parts_j.values())

    @property
    def watts(self) -> float:
        return self.joules / self.time_s


def kernel_energy(hw: Hardware, activity: Activity, constants: Constants) -> KernelEnergy:
    return KernelEnergy(hw, activity, constants, *price(hw, constants.values, activity))
