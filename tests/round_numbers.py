"""This module holds a made-up chip and made-up constants, so that formulas can be worked by hand.

The chip is an H100 cut down to 10 cores at 2 GHz, with no power cap. In one cycle, a core does
4,096 bf16 FLOPs, 128 vector operations and 16 exponentials, and reads 128 B of shared memory.
With the constants below, DRAM delivers 100 B a cycle (200 GB/s), L2 delivers 800 B a cycle
(1.6 TB/s), and L2 can keep 1 MB. docs/model.md gives the formulas that the tests work through.
"""

import math

import numpy as np

import hwperf
from hwperf.model.arrays import each_case

HZ = 2e9
ROUND_FIGURES = {
    "cores": 10,
    "clock": "2 GHz",
    "matrix.clock": "2 GHz",
    "power": None,
    "dram.bandwidth": "400 GB/s",
    "l2.bytes_per_clock": 1000,
    "l2.capacity": "2 MB",
}
MEMORY = {
    "launch_cold_s": 5e-6,
    "launch_graph_s": 2e-6,
    "dram_efficiency": 0.5,
    "l2_efficiency": 0.8,
    "l2_usable_share": 0.5,
    "dirty_share": 0.25,
}
PRICES = {
    "static_w": 100,
    "matrix_flop_j": 1e-12,
    "vector_flop_j": 8e-12,
    "shared_byte_j": 5e-12,
    "l2_byte_j": 4e-11,
    "dram_byte_j": 1e-10,
    "lowest_voltage": 0.5,
}
POWER = PRICES | {"energy_scale": 2, "burst_s": 0.03}


def round_chip(changes=None):
    return hwperf.load("H100", ROUND_FIGURES | (changes or {}))


CHIP = round_chip()


def soft(p, *terms):
    """Returns the soft maximum, which is the sum at p = 1 and nears the maximum as p grows."""
    return sum(term**p for term in terms) ** (1 / p)


def in_arrays(kind, **fields):
    """Makes a record for one case, in the arrays that the model works on."""
    return kind(**{name: np.array([[float(value)]]) for name, value in fields.items()})


def in_floats(record):
    """Turns a record of arrays for one case back into plain numbers."""
    return next(each_case(record, 1))


def assert_fields(record, **expected):
    """Checks that each named field of the record has its expected value, to nine digits."""
    found = {name: getattr(record, name) for name in expected}
    wrong = [
        f"{name} is {found[name]}, not {value}"
        for name, value in expected.items()
        if not math.isclose(found[name], value, rel_tol=1e-9)
    ]
    assert not wrong, "; ".join(wrong)
