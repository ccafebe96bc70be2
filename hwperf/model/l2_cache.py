"""How much of a kernel's data misses the L2 cache, and so must cross the bus to DRAM.

These curves are this project's own, fitted to measured times. They know only the size of the data,
so they cannot see an access pattern that suits the cache unusually well or badly.
"""

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array
from hwperf.model.constants import Values

LINE_BYTES = 128  # the size of a cache line
SECTOR_BYTES = 32  # the least that moves between a cache and the next level
VECTOR_BYTES = 16  # the widest load that one thread can issue


def _pressure(hw: Hardware, constants: Values, working_set_bytes: Array) -> Array:
    """Returns x^4, where x is the working set divided by the usable size of L2."""
    filled = working_set_bytes / (hw.l2.capacity * constants["l2_usable_share"])
    return np.asarray(np.square(np.square(filled)))


def miss_share(hw: Hardware, constants: Values, working_set_bytes: Array) -> Array:
    """Returns the share of repeated reads that miss L2.

        miss = x^4 / (1 + x^4),  where x = working set / (l2_usable_share * L2's size)

    A small working set always hits, a large one always misses, and at x = 1 half the reads miss.
    """
    pressure = _pressure(hw, constants, working_set_bytes)
    return np.asarray(pressure / (1 + pressure))


def cold_share(hw: Hardware, constants: Values, back_to_back: Array, cycled_bytes: Array) -> Array:
    """Returns the share of the data that is not in L2 when a launch starts.

        cold = 1 after a flush, and x^8 / (1 + x^8) back to back,  with x as in `miss_share`

    Launches back to back cycle through `cycled_bytes`, so each line is the oldest in the cache just
    when it is needed again. The change from hits to misses is therefore steeper than for re-reads.
    """
    pressure = np.square(_pressure(hw, constants, cycled_bytes))
    return np.where(back_to_back, pressure / (1 + pressure), 1.0)


def flush_bytes(
    hw: Hardware, constants: Values, back_to_back: Array | float, read_bytes: Array | float
) -> Array:
    """Returns the extra bytes that are written to DRAM because the cold timer flushed L2.

        flushed = dirty_share * min(bytes read, L2's size / 2),  or 0 back to back

    The flush fills L2 with dirty (modified) lines, and the kernel's reads evict them.
    """
    evicted = np.minimum(read_bytes, hw.l2.capacity / 2)
    return np.where(back_to_back, 0.0, constants["dirty_share"] * evicted)
