"""Which constants a chip gets: its own, else those of its nearest relatives, else generic ones."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from hwperf.calibration.error_bands import with_bands, with_borrowed_band
from hwperf.calibration.files import (
    Calibration,
    CalibrationLike,
    open_calibration,
    same_architecture,
    shipped_calibrations,
)
from hwperf.calibration.flop_energy import cap_constants
from hwperf.calibration.migration import upgraded
from hwperf.hardware.catalogue import is_shipped, load, relatives
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import MEMORY_CONSTANTS, Basis, Constants, Family, Lookup, Origin
from hwperf.model.power import ENERGY, POWER_CAP_CONSTANTS, USUAL_CAP
from hwperf.model.waves import WAVE_CONSTANTS

# The T4, L4 and L40S stream 0.76 to 0.79 of their bandwidth, and the RTX 4090, without it, 0.92.
_INLINE_ECC_LEAVES = 0.85


@dataclass(frozen=True)
class Calibrations:
    """The user's calibration, and the shipped ones but for those of the chips `left_out`."""

    given: Calibration | None = None
    left_out: frozenset[str] = frozenset()


def _tiers(hw: Hardware, family: Family, available: Calibrations) -> list[list[Calibration]]:
    """The calibrations that have the family, from the nearest to the farthest.

    The last tier is of any architecture. There a variant of a family counts only beside its parent.
    """
    shipped = [c for c in shipped_calibrations() if c.hardware not in available.left_out]
    same_kind, lineage = [c for c in shipped if c.kind is hw.kind], [hw, *relatives(hw)]
    found = [
        [available.given] if available.given else [],
        *([c for c in same_kind if c.hardware == chip.name] for chip in lineage),
        [c for c in same_kind if c.architecture == lineage[-1].architecture],
        [c for c in same_kind if family.portable and (family.parent or family).name in c.families],
    ]
    return [[c for c in tier if family.name in c.families] for tier in found]


def _scale(hw: Hardware, name: str) -> float:
    """What a constant goes with, from one chip to another."""
    if name == "static_w":
        return hw.cores * hw.clock
    return _INLINE_ECC_LEAVES if hw.dram.inline_ecc else 1


def _offers(
    hw: Hardware, family: Family, name: str, tier: list[Calibration], available: Calibrations
) -> Iterator[float]:
    for calibration in tier:
        if name == "lowest_voltage" and calibration.architecture != hw.architecture:
            continue
        if value := calibration.families[family.name].constants.get(name):
            if name in ("static_w", "dram_efficiency") and calibration is not available.given:
                value *= _scale(hw, name) / _scale(load(calibration.hardware), name)
            yield min(value, 1) if name == "dram_efficiency" else value


def _borrowed_value(
    hw: Hardware, family: Family, name: str, tier: list[Calibration], available: Calibrations
) -> float | None:
    """The geometric mean of a constant, over the calibrations of the tier that have it."""
    offers = list(_offers(hw, family, name, tier, available))
    return statistics.geometric_mean(offers) if len(offers) > 1 else next(iter(offers), None)


def _nearest(hw: Hardware, family: Family, available: Calibrations) -> dict[str, float]:
    """Each constant from the nearest tier that has it."""
    found: dict[str, float] = {}
    for tier, priced in zip(
        _tiers(hw, family, available), _tiers(hw, ENERGY, available), strict=True
    ):
        for name in family.constants.keys() - found.keys():
            if value := _borrowed_value(hw, family, name, tier, available):
                found[name] = value
        if priced and family is not ENERGY:  # these prices need no scale from a more distant chip
            found.setdefault("energy_scale", 1.0)
    return found


def _other_launch(fitted: dict[str, float]) -> dict[str, float]:
    """Where one timer's launch cost alone was fitted, the other keeps its usual distance."""
    cold, graph = fitted.get("launch_cold_s"), fitted.get("launch_graph_s")
    gap = MEMORY_CONSTANTS["launch_cold_s"].start - MEMORY_CONSTANTS["launch_graph_s"].start
    if cold and not graph:
        return {"launch_graph_s": max(cold - gap, cold / 4)}
    return {"launch_cold_s": graph + gap} if graph and not cold else {}


def _prices(hw: Hardware, available: Calibrations) -> dict[str, float]:
    return ENERGY.start_values() | _nearest(hw, ENERGY, available)


def _values(hw: Hardware, family: Family, available: Calibrations) -> dict[str, float]:
    fitted = _nearest(hw, family, available)
    if family.parent:
        return {
            **family.start_values(),
            **constants_for(hw, family.parent, available).values,
            **fitted,
        }
    usual = family.start_values() | USUAL_CAP | _prices(hw, available)
    return usual | fitted | _other_launch(fitted)


def _basis(hw: Hardware, sources: Sequence[Calibration], available: Calibrations) -> Basis:
    if not sources:
        return Basis.UNCALIBRATED
    if sources[0] is available.given:
        return Basis.FILE
    if sources[0].hardware == hw.name and is_shipped(hw):
        return Basis.OWN
    if any(same_architecture(chip, sources) for chip in (hw, *relatives(hw))):
        return Basis.BORROWED
    return Basis.GENERIC


def _cap_of_its_own(
    hw: Hardware, family: Family, sources: Sequence[Calibration], available: Calibrations
) -> dict[str, float]:
    """A FLOP's energy belongs to the chip rather than the kernel, so a nearer figure wins."""
    if "energy_scale" not in family.constants:
        return {}
    # A what-if keeps the energy of the chip that it changes, whatever it does to the cap.
    alike = [hw, *(r for r in relatives(hw) if hw.flop_energy and r.flop_energy == hw.flop_energy)]
    names = {chip.name for chip in alike}
    if names.intersection(c.hardware for c in sources):
        return {}
    main = family.parent or family.stand_in
    calibrated = constants_for(hw, main, available).origin.chips if main else ()
    is_given = hw.flop_energy is not None and not names.intersection(calibrated)
    if hw.flop_energy and is_given and family.constants.keys() >= WAVE_CONSTANTS.keys():
        values = _values(alike[-1], family, available)
        return cap_constants(alike[-1], family, values, {"flop_energy_j": hw.flop_energy})
    if main and (is_given or not same_architecture(hw, sources)):
        return {
            name: constants_for(hw, main, available).values[name] for name in POWER_CAP_CONSTANTS
        }
    return {}


@lru_cache(maxsize=1024)
def constants_for(hw: Hardware, family: Family, available: Calibrations) -> Constants:
    sources = next((tier for tier in _tiers(hw, family, available) if tier), [])
    if not sources and (stand_in := family.parent or family.stand_in):
        other = constants_for(hw, stand_in, available)
        origin = replace(other.origin, stand_in=other.origin.stand_in or stand_in)
        values = {**family.start_values(), **other.values}
        other = replace(other, family=family, values=values, origin=origin)
        return with_borrowed_band(other, near=False) if other.bands else other
    fits = [source.families[family.name] for source in sources]
    origin = Origin(
        _basis(hw, sources, available),
        tuple(source.hardware for source in sources),
        published=any(fit.published for fit in fits),
        priors=bool(fits) and all(fit.priors and {*fit.priors} == {*fit.constants} for fit in fits),
    )
    values = _values(hw, family, available) | _cap_of_its_own(hw, family, sources, available)
    others = partial(constants_for, hw, available=available)
    return with_bands(hw, Constants(family, values, origin, others=others), sources)


@lru_cache(maxsize=64)
def _in_todays_terms(calibration: Calibration, hw: Hardware) -> Calibration:
    if calibration.schema_version > 1:
        return calibration
    fitted_on = next((chip for chip in relatives(hw) if chip.name == calibration.hardware), hw)
    return upgraded(calibration, fitted_on, _prices(fitted_on, Calibrations()))


def lookup_for(
    hw: Hardware, given: CalibrationLike = None, left_out: frozenset[str] = frozenset()
) -> Lookup:
    opened = open_calibration(given)
    available = Calibrations(opened and _in_todays_terms(opened, hw), left_out)
    return partial(constants_for, hw, available=available)
