"""The time that a kernel loses to the board's power cap."""

import numpy as np

from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array
from hwperf.model.constants import Constant, Values

POWER_CAP_CONSTANTS = {
    "flop_energy_j": Constant(1.9e-12, 1e-14, 1e-11),  # of a 16-bit FLOP at the top clock
    "l2_byte_energy_j": Constant(2e-11, 1e-13, 3e-10, optional=True),  # of a byte from L2
    "burst_s": Constant(3e-4, 2e-5, 1e-2),  # overdraft, in seconds at the cap, that half throttles
}


def throttling_s(hw: Hardware, c: Values, flops: Array, l2_bytes: Array, busy_s: Array) -> Array:
    """Power goes as the clock squared, and short bursts escape. `flops` count as 16-bit ones."""
    if hw.power is None:
        return np.zeros_like(busy_s)
    energy_j = flops * c["flop_energy_j"] + l2_bytes * c["l2_byte_energy_j"]
    overdraft_s = np.maximum(0, energy_j / hw.power - busy_s)
    capped_s = np.sqrt((busy_s + overdraft_s) * busy_s)
    lost: Array = overdraft_s / (overdraft_s + c["burst_s"]) * (capped_s - busy_s)
    return lost
