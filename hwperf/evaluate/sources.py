"""Finding measurements, and the chip that they belong to."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.files import PathLike, is_file, read_text
from hwperf.basics.groups import distinct
from hwperf.basics.limits import MAX_DATA_BYTES
from hwperf.basics.messages import _
from hwperf.evaluate.recording import (
    Recording,
    locate_recording,
    parse_recording,
    shipped_recordings,
)
from hwperf.evaluate.tables import Defaults, parse_measurements
from hwperf.hardware.catalogue import is_shipped, load
from hwperf.hardware.schema import Hardware
from hwperf.ops.measurement import Measurement
from hwperf.ops.problem import TRITON


class Measurements(NamedTuple):
    """Recordings of one chip."""

    hardware: Hardware
    recordings: Sequence[Recording]

    @property
    def rows(self) -> list[Measurement]:
        return [row for recording in self.recordings for row in recording.rows]


def is_measurement(name: str) -> bool:
    """Whether a word names measurements rather than a chip."""
    suffix = Path(name).suffix.lower()
    known = is_file(name) or name.lower() in shipped_recordings() or suffix in (".csv", ".json")
    return known and suffix not in (".yaml", ".yml")


def read_measurements(name: PathLike, defaults: Defaults) -> Recording:
    """One of our own files, a shipped recording's name, or a CSV."""
    path = locate_recording(name)
    text = read_text(path, MAX_DATA_BYTES)
    if text.lstrip().startswith("{"):
        return parse_recording(text, path)
    return Recording(rows=tuple(parse_measurements(text, str(path), defaults)))


def _recorded_chip(name: str, spec: str, fallback: Hardware | None) -> Hardware:
    try:
        return load(spec)
    except InputError:
        if fallback:
            return fallback
        message = _(
            "{file} was recorded with the spec {spec}; give its file as --hw",
            file=name,
            spec=quoted(spec),
        )
        raise InputError(message) from None


def open_measurements(
    names: Sequence[str], defaults: Defaults, *, chip_given: bool, fallback: Hardware | None = None
) -> Measurements:
    """The files' rows and their chip: the one given, else the one they name, else the default."""
    recordings = [read_measurements(name, defaults) for name in names]
    if chip_given:
        return Measurements(defaults.hardware, recordings)
    pairs = zip(names, recordings, strict=True)
    named = distinct(_recorded_chip(name, r.hardware, fallback) for name, r in pairs if r.hardware)
    if len(named) > 1:
        raise InputError(
            _(
                "The files are from {first} and {second}; take one at a time",
                first=named[0].name,
                second=named[1].name,
            )
        )
    return Measurements(named[0] if named else defaults.hardware, recordings)


@cache
def _shipped(name: str) -> Recording:
    return read_measurements(shipped_recordings()[name], Defaults(load()))


def shipped_by_name() -> dict[str, Recording]:
    return {name: _shipped(name) for name in shipped_recordings()}


def recordings_of(hw: Hardware) -> dict[str, Recording]:
    return {name: r for name, r in shipped_by_name().items() if r.hardware == hw.name}


def excerpt(hw: Hardware) -> tuple[Hardware, Recording]:
    """The rows marked for a lecture: from this chip's recording, or else from one of its kind."""
    marked = (
        name for name, path in shipped_recordings().items() if b'"excerpt"' in path.read_bytes()
    )
    chips = {load(str(r.hardware)): r for r in map(_shipped, marked)}
    chip = hw if hw in chips and is_shipped(hw) else next(c for c in chips if c.kind is hw.kind)
    whole = chips[chip]
    rows = [
        row
        for label in whole.excerpt
        for row in whole.rows
        if row.problem.label == label and row.implementation.provider != TRITON
    ]
    return chip, whole.model_copy(update={"rows": tuple(rows), "versions": {}})
