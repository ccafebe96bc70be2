"""From one figure, a FLOP's energy, to the constants of the power cap.

A spec's `flop_energy` and a version 1 calibration's `flop_energy_j` both say this of a large
matmul: it takes the geometric mean of its own time and the time that its energy needs at the cap.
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
_USUAL_TILE = {"provider": "triton", "bm": 128, "bn": 128, "bk": 64}
_VECTOR_FLOP_WEIGHT = 4  # over a matrix FLOP of the same width
_USUAL_BURST_S = 3e-4


def _large_matmul(hw: Hardware, family: Family, values: Values) -> Any:
    """The estimate of one that the family runs, or else of the library's usual one."""
    matmul, dtypes = operation("matmul"), (hw.matmul_dtype(), "fp32", *hw.dtypes)
    problems = [matmul.problem.of("matmul", _LARGE_MATMUL, dtype) for dtype in dtypes]
    cases = [
        Case(problem, validate(matmul.implementation, settings), Timer.SUSTAINED)
        for settings in ({}, _USUAL_TILE)
        for problem in problems
    ]
    unscaled = Constants(family, {**values, "energy_scale": 1}, Origin(Basis.FILE))
    own = [case for case in cases if family_of(hw, case) is family]
    estimates = estimate_cases(hw, [*own[:1], cases[0]], lambda asked: unscaled)
    return next(estimate for estimate in estimates if estimate.fits)


def cap_constants(hw: Hardware, family: Family, values: Values, old: Values) -> dict[str, float]:
    """Those that slow the family's large matmul as much as the `old` ones, beside its `values`."""
    if hw.power is None:
        return {}
    estimate = _large_matmul(hw, family, values)
    power, done = estimate.power, estimate.power.activity

    width = DTYPE_BYTES[estimate.working_dtype] / 2
    flops = estimate.problem.flops * width * (_VECTOR_FLOP_WEIGHT if done.vector_flops else 1)
    loaded_bytes = done.l2_bytes / (1 - values["multicast_share"])
    joules = flops * old["flop_energy_j"] + loaded_bytes * old.get("l2_byte_energy_j", 0)
    at_cap_s = joules / hw.power
    settled_s, spare_w = math.sqrt(at_cap_s * done.uncapped_s), hw.power - power.static_w
    # The two formulas of `throttle`, solved for the energy on the chip.
    chip_j = min(
        spare_w * (settled_s - power.dram_j / (3 * spare_w)) ** 3 / done.clocked_s**2,
        (spare_w * settled_s - power.dram_j) / values["lowest_voltage"] ** 2,
    )
    overdraft_s = (chip_j + power.dram_j) / spare_w - done.uncapped_s
    stretch = overdraft_s / (at_cap_s - done.uncapped_s) if at_cap_s > done.uncapped_s else 1
    found = {
        "energy_scale": chip_j / power.chip_j,
        "burst_s": old.get("burst_s", _USUAL_BURST_S) * stretch,
    }
    return {name: max(POWER_CAP_CONSTANTS[name].low, value) for name, value in found.items()}
