"""Occupancy: how many blocks one core (an SM) holds at once."""

from dataclasses import dataclass
from typing import Any

from hwperf.basics.arithmetic import ceil_div, round_up
from hwperf.basics.keywords import Keyword
from hwperf.hardware.parts import SharedMemory, Threads


class Resource(Keyword):
    """A resource of a core that can limit how many blocks it holds."""

    WARPS = "warps"
    BLOCKS = "blocks"
    REGISTERS = "registers"
    SHARED = "shared"


@dataclass(frozen=True)
class Occupancy:
    """The blocks that one core holds at once, and the resource that limits them."""

    warps_per_block: int
    warps_per_core: int
    registers_per_warp: int
    shared_per_block: int
    limits: dict[Resource, int]  # the blocks that each resource alone would allow

    @property
    def blocks(self) -> int:
        return min(self.limits.values())

    @property
    def limiter(self) -> Resource:
        return min(self.limits, key=lambda resource: self.limits[resource])

    @property
    def fraction(self) -> float:
        return self.blocks * self.warps_per_block / self.warps_per_core


def occupancy(
    limits: Threads, shared: SharedMemory, threads: Any, registers: Any, shared_bytes: Any
) -> Occupancy:
    """Counts the blocks that one core holds at once: the fewest that any resource allows.

        blocks = min(warp slots / warps, block slots, warps whose registers fit / warps,
                     shared memory / a block's shared memory), each rounded down
        occupancy = blocks * warps / warp slots

    The rules, which also round each allocation up, are those of CUDA's `cuda_occupancy.h`. They
    are exact only if `registers` (per thread) is the count that the compiler really allocates.
    The three sizes may be numpy arrays, and `Occupancy.limits` then holds arrays too.
    """
    warps = ceil_div(threads, limits.warp_size)
    per_warp = round_up(registers * limits.warp_size, limits.register_granule)
    # The register file is split into partitions, and a warp's registers must lie in one of them.
    per_partition = limits.registers_per_core // limits.register_partitions // per_warp
    allocated = round_up(shared_bytes + shared.reserved, shared.granule)
    blocks = {
        Resource.WARPS: limits.warps_per_core // warps,
        Resource.BLOCKS: limits.blocks_per_core,
        Resource.REGISTERS: limits.register_partitions * per_partition // warps,
    }
    if not isinstance(allocated, int) or allocated > 0:
        blocks[Resource.SHARED] = shared.capacity // allocated
    return Occupancy(warps, limits.warps_per_core, per_warp, allocated, blocks)
