"""Array helpers that the estimates share. Each estimate prices many cases at once."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Values

Array = NDArray[Any]
ROTATED_COPIES = 6  # operand sets that the graph timer cycles through


def vector(values: Iterable[float]) -> Array:
    return np.fromiter(values, float)


def soft_max(exponent: Array | float, a: Array, b: Array, *more: Array) -> Array:
    """The p-norm: a sum at exponent 1 (no overlap), and the maximum as it grows (full overlap)."""
    if isinstance(exponent, float) and exponent == 4 and not more:  # several times faster than **
        return np.asarray(np.sqrt(np.sqrt(np.square(a * a) + np.square(b * b))))
    # Scaled by the largest term, whose own power is then 1 and which cannot overflow.
    largest, others = a, []
    for term in (b, *more):
        others.append(np.minimum(largest, term))
        largest = np.maximum(largest, term)
    scale = 1 / np.maximum(largest, 1e-30)
    rest = sum((other * scale) ** exponent for other in others)
    return np.asarray(largest * (1 + rest) ** (1 / exponent))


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
