"""Converts a version 1 calibration to version 2. docs/formats.md lists the changes.

Each old constant becomes the new ones that give nearly the same times. Some of these depend on the
chip, so a file is converted each time that it is used, and is never rewritten.
"""

from hwperf.calibration.files import CALIBRATION_VERSION, Calibration, families
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family, Values
from hwperf.model.power import DEFAULT_POWER_CAP, ENERGY
from hwperf.ops.common.flop_energy import cap_constants

_READ_SHARE = 0.6  # the reads' share of version 1's shared-memory traffic, which had writes too
_BUSY_SHARE = 0.85  # the share of the cores that a typical wave keeps busy
_TRITON_WRITES = {"write_efficiency": 0.9, "store_bytes_per_clock": 24}
# A matmul family that left these out borrowed them from the calibrations shipped with version 1.
# The empty key stands for any other architecture.
_BORROWED: dict[str, dict[str, float]] = {
    "dram_efficiency": {"Hopper": 0.861, "Ampere": 0.779, "": 0.819},
    "l2_usable_share": {"Hopper": 0.512, "Ampere": 0.323, "": 0.407},
    "l2_efficiency": {"Hopper": 1.63, "Ampere": 0.586, "": 0.976},
    "load_latency_cycles": {"Hopper": 1170, "Ampere": 2526, "": 1719},
    "pipe_overlap": {"Hopper": 5.52, "Ampere": 16, "": 9.4},
    "epilogue_overlap": {"Hopper": 1.17, "Ampere": 1.02, "": 1.09},
    "first_miss_cycles": {"Hopper": 53, "Ampere": 526, "": 167},
    "flop_energy_j": {"Hopper": 1.26e-12, "Ampere": 1.82e-12, "": 1.51e-12},
}


def _version_1_defaults(hw: Hardware, family: Family) -> dict[str, float]:
    names = ["flop_energy_j", "dram_efficiency"] if family.ranked else list(_BORROWED)
    found = {name: _BORROWED[name].get(hw.architecture, _BORROWED[name][""]) for name in names}
    return found | _TRITON_WRITES if family.ranked else found


def _wave_constants(hw: Hardware, family: Family, old: Values) -> dict[str, float]:
    """Converts the constants of a tiled kernel, except for those of the power cap."""
    new = {name: value for name, value in old.items() if name in family.constants}
    if "l2_efficiency" in old:  # an efficiency above 1 was really multicast
        new["l2_efficiency"] = min(1, old["l2_efficiency"])
        new.setdefault("multicast_share", max(1e-3, 1 - 1 / old["l2_efficiency"]))
    # Version 1's smooth maximum counted a lone block twice. Small tiles are never alone on a core.
    twice = 2 ** ((0.7 if family.ranked else 1) / old.get("pipe_overlap", 6))
    factors = {
        "matrix_efficiency": 1 / twice,
        "warp_mma_efficiency": 1 / twice,
        "shared_efficiency": _READ_SHARE / twice,
        "step_cycles": twice / 2,
    }
    for name in factors.keys() & old.keys():
        new[name] = min(family.constants[name].high, old[name] * factors[name])
    if old.get("write_efficiency", 1) < 1 and "store_bytes_per_clock" in old:
        # Version 1's slow writes to DRAM become part of a core's rate of stores.
        to_dram = hw.dram.bandwidth * old["dram_efficiency"] / hw.clock / (_BUSY_SHARE * hw.cores)
        rates = (old["store_bytes_per_clock"], to_dram * old["write_efficiency"])
        new["store_bytes_per_clock"] = sum(rate**-4 for rate in rates) ** -0.25
    return new


def _convert(hw: Hardware, family: Family, file: Calibration, energies: Values) -> dict[str, float]:
    """Returns one family's constants in the terms of version 2."""
    old = file.families[family.name].constants
    if family is ENERGY:
        return {"lowest_voltage": 1.0} | old  # version 1 never lowered the voltage
    if "multicast_share" not in family.constants:  # a streaming kernel's L2 efficiency stops at 1
        return old | {name: min(1, old[name]) for name in {"l2_efficiency"} & old.keys()}
    parent = file.families.get(family.parent.name) if family.parent else None
    old = _version_1_defaults(hw, family) | (parent.constants if parent else {}) | old
    new = _wave_constants(hw, family, old)
    values = {**(family.parent or family).start_values(), **DEFAULT_POWER_CAP, **energies, **new}
    return new | cap_constants(hw, family, values, old)


def upgraded(calibration: Calibration, hw: Hardware, energies: Values) -> Calibration:
    """Converts the file. `energies` are the energy constants that `hw` would have without it."""
    if ENERGY.name in calibration.families:
        energies = {**energies, **_convert(hw, ENERGY, calibration, energies)}
    found = {}
    for name, fitted in calibration.families.items():
        constants = _convert(hw, families()[name], calibration, energies)
        found[name] = fitted.model_copy(update={"constants": constants})
    return calibration.model_copy(update={"schema_version": CALIBRATION_VERSION, "families": found})
