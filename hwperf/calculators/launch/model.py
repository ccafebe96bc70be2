"""A kernel launch: whether it is legal, how its threads are indexed, and how it fills the chip."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.keywords import Keyword
from hwperf.hardware.spec import Hardware
from hwperf.model.occupancy import Occupancy, Resource, occupancy
from hwperf.report.result import Result

Dims = tuple[int, ...]  # the sizes or indices along x, y and z


class Limit(Keyword):
    """A quantity that the driver limits. A launch that exceeds any limit is refused."""

    PROGRAMS = "programs"
    THREADS = "threads"
    REGISTERS = "registers"
    BLOCK_X = "block x"
    BLOCK_Y = "block y"
    BLOCK_Z = "block z"
    GRID_X = "grid x"
    GRID_Y = "grid y"
    GRID_Z = "grid z"


class Check(NamedTuple):
    limit: Limit
    asked: int
    most: int


class OtherLimiter(Keyword):
    """What decides the number of resident blocks when no `Resource` does."""

    LAUNCH_LIMITS = "launch limits"
    CORES = "cores"


class Setting(Keyword):
    REGISTERS = "registers"
    SHARED = "shared"
    THREADS = "threads"


@dataclass(frozen=True)
class Remedy:
    """The smallest change to one setting that raises occupancy."""

    setting: Setting
    value: int
    occupancy: float


@dataclass(frozen=True, kw_only=True)
class Launch(Result):
    """One launch. On a chip without warps, `block` counts elements and there is no occupancy."""

    hardware: Hardware = field(repr=False)
    block: Dims
    grid: Dims
    elements: int | None
    registers: int
    shared_bytes: int
    block_index: Dims
    thread_index: Dims
    grid_given: bool = True  # False if the user asked only about occupancy and gave no grid

    @property
    def threads_per_block(self) -> int:
        return math.prod(self.block)

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def threads(self) -> int:
        return self.blocks * self.threads_per_block

    @property
    def idle_lanes(self) -> int:
        """The lanes of each block's last warp that have no thread to run."""
        limits = self.hardware.threads
        return -self.threads_per_block % limits.warp_size if limits else 0

    @cached_property
    def broken_limits(self) -> list[Check]:
        hw, checks = self.hardware, []
        if hw.max_programs:
            checks.append(Check(Limit.PROGRAMS, self.blocks, hw.max_programs))
        if limits := hw.threads:
            checks.append(Check(Limit.THREADS, self.threads_per_block, limits.per_block))
            checks.append(Check(Limit.REGISTERS, self.registers, limits.registers_per_thread))
            block_axes = (Limit.BLOCK_X, Limit.BLOCK_Y, Limit.BLOCK_Z)
            checks += map(Check, block_axes, self.block, limits.max_block)
            grid_axes = (Limit.GRID_X, Limit.GRID_Y, Limit.GRID_Z)
            checks += map(Check, grid_axes, self.grid, limits.max_grid)
        return [check for check in checks if check.asked > check.most]

    @cached_property
    def residency(self) -> Occupancy | None:
        hw = self.hardware
        if hw.threads is None:
            return None
        return occupancy(
            hw.threads, hw.shared, self.threads_per_block, self.registers, self.shared_bytes
        )

    @property
    def blocks_per_sm(self) -> int:
        if self.broken_limits:
            return 0
        return self.residency.blocks if self.residency else 1

    @property
    def occupancy(self) -> float | None:
        if self.residency is None:
            return None
        return 0.0 if self.broken_limits else self.residency.fraction

    @property
    def limiter(self) -> Resource | OtherLimiter:
        if self.broken_limits:
            return OtherLimiter.LAUNCH_LIMITS
        return self.residency.limiter if self.residency else OtherLimiter.CORES

    @property
    def slots(self) -> int:
        """The number of blocks that the whole chip runs at once."""
        hw = self.hardware
        return (hw.vector_units if hw.has_vector_cores else hw.cores) * self.blocks_per_sm

    @property
    def waves(self) -> int | None:
        """Returns how many rounds the chip needs to run every block, or None if no block fits.

            waves = ceil(blocks / (cores * resident blocks per core))

        This assumes that all blocks take equally long. A real GPU starts a block as soon as a slot
        is free, so the waves of unequal blocks blur together.
        """
        return ceil_div(self.blocks, self.slots) if self.slots else None

    @property
    def linear_block(self) -> int:
        return _linear(self.block_index, self.grid)

    @property
    def linear_thread(self) -> int:
        return _linear(self.thread_index, self.block)

    @property
    def linear_index(self) -> int:
        return self.linear_block * self.threads_per_block + self.linear_thread

    @property
    def remedies(self) -> list[Remedy]:
        if self.broken_limits:
            return []
        found = (_remedy(self, setting) for setting in Setting)
        return [remedy for remedy in found if remedy]


def _linear(index: Dims, size: Dims) -> int:
    return (index[2] * size[1] + index[1]) * size[0] + index[0]


def _alternatives(launch: Launch, setting: Setting) -> dict[int, Launch]:
    """Returns copies of the launch with other values of one setting, the nearest value first."""
    limits, shared = launch.hardware.threads, launch.hardware.shared
    if limits is None:
        return {}
    if setting is Setting.REGISTERS:
        fewer = range(min(launch.registers, 1024) - 1, 15, -1)
        return {count: replace(launch, registers=count) for count in fewer}
    if setting is Setting.THREADS:
        sizes = range(limits.warp_size, limits.per_block + 1, limits.warp_size)
        nearest = sorted(sizes, key=lambda size: abs(size - launch.threads_per_block))
        return {size: replace(launch, block=(size, 1, 1)) for size in nearest}
    room = shared.capacity // (launch.blocks_per_sm + 1) // shared.granule * shared.granule
    smaller = room - shared.reserved
    is_possible = 0 <= smaller < launch.shared_bytes
    return {smaller: replace(launch, shared_bytes=smaller)} if is_possible else {}


def _remedy(launch: Launch, setting: Setting) -> Remedy | None:
    for value, other in _alternatives(launch, setting).items():
        if other.occupancy and other.occupancy > (launch.occupancy or 0):
            return Remedy(setting, value, other.occupancy)
    return None
