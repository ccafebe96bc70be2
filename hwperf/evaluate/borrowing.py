"""Which constants a chip gets: its own, else its architecture's, else generic ones."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from hwperf.evaluate.calibration import (
    Calibration,
    CalibrationLike,
    open_calibration,
    shipped_calibrations,
)
from hwperf.hardware.catalogue import is_shipped
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import MEMORY_CONSTANTS, Band, Basis, Constants, Family, Lookup, Origin
from hwperf.model.power import POWER_CAP_CONSTANTS


def _tiers(hw: Hardware, family: Family, given: Calibration | None) -> list[list[Calibration]]:
    """The calibrations that have the family, from the nearest to the farthest."""
    same_kind = [c for c in shipped_calibrations() if c.kind is hw.kind]
    tiers = [
        [given] if given else [],
        [c for c in same_kind if c.hardware == hw.name],
        [c for c in same_kind if c.architecture == hw.architecture],
        same_kind if family.portable else [],
    ]
    return [[c for c in tier if family.name in c.families] for tier in tiers]


def _blend(family: Family, tier: Sequence[Calibration]) -> dict[str, float]:
    """The geometric mean of each constant, over the calibrations that have it."""
    logs: dict[str, list[float]] = {}
    for calibration in tier:
        for name, value in calibration.families[family.name].constants.items():
            logs.setdefault(name, []).append(math.log(value))
    return {name: math.exp(sum(values) / len(values)) for name, values in logs.items()}


def _other_launch(fitted: dict[str, float]) -> dict[str, float]:
    """Where one timer's launch cost alone was fitted, the other keeps its usual distance."""
    cold, graph = fitted.get("launch_cold_s"), fitted.get("launch_graph_s")
    gap = MEMORY_CONSTANTS["launch_cold_s"].start - MEMORY_CONSTANTS["launch_graph_s"].start
    if cold and not graph:
        return {"launch_graph_s": max(cold - gap, cold / 4)}
    return {"launch_cold_s": graph + gap} if graph and not cold else {}


def _values(hw: Hardware, family: Family, given: Calibration | None) -> dict[str, float]:
    fitted: dict[str, float] = {}
    for tier in reversed(_tiers(hw, family, given)):
        fitted |= _blend(family, tier)
    if family.parent:
        return {**constants_for(hw, family.parent, given).values, **fitted}
    return family.start_values() | fitted | _other_launch(fitted)


def _basis(hw: Hardware, sources: Sequence[Calibration], given: Calibration | None) -> Basis:
    if not sources:
        return Basis.UNCALIBRATED
    if sources[0] is given:
        return Basis.FILE
    if sources[0].hardware == hw.name and is_shipped(hw):
        return Basis.OWN
    if all(source.architecture == hw.architecture for source in sources):
        return Basis.BORROWED
    return Basis.GENERIC


def _lookup(hw: Hardware, given: Calibration | None) -> Lookup:
    return partial(constants_for, hw, given=given)


@lru_cache(maxsize=1024)
def constants_for(hw: Hardware, family: Family, given: Calibration | None = None) -> Constants:
    sources = next((tier for tier in _tiers(hw, family, given) if tier), [])
    if not sources and (stand_in := family.parent or family.stand_in):
        other = constants_for(hw, stand_in, given)
        origin = replace(other.origin, stand_in=stand_in)
        return replace(other, family=family, origin=origin, validated=frozenset())
    values = _values(hw, family, given)
    own = [c for c in sources if c.hardware == hw.name]
    if hw.flop_energy and not own:
        values |= {"flop_energy_j": hw.flop_energy, "l2_byte_energy_j": 0.0}
    elif family.stand_in and any(c.architecture != hw.architecture for c in sources):
        # A FLOP's energy belongs to the process, not the kernel: the stand-in's figure is nearer.
        nearer = constants_for(hw, family.stand_in, given).values
        values |= {name: nearer[name] for name in POWER_CAP_CONSTANTS}
    fits = [source.families[family.name] for source in sources]
    checks = [check for fit in fits for check in fit.held_out]
    trusted = is_shipped(hw) or (given is not None and given in own)
    here = [check for check in checks if check.hardware == hw.name and trusted]
    # A band from this chip wins; otherwise the widest one found elsewhere stands in.
    ordered = sorted(checks, key=lambda check: check.mean_abs_error) + here
    bands = {c.timer: Band(c.rows, c.mean_abs_error, c.low, c.high) for c in ordered}
    chips = tuple(source.hardware for source in sources)
    origin = Origin(_basis(hw, sources, given), chips, published=any(fit.published for fit in fits))
    validated = frozenset(check.timer for check in here)
    return Constants(family, values, origin, bands, validated, others=_lookup(hw, given))


def lookup_for(hw: Hardware, given: CalibrationLike = None) -> Lookup:
    return _lookup(hw, open_calibration(given))
