"""Many guesses at one kernel, and the time of each configuration under each guess.

Arrays have a row for each guess and a column for each configuration, or broadcast to that.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from enum import Enum
from functools import reduce
from typing import Any

import numpy as np

from hwperf.calculators.tile.resources import register_cap
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array, vector
from hwperf.model.occupancy import occupancy
from hwperf.model.waves import Grid, Traffic, time_waves

_ROUND_TRIP_OPERATIONS = 16  # a store and a load, each as slow as eight operations
_ONE_UNLESS_GIVEN = ("resident", "pieces_after", "piece_load_share", "pieces_beside")


class KernelKind(str, Enum):
    """What a kernel is taken for."""

    MATMUL = "matmul"
    ATTENTION = "attention"
    STREAM = "stream"


def grid_of(**given: Any) -> Grid[Array]:
    """A kernel that does nothing but what is given."""
    usual: dict[str, Any] = {
        item.name: float(item.name in _ONE_UNLESS_GIVEN) for item in fields(Grid)
    }
    return Grid(**usual | given)


@dataclass(frozen=True, kw_only=True)
class KernelModel:
    """One reading of a kernel, in the terms of `model.waves`."""

    kind: KernelKind
    odds: float = 1.0  # against the other readings
    uncertainty: float = 1.0  # how far off it may be, against a sketch of a plain matmul
    hw: Hardware
    constants: Mapping[str, Any]
    grid: Grid[Array]  # its `resident` is the most that the launch allows
    traffic: Traffic[Array]
    warps: Array
    shared_bytes: Array
    shared_error: float = (
        0.02  # a standard deviation of its logarithm, which `uncertainty` multiplies
    )
    registers: Array  # that a thread wants
    accumulators: Array | float = 0.0  # of those, the ones that every step's products fill
    cheap_spills: Array | float = 0.0  # registers that can spill outside the loop
    squeeze: Array | float = 1.0  # the share of them with which the compiler may make do
    uneven: Array | float = 0.0  # how far blocks differ in length, from 0 to 1
    breaks_a_rule: Array | bool = False  # and so fails to compile, whatever room there is


def _most_registers(hw: Hardware, warps: Array) -> Array:
    if hw.threads is None:
        return np.full_like(warps, np.inf)
    return vector(register_cap(hw.threads, int(count)) for count in warps)


def _resident(hw: Hardware, warps: Array, registers: Array, shared_bytes: Array) -> Array:
    """Returns the blocks that one core holds at once, and at least 1."""
    if hw.threads is None:
        return np.ones_like(shared_bytes)
    needs = (warps * hw.warp_size, registers, shared_bytes)
    whole_numbers = (np.maximum(1, np.round(need)).astype(int) for need in needs)
    limits = occupancy(hw.threads, hw.shared, *whole_numbers).limits
    return np.asarray(np.maximum(1, reduce(np.minimum, limits.values())))


def times_s(model: KernelModel, shared_bytes: Array, registers: Array, is_compiled: Array) -> Array:
    """If each configuration needs that much, and whether or not it then launches."""
    hw, warps = model.hw, model.warps
    most = _most_registers(hw, warps)
    held = np.minimum(registers, most)
    allotted = np.where(is_compiled, held, np.minimum(registers * model.squeeze, held))
    resident = np.minimum(model.grid.resident, _resident(hw, warps, allotted, shared_bytes))
    spills = np.maximum(0, registers - held - model.cheap_spills) * warps
    # Accumulators that leave no register free go to memory and back in every step.
    overflowing = model.accumulators * (model.accumulators >= most) * warps * hw.warp_size
    converting = model.grid.converting + _ROUND_TRIP_OPERATIONS * overflowing / hw.lanes
    grid = replace(model.grid, resident=resident, spills=spills, converting=converting)
    t = time_waves(hw, model.constants, grid, model.traffic)

    # Blocks of unequal length leave no part-filled last wave, once there is more than one.
    even_tail_s = t.full.total / hw.clock * t.tail_blocks / (hw.cores * resident)
    smoothed_s = model.uneven * (t.full_waves > 0) * (t.tail_s - even_tail_s)
    time_s: Array = t.time_s - np.maximum(0, smoothed_s - t.drain_s)
    return time_s


def shares_of_the_best(speeds: Array) -> Array:
    """Each configuration's speed over the fastest one's, under each guess."""
    return np.asarray(speeds / np.maximum(speeds.max(axis=1, keepdims=True), 1e-30))
