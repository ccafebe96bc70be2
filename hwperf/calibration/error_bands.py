"""The range around an estimate: from the chip's own held-out rows, or from leaving chips out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from hwperf.basics.files import shipped_folder
from hwperf.basics.schema import Count, Positive, Schema, Text, validate_file
from hwperf.basics.yamlfile import read_shipped_yaml
from hwperf.calibration.files import Calibration, same_architecture
from hwperf.hardware.catalogue import is_shipped
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Band, Basis, Constants
from hwperf.model.timer import Timer

RANGES_FILE = shipped_folder() / "priors" / "borrowed-ranges.yaml"  # by benchmarks/borrowing.py
ANY_FAMILY = "any"  # for a family that too few chips have measurements of


class Range(Schema):
    chips: tuple[Text, ...]  # that were left out, each of the same weight
    rows: Count
    mean_abs_error: Positive
    low: Positive
    high: Positive


class Ranges(Schema):
    """By family: `near` for constants from the same architecture, and `far` for others."""

    schema_version: Count = 1
    near: dict[Text, Range]
    far: dict[Text, Range]


@cache
def _ranges() -> Ranges:
    return validate_file(Ranges, read_shipped_yaml(RANGES_FILE), RANGES_FILE)


def _covering(band: Band, others: Iterable[Band]) -> Band:
    every = [band, *others]
    return replace(band, low=min(b.low for b in every), high=max(b.high for b in every))


def with_borrowed_band(found: Constants, *, near: bool) -> Constants:
    """What borrowing from that far has been worth, and no narrower than the lender's own band."""
    by_family = _ranges().near if near else _ranges().far
    lent = by_family.get(found.family.name, by_family[ANY_FAMILY])
    band = Band(lent.rows, lent.mean_abs_error, lent.low, lent.high)
    for_any_timer = {"": _covering(band, found.bands.values())}
    return replace(found, bands=for_any_timer, validated=frozenset(), borrowed_bands=True)


def with_bands(hw: Hardware, found: Constants, sources: Sequence[Calibration]) -> Constants:
    """A band from this very chip wins."""
    basis = found.origin.basis
    checks = [check for source in sources for check in source.families[found.family.name].held_out]
    trusted = is_shipped(hw) or (basis is Basis.FILE and sources[0].hardware == hw.name)
    here = [check for check in checks if check.hardware == hw.name and trusted]
    ordered = here or sorted(checks, key=lambda check: check.mean_abs_error)
    bands = {c.timer: Band(c.rows, c.mean_abs_error, c.low, c.high) for c in ordered}
    if Timer.SUSTAINED in bands:  # its rows are few and all large, and every other error remains
        bands[Timer.SUSTAINED] = _covering(bands[Timer.SUSTAINED], bands.values())
    found = replace(found, bands=bands, validated=frozenset(check.timer for check in here))
    if here or basis in (Basis.FILE, Basis.UNCALIBRATED):
        return found
    # Constants that were never scored, like priors, count as coming from afar.
    return with_borrowed_band(found, near=bool(checks) and same_architecture(hw, sources))
