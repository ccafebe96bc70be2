"""A model of one kernel as many random samples, and each configuration's time in each sample.

Arrays have a row for each sample and a column for each configuration, or broadcast to that shape.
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

_ROUND_TRIP_OPERATIONS = 16  # a spill is a store and a load, each as slow as eight operations
_ONE_UNLESS_GIVEN = ("resident", "pieces_after", "piece_load_share", "pieces_beside")


class KernelKind(str, Enum):
    """The kinds of kernel that the search can model."""

    MATMUL = "matmul"
    ATTENTION = "attention"
    STREAM = "stream"


def grid_of(**given: Any) -> Grid[Array]:
    """Builds a Grid from the given fields. Every other field gets a value that costs no time."""
    defaults: dict[str, Any] = {f.name: float(f.name in _ONE_UNLESS_GIVEN) for f in fields(Grid)}
    return Grid(**defaults | given)


@dataclass(frozen=True, kw_only=True)
class KernelModel:
    """The hypothesis that a kernel is of one kind, as inputs for `model.waves.time_waves`."""

    kind: KernelKind
    prior_odds: float = 1.0  # the weight of this hypothesis against the others, before any trial
    uncertainty: float = 1.0  # the size of its errors, relative to those of a plain matmul's model
    hw: Hardware
    constants: Mapping[str, Any]
    grid: Grid[Array]  # its `resident` is only an upper limit, which the launch sets
    traffic: Traffic[Array]
    warps: Array
    shared_bytes: Array
    shared_error: float = 0.02  # the sigma of log(shared_bytes), which `uncertainty` multiplies
    registers: Array  # the registers that a thread would need to avoid spilling
    accumulators: Array | float = 0.0  # the registers that every step adds its products to
    cheap_spills: Array | float = 0.0  # the registers that can spill outside the loop, at no cost
    register_share: Array | float = 1.0  # the share of `registers` that the compiler may allot
    uneven: Array | float = 0.0  # how much the blocks differ in length, from 0 to 1
    breaks_a_rule: Array | bool = False  # whether it fails to compile, whatever resources are free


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
    """Estimates each configuration's time with these resources, assuming that it launches."""
    hw, warps = model.hw, model.warps
    most = _most_registers(hw, warps)
    capped = np.minimum(registers, most)
    allotted = np.where(is_compiled, capped, np.minimum(registers * model.register_share, capped))
    resident = np.minimum(model.grid.resident, _resident(hw, warps, allotted, shared_bytes))
    spills = np.maximum(0, registers - capped - model.cheap_spills) * warps
    # Accumulators that leave no register free go to memory and back in every step.
    overflowing = model.accumulators * (model.accumulators >= most) * warps * hw.warp_size
    converting = model.grid.converting + _ROUND_TRIP_OPERATIONS * overflowing / hw.lanes
    grid = replace(model.grid, resident=resident, spills=spills, converting=converting)
    timing = time_waves(hw, model.constants, grid, model.traffic)

    # Blocks of unequal length leave no partly filled last wave, if there are several waves.
    even_tail_s = timing.full.total / hw.clock * timing.tail_blocks / (hw.cores * resident)
    smoothed_s = model.uneven * (timing.full_waves > 0) * (timing.tail_s - even_tail_s)
    time_s: Array = timing.time_s - np.maximum(0, smoothed_s - timing.drain_s)
    return time_s


def relative_speeds(speeds: Array) -> Array:
    """Divides each configuration's speed by the fastest one's, within each sample."""
    return np.asarray(speeds / np.maximum(speeds.max(axis=1, keepdims=True), 1e-30))
