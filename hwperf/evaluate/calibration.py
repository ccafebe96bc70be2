"""Calibration files, and which constants a chip gets from them."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Annotated, Any

import yaml
from pydantic import model_validator

from hwperf.basics.errors import InputError, quoted, suggestion
from hwperf.basics.files import PathLike, shipped_folder, write_atomically
from hwperf.basics.schema import (
    SCHEMA_VERSION,
    Count,
    Number,
    Positive,
    Schema,
    Singular,
    Text,
    choice,
    validate_file,
)
from hwperf.basics.yamlfile import read_yaml
from hwperf.hardware.catalogue import is_shipped
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import CONSTANTS, FAMILIES, STARTS, Band, Constants, Lookup


class HeldOut(Schema):
    """The error on rows that the fit did not see, for one chip and timer."""

    hardware: Text
    timer: Text
    rows: Count
    mean_abs_error: Number
    low: Positive
    high: Positive


class Fitted(Schema):
    constants: dict[Text, Positive]
    held_out: tuple[HeldOut, ...] = ()


class Calibration(Singular):
    hardware: Text
    architecture: Text
    kind: Annotated[str, choice("kind", ("gpu", "npu"))]
    families: dict[Annotated[str, choice("family", FAMILIES)], Fitted]
    schema_version: Count = SCHEMA_VERSION
    data: tuple[Text, ...] = ()

    @model_validator(mode="after")
    def _check_constants(self) -> "Calibration":
        for family, fitted in self.families.items():
            for name, value in fitted.constants.items():
                place = f"families.{family}.constants.{name}"
                if name not in CONSTANTS:
                    known = FAMILIES[family].fitted
                    raise InputError(
                        f"{place}: unknown key {quoted(name)}. {suggestion(name, known)}"
                    )
                low, high = CONSTANTS[name].low, CONSTANTS[name].high
                if not low <= value <= high:
                    raise InputError(f"{place}: {value:g} lies outside {low:g} to {high:g}")
        return self


def kind_of(hw: Hardware) -> str:
    return "npu" if hw.is_npu else "gpu"


def read_calibration(path: PathLike) -> Calibration:
    return validate_file(Calibration, read_yaml(path), path)


def save_calibration(calibration: Calibration, path: PathLike) -> None:
    data: dict[str, Any] = {"schema_version": SCHEMA_VERSION} | calibration.model_dump(mode="json")
    data["families"] = data.pop("families")
    text = yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=100)
    write_atomically(path, "# Written by `hwperf calibrate`.\n" + text)


@cache
def shipped_calibrations() -> tuple[Calibration, ...]:
    paths = sorted((shipped_folder() / "calibration").glob("*.yaml"))
    return tuple(map(read_calibration, paths))


def _tiers(hw: Hardware, family: str, given: Calibration | None) -> list[list[Calibration]]:
    """Calibrations from the nearest to the farthest. Those of one tier are averaged."""
    same_kind = [c for c in shipped_calibrations() if c.kind == kind_of(hw)]
    return [
        [given] if given else [],
        [c for c in same_kind if c.hardware == hw.name],
        [c for c in same_kind if c.architecture == hw.architecture],
        same_kind if FAMILIES[family].portable else [],
    ]


def _blend(family: str, tier: Sequence[Calibration]) -> dict[str, float]:
    """The geometric mean of each constant, over the calibrations that have it."""
    logs: dict[str, list[float]] = {}
    for calibration in tier:
        if fitted := calibration.families.get(family):
            for name, value in fitted.constants.items():
                logs.setdefault(name, []).append(math.log(value))
    return {name: math.exp(sum(values) / len(values)) for name, values in logs.items()}


def start_values(family: str) -> dict[str, float]:
    """Where a fit starts. A term that a family does not fit is switched off where it can be."""
    unused = {"l2_byte_energy_j", "first_miss_cycles", "step_cycles"} - {*FAMILIES[family].fitted}
    return STARTS | dict.fromkeys(unused, 0.0)


def _other_launch(fitted: dict[str, float]) -> dict[str, float]:
    """Where one timer's launch cost alone was fitted, the other keeps its usual distance."""
    cold, graph = fitted.get("launch_cold_s"), fitted.get("launch_graph_s")
    gap = STARTS["launch_cold_s"] - STARTS["launch_graph_s"]
    if cold and not graph:
        return {"launch_graph_s": max(cold - gap, cold / 4)}
    return {"launch_cold_s": graph + gap} if graph and not cold else {}


def _values(hw: Hardware, family: str, given: Calibration | None) -> dict[str, float]:
    fitted: dict[str, float] = {}
    for tier in reversed(_tiers(hw, family, given)):
        fitted |= _blend(family, tier)
    if parent := FAMILIES[family].parent:
        return _values(hw, parent, given) | fitted
    return start_values(family) | fitted | _other_launch(fitted)


def _origin(hw: Hardware, sources: Sequence[Calibration], given: Calibration | None) -> str:
    names = " and ".join(source.hardware for source in sources)
    if not sources:
        return "uncalibrated starting values"
    if sources[0] is given:
        return f"the calibration file, fitted on {names}"
    if sources[0].hardware == hw.name and is_shipped(hw):
        return f"fitted on {names}"
    if all(source.architecture == hw.architecture for source in sources):
        return f"borrowed from {names}"
    return f"generic, from {names}"


@lru_cache(maxsize=1024)
def constants_for(hw: Hardware, family: str, given: Calibration | None = None) -> Constants:
    """A chip's own constants, else its architecture's, else generic ones."""
    tiers = _tiers(hw, family, given)
    sources = next((found for t in tiers if (found := [c for c in t if family in c.families])), [])
    stand_in = FAMILIES[family].parent or ("library" if family == "triton" else None)
    if not sources and stand_in:
        other = constants_for(hw, stand_in, given)
        return Constants(
            family, other.values, f"{other.origin} for {stand_in} kernels", other.bands
        )
    values = _values(hw, family, given)
    own = [c for c in sources if c.hardware == hw.name]
    if hw.flop_energy and not own:
        values |= {"flop_energy_j": hw.flop_energy, "l2_byte_energy_j": 0.0}
    elif family == "triton" and any(c.architecture != hw.architecture for c in sources):
        # A FLOP's energy belongs to the process, not the kernel: the library's figure is nearer.
        library = constants_for(hw, "library", given).values
        values |= {name: library[name] for name in ("flop_energy_j", "l2_byte_energy_j", "burst_s")}
    checks = [check for source in sources for check in source.families[family].held_out]
    trusted = is_shipped(hw) or (given is not None and given in own)
    here = [check for check in checks if check.hardware == hw.name and trusted]
    # A band from this chip wins; otherwise the widest one found elsewhere stands in.
    ordered = sorted(checks, key=lambda check: check.mean_abs_error) + here
    bands = {c.timer: Band(c.rows, c.mean_abs_error, c.low, c.high) for c in ordered}
    validated = frozenset(check.timer for check in here)
    return Constants(family, values, _origin(hw, sources, given), bands, validated)


def lookup_for(hw: Hardware, given: Calibration | PathLike | None = None) -> Lookup:
    calibration = given if isinstance(given, Calibration | None) else read_calibration(given)
    return lambda family: constants_for(hw, family, calibration)
