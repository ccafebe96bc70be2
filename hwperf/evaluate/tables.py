"""CSV files of shapes and of measurements."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from hwperf.basics.csvfile import Row, read_rows
from hwperf.basics.errors import InputError
from hwperf.basics.files import PathLike, read_text
from hwperf.basics.limits import (
    MAX_DATA_BYTES,
    MAX_DIMENSION,
    MAX_ELEMENTS,
    MAX_RANKS,
    MAX_STAGES,
    MAX_TILE_SIDE,
    MAX_WARPS,
)
from hwperf.basics.words import parse_choice
from hwperf.evaluate.records import ALL_TIMERS, Record, Recording, locate_recording, parse_recording
from hwperf.hardware.schema import Hardware
from hwperf.model import comm
from hwperf.model.config import LAYOUTS

T = TypeVar("T")
_TILE_COLUMNS = {
    "bm": MAX_TILE_SIDE, "bn": MAX_TILE_SIDE, "bk": MAX_TILE_SIDE, "warps": MAX_WARPS,
    "stages": MAX_STAGES, "group_m": MAX_DIMENSION,
}  # fmt: skip
_TIME_COLUMNS = {"time_us": 1e-6, "time_ms": 1e-3, "time_s": 1.0, "time_ns": 1e-9}
_SHAPE_COLUMNS = ("m", "n", "k", "dtype", "layout", "timer", "block", *_TILE_COLUMNS)
_COLUMNS = frozenset(
    (*_SHAPE_COLUMNS, *_TIME_COLUMNS, "op", "bytes", "ranks", "nodes")
)  # fmt: skip
_SHAPES = (("m", "n", "k"), ("n",), ("op", "ranks", "bytes"))


@dataclass(frozen=True)
class Defaults:
    """What holds for the rows of a CSV file that do not say."""

    hardware: Hardware
    timer: str = "cold"
    layout: str = "nn"
    dtype: str | None = None


def _optional(row: Row, columns: dict[str, int]) -> dict[str, Any]:
    return {name: row.count(name, most) for name, most in columns.items() if name in row.cells}


def _timer(row: Row, defaults: Defaults) -> str:
    return parse_choice(row.cells.get("timer", defaults.timer), "timer", ALL_TIMERS)


def _matmul_fields(row: Row, defaults: Defaults) -> dict[str, Any]:
    tile = _optional(row, _TILE_COLUMNS)
    return {
        "kernel": "matmul",
        "provider": "triton" if "bm" in tile else "torch",
        "timer": _timer(row, defaults),
        "dtype": defaults.hardware.matmul_dtype(row.cells.get("dtype", defaults.dtype)),
        "layout": parse_choice(row.cells.get("layout", defaults.layout), "layout", LAYOUTS),
        **{side: row.count(side, MAX_DIMENSION) for side in "mnk"},
        **tile,
    }


def _stream_fields(row: Row, defaults: Defaults) -> dict[str, Any]:
    return {
        "kernel": "add",
        "provider": "triton" if "block" in row.cells else "torch",
        "timer": _timer(row, defaults),
        "dtype": defaults.hardware.elementwise_dtype(row.cells.get("dtype", defaults.dtype)),
        "n": row.count("n", MAX_ELEMENTS),
        **_optional(row, {"block": MAX_DIMENSION}),
    }


def _collective_fields(row: Row) -> dict[str, Any]:
    return {
        "kernel": parse_collective(row.text("op")),
        "provider": "library",
        "timer": comm.TIMER,
        "bytes": row.count("bytes", MAX_ELEMENTS),
        "ranks": row.count("ranks", MAX_RANKS, least=2),
        **_optional(row, {"nodes": MAX_RANKS}),
    }


def parse_collective(name: str) -> str:
    choice = parse_choice(name, "collective", (*comm.OPS, "point-to-point", "send-recv"))
    return choice if choice in comm.OPS else "p2p"


def _measurement(row: Row, defaults: Defaults) -> Record:
    if "ranks" in row.cells or "op" in row.cells:
        fields = _collective_fields(row)
    elif "m" in row.cells or "k" in row.cells:
        fields = _matmul_fields(row, defaults)
    else:
        fields = _stream_fields(row, defaults)
    column = next((name for name in _TIME_COLUMNS if name in row.cells), "time_us")
    return Record(**fields, time_s=row.positive(column) * _TIME_COLUMNS[column])


def read_measurements(name: PathLike, defaults: Defaults) -> Recording:
    """One of our own files, a shipped recording's name, or a CSV."""
    path = locate_recording(name)
    text = read_text(path, MAX_DATA_BYTES)
    if text.lstrip().startswith("{"):
        return parse_recording(text, path)
    needs = [(*shape, time) for time in _TIME_COLUMNS for shape in _SHAPES]
    rows = read_rows(text, str(path), needs, _COLUMNS, lambda row: _measurement(row, defaults))
    return Recording.model_construct(rows=tuple(rows))


def read_shapes(
    path: PathLike, kind: str, defaults: Defaults, convert: Callable[[Record], T]
) -> list[T]:
    """The `matmul` or `elementwise` shapes of a CSV file, in order."""
    fields, need = (_matmul_fields, "mnk") if kind == "matmul" else (_stream_fields, "n")

    def one(row: Row) -> T:
        if kind != "matmul" and "m" in row.cells and "k" in row.cells:
            raise InputError("this is a matmul shape; use `hwperf matmul --shapes`")
        return convert(Record(**fields(row, defaults)))

    return read_rows(read_text(path, MAX_DATA_BYTES), str(path), [need], _SHAPE_COLUMNS, one)
