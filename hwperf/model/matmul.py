"""The calibrated estimate of a matmul's time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from hwperf.calculators.tile.config import TileConfig
from hwperf.calculators.tile.resources import Resources, resources
from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array
from hwperf.model.candidates import family_of, kernels_for
from hwperf.model.config import Matmul
from hwperf.model.constants import Constants, Lookup, Values
from hwperf.model.result import Result
from hwperf.model.roofline import roofline, work_of
from hwperf.model.waves import Kernels, Timing, Wave, take, time_kernels

_BATCH = 96  # problems priced at once: enough to pay for numpy, few enough to stay in cache


@dataclass(frozen=True, slots=True)
class WaveCycles:
    """One wave. The first five terms compete within a k step, and `step` is what results."""

    matrix: float
    shared: float
    l2: float
    dram: float
    latency: float
    per_core: float
    loading: float
    working: float
    alone: float
    step: float
    epilogue: float
    overlap: float
    total: float

    @property
    def pipes(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("matrix", "shared", "l2", "dram", "latency")}


@dataclass(frozen=True, slots=True)
class Schedule:
    """The kernel that runs the problem, and the parts of its time."""

    bm: int
    bn: int
    bk: int
    split: int
    resident: int
    blocks: int
    full_waves: int
    tail_blocks: int
    steps: float
    load_bytes: float
    straddled_bytes: float
    shared_bytes: float
    warp_mma: bool
    read_bytes: float
    dram_bytes: float
    launch_s: float
    start_s: float
    waves_s: float
    tail_s: float
    split_s: float
    power_s: float
    time_s: float
    full: WaveCycles
    tail: WaveCycles

    @property
    def waves(self) -> int:
        return self.full_waves + 1

    @property
    def main_wave(self) -> WaveCycles:
        return self.full if self.full_waves else self.tail

    @property
    def limiter(self) -> str:
        wave, tiled_s = self.main_wave, self.waves_s + self.tail_s
        loop_share = self.steps * wave.step / (self.steps * wave.step + wave.epilogue)
        pipe = max(wave.pipes, key=wave.pipes.__getitem__)
        if pipe == "matrix" and self.power_s > 0.2 * tiled_s:
            pipe = "power"
        costs = {
            pipe: tiled_s * loop_share + self.power_s,
            "epilogue": tiled_s * (1 - loop_share),
            "launch": self.launch_s + self.start_s,
            "split-k": self.split_s,
        }
        return max(costs, key=costs.__getitem__)


@dataclass(frozen=True)
class MatmulEstimate(Result):
    """`schedule` and `time_s` are None when the given tile does not fit."""

    hardware: Hardware = field(repr=False)
    problem: Matmul
    constants: Constants = field(repr=False)
    resources: Resources | None = field(repr=False)
    schedule: Schedule | None

    @property
    def fits(self) -> bool:
        return self.schedule is not None

    @property
    def tile(self) -> TileConfig | None:
        return self.problem.tile

    @property
    def flops_per_s(self) -> float | None:
        return self.time_s and self.problem.flops / self.time_s

    @property
    def time_s(self) -> float | None:
        return self.schedule.time_s if self.schedule else None

    @property
    def band_s(self) -> tuple[float | None, float | None]:
        """Where nine in ten held-out measurements lay."""
        return self.constants.interval(self.time_s, self.problem.timer)

    @cached_property
    def bound_time_s(self) -> float:
        p = self.problem
        return roofline(self.hardware, work_of("matmul", (p.m, p.n, p.k), p.dtype)).time_s

    @cached_property
    def limiter(self) -> str:
        return self.schedule.limiter if self.schedule else "does not fit"

    @property
    def tail_waste(self) -> float | None:
        """The share of all waves' block slots that the last wave leaves empty."""
        if not (s := self.schedule):
            return None
        return max(0.0, 1 - s.blocks / (s.waves * s.resident * self.hardware.cores))


def fastest(hw: Hardware, values: Values, kernels: Kernels) -> Kernels:
    """Each problem's best candidate."""
    if kernels.bm.shape[1] == 1:
        return kernels
    return take(kernels, time_kernels(hw, values, kernels).time_s.argmin(axis=1))


def _schedules(kernels: Kernels, timing: Timing) -> Iterator[Schedule]:
    def listed(array: Array) -> list[float]:
        return np.broadcast_to(array, timing.time_s.shape)[:, 0].tolist()  # type: ignore[no-any-return]

    def waves(wave: Wave) -> Iterator[WaveCycles]:
        return map(WaveCycles, *(listed(array) for array in vars(wave).values()))

    arrays = vars(kernels) | vars(timing)
    columns = [
        waves(arrays[item.name])
        if item.type is WaveCycles
        else map(item.type, listed(arrays[item.name]))  # type: ignore[arg-type]
        for item in fields(Schedule)
    ]
    return map(Schedule, *columns)


def estimate_matmuls(
    hw: Hardware, problems: Sequence[Matmul], lookup: Lookup
) -> list[MatmulEstimate]:
    """One estimate a problem, in order."""
    by_family: dict[str, list[int]] = defaultdict(list)
    for index, problem in enumerate(problems):
        by_family[family_of(hw, problem)].append(index)
    estimates: dict[int, MatmulEstimate] = {}
    for family, indices in by_family.items():
        constants = lookup(family)
        for start in range(0, len(indices), _BATCH):
            batch = indices[start : start + _BATCH]
            candidates = kernels_for(hw, [problems[index] for index in batch], family)
            best = fastest(hw, constants.values, candidates)
            schedules = _schedules(best, time_kernels(hw, constants.values, best))
            for index, schedule in zip(batch, schedules, strict=True):
                p = problems[index]
                used = resources(hw, p.tile, p.dtype, p.layout) if p.tile else None
                fits = used is None or used.fits
                estimates[index] = MatmulEstimate(
                    hw, p, constants, used, schedule if fits else None
                )
    return [estimates[index] for index in range(len(problems))]
