"""What the timer does to a kernel: its launch cost, and what it finds in L2."""

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array
from hwperf.model.constants import Values

LINE_BYTES = 128
VECTOR_BYTES = 16  # the widest load of one thread


def _pressure(hw: Hardware, c: Values, working_set_bytes: Array) -> Array:
    """The working set over what L2 can keep, to the fourth power."""
    filled = working_set_bytes / (hw.l2.capacity * c["l2_usable_share"])
    return np.asarray(np.square(np.square(filled)))


def miss_share(hw: Hardware, c: Values, working_set_bytes: Array) -> Array:
    """The share of re-reads that miss L2: none for a small working set, all for a large one."""
    pressure = _pressure(hw, c, working_set_bytes)
    share: Array = pressure / (1 + pressure)
    return share


def cold_share(hw: Hardware, c: Values, back_to_back: Array, cycled_bytes: Array) -> Array:
    """The share of some data that is not in L2 when a launch starts.

    Launches back to back go round and round `cycled_bytes`. Each line is then the oldest just when
    it is wanted, so the step from all hits to all misses is steeper than for other re-reads.
    """
    pressure = np.square(_pressure(hw, c, cycled_bytes))
    return np.where(back_to_back, pressure / (1 + pressure), 1.0)


def flush_bytes(
    hw: Hardware, c: Values, back_to_back: Array | float, read_bytes: Array | float
) -> Array:
    """The cold timer's flush fills L2 with dirty lines, which the kernel's reads push out."""
    return np.where(
        back_to_back, 0.0, c["dirty_share"] * np.minimum(read_bytes, hw.l2.capacity / 2)
    )
