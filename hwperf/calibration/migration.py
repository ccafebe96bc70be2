"""From the terms of a version 1 calibration to those of version 2.

Each constant is turned into those that give nearly the same times. Some depend on the chip, so
this happens on use, and the file stays as it is. docs/formats.md lists the changes.
"""

from hwperf.calibration.files import CALIBRATION_VERSION, Calibration, families
from hwperf.calibration.flop_energy import cap_constants
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family, Values
from hwperf.model.power import ENERGY, USUAL_CAP

_READ_SHARE = 0.6  # of the shared-memory traffic that version 1 counted, which included writes
_BUSY_SHARE = 0.85  # of the cores, in a usual wave
_USUAL_WRITES = {"write_efficiency": 0.9, "store_bytes_per_clock": 24}  # of Triton's kernels
# Where a matmul family left these out, it had them from the calibrations that version 1 shipped.
# The empty key stands for any other architecture.
_LENT: dict[str, dict[str, float]] = {
    "dram_efficiency": {"Hopper": 0.861, "Ampere": 0.779, "": 0.819},
    "l2_usable_share": {"Hopper": 0.512, "Ampere": 0.323, "": 0.407},
    "l2_efficiency": {"Hopper": 1.63, "Ampere": 0.586, "": 0.976},
    "load_latency_cycles": {"Hopper": 1170, "Ampere": 2526, "": 1719},
    "pipe_overlap": {"Hopper": 5.52, "Ampere": 16, "": 9.4},
    "epilogue_overlap": {"Hopper": 1.17, "Ampere": 1.02, "": 1.09},
    "first_miss_cycles": {"Hopper": 53, "Ampere": 526, "": 167},
    "flop_energy_j": {"Hopper": 1.26e-12, "Ampere": 1.82e-12, "": 1.51e-12},
}


def _lent(hw: Hardware, family: Family) -> dict[str, float]:
    names = ["flop_energy_j", "dram_efficiency"] if family.ranked else list(_LENT)
    lent = {name: _LENT[name].get(hw.architecture, _LENT[name][""]) for name in names}
    return lent | _USUAL_WRITES if family.ranked else lent


def _wave_constants(hw: Hardware, family: Family, old: Values) -> dict[str, float]:
    """All but those of the power cap."""
    new = {name: value for name, value in old.items() if name in family.constants}
    if "l2_efficiency" in old:  # what exceeded 1 was multicast
        new["l2_efficiency"] = min(1, old["l2_efficiency"])
        new.setdefault("multicast_share", max(1e-3, 1 - 1 / old["l2_efficiency"]))
    # A block that is alone on its core stood twice in the soft maximum. Small tiles never are.
    twice = 2 ** ((0.7 if family.ranked else 1) / old.get("pipe_overlap", 6))
    factors = {
        "matrix_efficiency": 1 / twice,
        "warp_mma_efficiency": 1 / twice,
        "shared_efficiency": _READ_SHARE / twice,
        "step_cycles": twice / 2,
    }
    for name in factors.keys() & old.keys():
        new[name] = min(family.constants[name].high, old[name] * factors[name])
    if old.get("write_efficiency", 1) < 1 and "store_bytes_per_clock" in old:  # slow writes
        to_dram = hw.dram.bandwidth * old["dram_efficiency"] / hw.clock / (_BUSY_SHARE * hw.cores)
        rates = (old["store_bytes_per_clock"], to_dram * old["write_efficiency"])
        new["store_bytes_per_clock"] = sum(rate**-4 for rate in rates) ** -0.25
    return new


def _family(hw: Hardware, family: Family, file: Calibration, prices: Values) -> dict[str, float]:
    old = file.families[family.name].constants
    if family is ENERGY:
        return {"lowest_voltage": 1.0} | old  # version 1 kept the voltage
    if "multicast_share" not in family.constants:  # no stream ever used more than all of L2
        return old | {name: min(1, old[name]) for name in {"l2_efficiency"} & old.keys()}
    parent = file.families.get(family.parent.name) if family.parent else None
    old = _lent(hw, family) | (parent.constants if parent else {}) | old
    new = _wave_constants(hw, family, old)
    values = {**(family.parent or family).start_values(), **USUAL_CAP, **prices, **new}
    return new | cap_constants(hw, family, values, old)


def upgraded(calibration: Calibration, hw: Hardware, prices: Values) -> Calibration:
    """`prices` are the energy constants that `hw` has without the calibration."""
    if ENERGY.name in calibration.families:
        prices = {**prices, **_family(hw, ENERGY, calibration, prices)}
    found = {
        name: fitted.model_copy(
            update={"constants": _family(hw, families()[name], calibration, prices)}
        )
        for name, fitted in calibration.families.items()
    }
    return calibration.model_copy(update={"schema_version": CALIBRATION_VERSION, "families": found})
