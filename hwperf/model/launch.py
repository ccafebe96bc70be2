"""A kernel launch: its limits, its threads, and how it fills the chip."""

import math
from dataclasses import dataclass, field

from hwperf.basics.errors import InputError
from hwperf.hardware.parts import Threads
from hwperf.hardware.schema import Hardware
from hwperf.model.occupancy import Occupancy, occupancy
from hwperf.model.result import Result, ceil_div

Dims = tuple[int, ...]  # x, y, z


@dataclass(frozen=True)
class Remedy:
    """The smallest change to one setting that raises occupancy."""

    setting: str
    value: int
    occupancy: float


@dataclass(frozen=True)
class Launch(Result):
    """`residency` is None on a chip without warps, where a block is a program's elements."""

    hardware: Hardware = field(repr=False)
    block: Dims
    grid: Dims
    elements: int | None
    registers: int
    shared_bytes: int
    block_index: Dims
    thread_index: Dims
    residency: Occupancy | None
    problems: tuple[str, ...]
    remedies: tuple[Remedy, ...]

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
        """Lanes of each block's last warp that have no thread."""
        limits = self.hardware.threads
        return -self.threads_per_block % limits.warp_size if limits else 0

    @property
    def blocks_per_sm(self) -> int:
        if self.problems:
            return 0
        return self.residency.blocks if self.residency else 1

    @property
    def occupancy(self) -> float | None:
        if self.residency is None:
            return None
        return 0.0 if self.problems else self.residency.fraction

    @property
    def limiter(self) -> str:
        if self.problems:
            return "launch limits"
        return self.residency.limiter if self.residency else "cores"

    @property
    def slots(self) -> int:
        """Blocks that run at once on the whole chip."""
        per_core = 1 if self.residency else self.hardware.vector.per_core
        return self.hardware.cores * per_core * self.blocks_per_sm

    @property
    def waves(self) -> int | None:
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


def _linear(index: Dims, size: Dims) -> int:
    return (index[2] * size[1] + index[1]) * size[0] + index[0]


def _index(index: Dims | None, size: Dims, what: str) -> Dims:
    if index is None:
        return tuple(side - 1 for side in size)
    if any(at >= side for at, side in zip(index, size, strict=True)):
        raise InputError(f"{what} index {index} lies outside {size}; indices start at 0")
    return index


def _problems(hw: Hardware, block: Dims, grid: Dims, registers: int) -> list[str]:
    checks = [("programs in the grid", math.prod(grid), hw.max_programs or math.inf)]
    if limits := hw.threads:
        checks += [
            ("threads in a block", math.prod(block), limits.per_block),
            ("registers a thread", registers, limits.registers_per_thread),
            *zip(("block x", "block y", "block z"), block, limits.max_block, strict=True),
            *zip(("grid x", "grid y", "grid z"), grid, limits.max_grid, strict=True),
        ]
    return [f"{what}: {n:,} is over the limit of {most:,}" for what, n, most in checks if n > most]


def _remedies(hw: Hardware, limits: Threads, threads: int, regs: int, shared: int) -> list[Remedy]:
    now = occupancy(limits, hw.shared, threads, regs, shared)
    share = hw.shared.capacity // (now.blocks + 1) // hw.shared.granule * hw.shared.granule
    smaller = share - hw.shared.reserved
    sizes = range(limits.warp_size, limits.per_block + 1, limits.warp_size)
    trials = {
        "registers": [(r, (threads, r, shared)) for r in range(min(regs, 1024) - 1, 15, -1)],
        "shared": [(smaller, (threads, regs, smaller))] if 0 <= smaller < shared else [],
        "threads": [(t, (t, regs, shared)) for t in sorted(sizes, key=lambda t: abs(t - threads))],
    }
    remedies = []
    for setting, options in trials.items():
        for value, arguments in options:
            if (fraction := occupancy(limits, hw.shared, *arguments).fraction) > now.fraction:
                remedies.append(Remedy(setting, value, fraction))
                break
    return remedies


def launch(
    hw: Hardware,
    block: Dims,
    grid: Dims | None,
    elements: int | None,
    registers: int,
    shared_bytes: int,
    block_index: Dims | None = None,
    thread_index: Dims | None = None,
) -> Launch:
    """Without a grid, one that covers `elements`. The indices default to the very last thread."""
    threads = math.prod(block)
    grid = grid or (ceil_div(elements or 1, threads), 1, 1)
    problems = _problems(hw, block, grid, registers)
    residency, remedies = None, []
    if hw.threads:
        residency = occupancy(hw.threads, hw.shared, threads, registers, shared_bytes)
        remedies = [] if problems else _remedies(hw, hw.threads, threads, registers, shared_bytes)
    return Launch(
        hw, block, grid, elements, registers, shared_bytes,
        _index(block_index, grid, "block"), _index(thread_index, block, "thread"),
        residency, tuple(problems), tuple(remedies),
    )  # fmt: skip
