"""The datasheet bound: the slower of computing and of moving each byte once."""

import math
from dataclasses import dataclass, field
from functools import cache

from hwperf.basics.dtypes import DTYPE_BYTES, output_bytes
from hwperf.calculators.peak.model import peaks
from hwperf.hardware.schema import Hardware
from hwperf.model.rates import UnitRate, matrix_rate, vector_rate
from hwperf.model.result import Result


@dataclass(frozen=True)
class Operation:
    """How an operation's FLOPs and bytes follow from its sizes.

    A count is a sum of products of numbers and sizes, so that it can be printed as well as
    evaluated. `e` and `out` are the bytes of an input and of an output element.
    """

    sizes: tuple[str, ...]
    matrix: bool
    flops: str
    bytes: str


_ATTENTION_BYTES = "4 * B * H * S * D * e"
OPERATIONS = {
    "add": Operation(("N",), False, "N", "3 * N * e"),
    "gate": Operation(("N",), False, "5 * N", "3 * N * e"),
    "matmul": Operation(
        ("M", "N", "K"), True, "2 * M * N * K", "M * K * e + K * N * e + M * N * out"
    ),
    "softmax": Operation(("R", "C"), False, "5 * R * C", "2 * R * C * e"),
    "rmsnorm": Operation(("R", "C"), False, "4 * R * C", "2 * R * C * e + C * e"),
    "attention": Operation(("B", "H", "S", "D"), True, "4 * B * H * S * S * D", _ATTENTION_BYTES),
    "causal-attention": Operation(
        ("B", "H", "S", "D"), True, "2 * B * H * S * S * D", _ATTENTION_BYTES
    ),
}


@dataclass(frozen=True)
class Work:
    """FLOPs, and the bytes that must cross DRAM at least once."""

    name: str
    dtype: str
    flops: float
    bytes: float
    operation: Operation | None = None
    terms: dict[str, float] = field(default_factory=dict)


@cache
def _products(formula: str) -> list[list[str]]:
    return [product.split(" * ") for product in formula.split(" + ")]


def _evaluate(formula: str, terms: dict[str, float]) -> float:
    total = 0.0
    for factors in _products(formula):
        total += math.prod([terms.get(factor) or float(factor) for factor in factors])
    return total


def work_of(name: str, sizes: tuple[int, ...], dtype: str) -> Work:
    operation = OPERATIONS[name]
    terms: dict[str, float] = dict(zip(operation.sizes, sizes, strict=True))
    terms |= {"e": DTYPE_BYTES[dtype], "out": output_bytes(dtype)}
    flops, moved = _evaluate(operation.flops, terms), _evaluate(operation.bytes, terms)
    return Work(f"{name}:{'x'.join(map(str, sizes))}", dtype, flops, moved, operation, terms)


@dataclass(frozen=True)
class Ridge(Result):
    """The intensity at which one memory level just feeds one unit."""

    peak: UnitRate
    level: str
    bytes_per_s: float

    @property
    def ridge_flops_per_byte(self) -> float:
        return self.peak.flops_per_s / self.bytes_per_s


def ridges(hw: Hardware, dtype: str | None = None) -> list[Ridge]:
    return [
        Ridge(peak, level, bandwidth)
        for peak in peaks(hw, dtype)
        for level, bandwidth in (
            ("dram", hw.dram.bandwidth),
            ("l2", hw.l2_bytes_per_s),
            ("shared", hw.shared.bytes_per_clock * hw.cores * peak.clock_hz),
        )
    ]


@dataclass(frozen=True)
class Roofline(Result):
    """One piece of work under one chip's roof, at DRAM."""

    work: Work
    ridge: Ridge
    measured_time_s: float | None = None

    @property
    def ridge_flops_per_byte(self) -> float:
        return self.ridge.ridge_flops_per_byte

    @property
    def flops_per_byte(self) -> float:
        return self.work.flops / self.work.bytes

    @property
    def compute_time_s(self) -> float:
        return self.work.flops / self.ridge.peak.flops_per_s

    @property
    def memory_time_s(self) -> float:
        return self.work.bytes / self.ridge.bytes_per_s

    @property
    def time_s(self) -> float:
        return max(self.compute_time_s, self.memory_time_s)

    @property
    def bound(self) -> str:
        return "compute" if self.compute_time_s >= self.memory_time_s else "memory"

    @property
    def achieved_fraction(self) -> float | None:
        return self.measured_time_s and self.time_s / self.measured_time_s


def roofline(hw: Hardware, work: Work, measured_time_s: float | None = None) -> Roofline:
    elementwise = work.operation is not None and not work.operation.matrix
    peak = (vector_rate if elementwise else matrix_rate)(hw, work.dtype)
    return Roofline(work, Ridge(peak, "dram", hw.dram.bandwidth), measured_time_s)
