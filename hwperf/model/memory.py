"""What the timer does to a kernel: its launch cost, and what it finds in L2."""

import numpy as np

from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array
from hwperf.model.constants import Values
from hwperf.model.timer import ROTATED_COPIES

LINE_BYTES = 128
VECTOR_BYTES = 16  # the widest load of one thread


def miss_share(hw: Hardware, c: Values, working_set_bytes: Array) -> Array:
    """The share of re-reads that miss L2: none for a small working set, all for a large one."""
    pressure = np.square(np.square(working_set_bytes / (hw.l2.capacity * c["l2_usable_share"])))
    share: Array = pressure / (1 + pressure)
    return share


def cold_share(hw: Hardware, c: Values, graph: Array, footprint_bytes: Array) -> Array:
    """The share of operands that start in DRAM. Graph replay leaves small ones in L2."""
    return np.where(graph, miss_share(hw, c, ROTATED_COPIES * footprint_bytes), 1.0)


def flush_bytes(hw: Hardware, c: Values, graph: Array, read_bytes: Array) -> Array:
    """The cold timer's flush fills L2 with dirty lines, which the kernel's reads push out."""
    return np.where(graph, 0.0, c["dirty_share"] * np.minimum(read_bytes, hw.l2.capacity / 2))


def launch_time(c: Values, graph: Array) -> Array:
    return np.where(graph, c["launch_graph_s"], c["launch_cold_s"])
