"""Converts one figure, the energy of a FLOP, into the constants of the power cap.

The figure is a spec's `flop_energy`, or a version 1 calibration's `flop_energy_j`. Both assume that
a large matmul takes the geometric mean of its uncapped time and of its energy / the power cap.
"""

import math
from typing import Any

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.schema import validate
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Basis, Constants, Family, Origin, Values
from hwperf.model.power import POWER_CAP_CONSTANTS
from hwperf.model.timer import Timer
from hwperf.ops.common.predictor import estimate_cases, family_of
from hwperf.ops.common.problem import Case
from hwperf.ops.registry import operation

_LARGE_MATMUL = (8192, 8192, 8192)
_DEFAULT_TILE = {"provider": "triton", "bm": 128, "bn": 128, "bk": 64}
_VECTOR_FLOP_WEIGHT = 4  # a vector FLOP's energy, relative to a matrix FLOP of the same width
_DEFAULT_BURST_S = 3e-4


def _large_matmul(hw: Hardware, family: Family, values: Values) -> Any:
    """Estimates a large matmul that the family runs, or else the library's default one."""
    matmul, dtypes = operation("matmul"), (hw.matmul_dtype(), "fp32", *hw.dtypes)
    problems = [matmul.problem.of("matmul", _LARGE_MATMUL, dtype) for dtype in dtypes]
    cases = [
        Case(problem, validate(matmul.implementation, settings), Timer.SUSTAINED)
        for settings in ({}, _DEFAULT_TILE)
        for problem in problems
    ]
    unscaled = Constants(family, {**values, "energy_scale": 1}, Origin(Basis.FILE))
    own = [case for case in cases if family_of(hw, case) is family]
    estimates = estimate_cases(hw, [*own[:1], cases[0]], lambda asked: unscaled)
    return next(estimate for estimate in estimates if estimate.fits)


def cap_constants(hw: Hardware, family: Family, values: Values, old: Values) -> dict[str, float]:
    """Returns the `energy_scale` and `burst_s` that slow a large matmul as much as `old` does."""
    if hw.power is None:
        return {}
    estimate = _large_matmul(hw, family, values)
    power, activity = estimate.power, estimate.power.activity

    width = DTYPE_BYTES[estimate.working_dtype] / 2
    flops = estimate.problem.flops * width * (_VECTOR_FLOP_WEIGHT if activity.vector_flops else 1)
    loaded_bytes = activity.l2_bytes / (1 - values["multicast_share"])
    joules = flops * old["flop_energy_j"] + loaded_bytes * old.get("l2_byte_energy_j", 0)
    at_cap_s = joules / hw.power
    settled_s, spare_w = math.sqrt(at_cap_s * activity.uncapped_s), hw.power - power.static_w
    # These are the two formulas of `throttle`, solved for the energy spent on the chip.
    chip_j = min(
        spare_w * (settled_s - power.dram_j / (3 * spare_w)) ** 3 / activity.clocked_s**2,
        (spare_w * settled_s - power.dram_j) / values["lowest_voltage"] ** 2,
    )
    overdraft_s = (chip_j + power.dram_j) / spare_w - activity.uncapped_s
    old_overdraft_s = at_cap_s - activity.uncapped_s
    stretch = overdraft_s / old_overdraft_s if old_overdraft_s > 0 else 1
    found = {
        "energy_scale": chip_j / power.chip_j,
        "burst_s": old.get("burst_s", _DEFAULT_BURST_S) * stretch,
    }
    return {name: max(POWER_CAP_CONSTANTS[name].low, value) for name, value in found.items()}
