"""How many blocks one core holds at once, by the rules of CUDA's occupancy calculator."""

from dataclasses import dataclass
from typing import Any

from hwperf.basics.arithmetic import ceil_div, round_up
from hwperf.basics.keywords import Keyword
from hwperf.hardware.parts import SharedMemory, Threads


class Resource(Keyword):
    """What a core has only so many of."""

    WARPS = "warps"
    BLOCKS = "blocks"
    REGISTERS = "registers"
    SHARED = "shared"


@dataclass(frozen=True)
class Occupancy:
    """`limits` holds the blocks that each resource alone would allow."""

    warps_per_block: int
    warps_per_core: int
    registers_per_warp: int
    shared_per_block: int
    limits: dict[Resource, int]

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
    """Counts the blocks that one core can hold at once, as CUDA's occupancy calculator does.

    The three sizes are integers, or numpy arrays of them for which `limits` then holds arrays.
    """
    warps = ceil_div(threads, limits.warp_size)
    per_warp = round_up(registers * limits.warp_size, limits.register_granule)
    # Each partition of the register file holds whole warps.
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
