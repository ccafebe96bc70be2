"""Which constants a chip gets: its own, else those of its nearest relatives, else generic ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from hwperf.evaluate.calibration import Calibration, CalibrationLike, open_calibration
from hwperf.evaluate.lending import Lenders, is_near, lent, tiers
from hwperf.evaluate.ranges import with_bands, with_lent_band
from hwperf.evaluate.upgrading import upgraded
from hwperf.hardware.catalogue import is_shipped, relatives
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import MEMORY_CONSTANTS, Basis, Constants, Family, Lookup, Origin
from hwperf.model.power import ENERGY, POWER_CAP_CONSTANTS, USUAL_CAP
from hwperf.model.waves import WAVE_CONSTANTS
from hwperf.ops.flop_energy import cap_constants


def _nearest(hw: Hardware, family: Family, lenders: Lenders) -> dict[str, float]:
    """Each constant from the nearest tier that has it."""
    found: dict[str, float] = {}
    for tier, priced in zip(tiers(hw, family, lenders), tiers(hw, ENERGY, lenders), strict=True):
        for name in family.constants.keys() - found.keys():
            if value := lent(hw, family, name, tier, lenders):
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


def _prices(hw: Hardware, lenders: Lenders) -> dict[str, float]:
    return ENERGY.start_values() | _nearest(hw, ENERGY, lenders)


def _values(hw: Hardware, family: Family, lenders: Lenders) -> dict[str, float]:
    fitted = _nearest(hw, family, lenders)
    if family.parent:
        return {
            **family.start_values(),
            **constants_for(hw, family.parent, lenders).values,
            **fitted,
        }
    usual = family.start_values() | USUAL_CAP | _prices(hw, lenders)
    return usual | fitted | _other_launch(fitted)


def _basis(hw: Hardware, sources: Sequence[Calibration], lenders: Lenders) -> Basis:
    if not sources:
        return Basis.UNCALIBRATED
    if sources[0] is lenders.given:
        return Basis.FILE
    if sources[0].hardware == hw.name and is_shipped(hw):
        return Basis.OWN
    if any(is_near(chip, sources) for chip in (hw, *relatives(hw))):
        return Basis.BORROWED
    return Basis.GENERIC


def _cap_of_its_own(
    hw: Hardware, family: Family, sources: Sequence[Calibration], lenders: Lenders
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
    calibrated = constants_for(hw, main, lenders).origin.chips if main else ()
    is_given = hw.flop_energy is not None and not names.intersection(calibrated)
    if hw.flop_energy and is_given and family.constants.keys() >= WAVE_CONSTANTS.keys():
        values = _values(alike[-1], family, lenders)
        return cap_constants(alike[-1], family, values, {"flop_energy_j": hw.flop_energy})
    if main and (is_given or not is_near(hw, sources)):
        return {name: constants_for(hw, main, lenders).values[name] for name in POWER_CAP_CONSTANTS}
    return {}


@lru_cache(maxsize=1024)
def constants_for(hw: Hardware, family: Family, lenders: Lenders) -> Constants:
    sources = next((tier for tier in tiers(hw, family, lenders) if tier), [])
    if not sources and (stand_in := family.parent or family.stand_in):
        other = constants_for(hw, stand_in, lenders)
        origin = replace(other.origin, stand_in=other.origin.stand_in or stand_in)
        values = {**family.start_values(), **other.values}
        other = replace(other, family=family, values=values, origin=origin)
        return with_lent_band(other, near=False) if other.bands else other
    fits = [source.families[family.name] for source in sources]
    origin = Origin(
        _basis(hw, sources, lenders),
        tuple(source.hardware for source in sources),
        published=any(fit.published for fit in fits),
        priors=bool(fits) and all(fit.priors and {*fit.priors} == {*fit.constants} for fit in fits),
    )
    values = _values(hw, family, lenders) | _cap_of_its_own(hw, family, sources, lenders)
    others = partial(constants_for, hw, lenders=lenders)
    return with_bands(hw, Constants(family, values, origin, others=others), sources)


@lru_cache(maxsize=64)
def _in_todays_terms(calibration: Calibration, hw: Hardware) -> Calibration:
    if calibration.schema_version > 1:
        return calibration
    fitted_on = next((chip for chip in relatives(hw) if chip.name == calibration.hardware), hw)
    return upgraded(calibration, fitted_on, _prices(fitted_on, Lenders()))


def lookup_for(
    hw: Hardware, given: CalibrationLike = None, left_out: frozenset[str] = frozenset()
) -> Lookup:
    opened = open_calibration(given)
    lenders = Lenders(opened and _in_todays_terms(opened, hw), left_out)
    return partial(constants_for, hw, lenders=lenders)
