"""Finding measurements, and the chip that they belong to."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.files import is_file
from hwperf.evaluate.records import Recording, shipped_recordings
from hwperf.evaluate.tables import Defaults, read_measurements
from hwperf.hardware.catalogue import is_shipped, load
from hwperf.hardware.schema import Hardware

_EXCERPT_SIZES = 4


def is_measurement(name: str) -> bool:
    """Whether a word names measurements rather than a chip."""
    suffix = Path(name).suffix.lower()
    known = is_file(name) or name.lower() in shipped_recordings() or suffix in (".csv", ".json")
    return known and suffix not in (".yaml", ".yml")


def _recorded_chip(name: str, recording: Recording, fallback: Hardware | None) -> Hardware:
    try:
        return load(recording.hardware) if recording.hardware else fallback or load()
    except InputError:
        if fallback:
            return fallback
        spec = quoted(recording.hardware)
        raise InputError(
            f"{name} was recorded with the spec {spec}; give its file as --hw"
        ) from None


def open_measurements(
    names: Sequence[str],
    hw: Hardware | None,
    timer: str = "cold",
    layout: str = "nn",
    fallback: Hardware | None = None,
) -> tuple[Hardware, list[Recording]]:
    """The files' rows and their chip: `hw`, else the one that they name, else the default."""
    recordings = [
        read_measurements(n, Defaults(hw or fallback or load(), timer, layout)) for n in names
    ]
    if hw is not None:
        return hw, recordings
    named = [(name, r) for name, r in zip(names, recordings, strict=True) if r.hardware]
    first, *others = dict.fromkeys(
        _recorded_chip(*pair, fallback) for pair in named or [("", recordings[0])]
    )
    if others:
        raise InputError(
            f"The files are from {first.name} and {others[0].name}; take one at a time"
        )
    return first, recordings


@cache
def _shipped(name: str) -> Recording:
    return read_measurements(shipped_recordings()[name], Defaults(load()))


def shipped_by_name() -> dict[str, Recording]:
    return {name: _shipped(name) for name in shipped_recordings()}


def recordings_of(hw: Hardware) -> dict[str, Recording]:
    return {name: r for name, r in shipped_by_name().items() if r.hardware == hw.name}


def excerpt(hw: Hardware) -> tuple[Hardware, Recording]:
    """A few matmuls, small to large, from this chip's recording or else from one of its kind."""
    names = (n for n in shipped_recordings() if n.endswith(("-matmul", "-published")))
    chips = {load(str(r.hardware)): r for r in map(_shipped, names)}
    own = hw if hw in chips and is_shipped(hw) else next(c for c in chips if c.is_npu == hw.is_npu)
    rows = [
        row
        for row in chips[own].rows
        if row.kind == "matmul" and "typical" not in (row.source or "")
    ]
    sizes = list(
        dict.fromkeys(row.size for row in sorted(rows, key=lambda row: row.matmul().flops))
    )
    picked = [
        sizes[index * (len(sizes) - 1) // (_EXCERPT_SIZES - 1)] for index in range(_EXCERPT_SIZES)
    ]
    kept = [row for size in picked for row in rows if row.size == size and row.provider != "triton"]
    return own, chips[own].model_copy(
        update={"rows": tuple(row for row in kept if row.dtype == kept[0].dtype)}
    )
