"""Measurement files: rows timed on one device, with what is needed to trust them."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from hwperf.basics.errors import InputError, quoted, suggestion
from hwperf.basics.files import PathLike, is_file, shipped_folder, write_atomically
from hwperf.basics.limits import MAX_ELEMENTS, MAX_RANKS, MAX_STAGES, MAX_TILE_SIDE, MAX_WARPS
from hwperf.basics.schema import (
    SCHEMA_VERSION,
    Count,
    Dtype,
    Flag,
    Positive,
    Schema,
    Text,
    choice,
    count,
    validate_file,
)
from hwperf.calculators.tile.config import Layout, TileConfig, tile_config
from hwperf.model.comm import OPS
from hwperf.model.config import LAYOUTS, TIMERS, Matmul
from hwperf.model.elementwise import TENSORS, Stream

ALL_TIMERS = (*TIMERS, "sustained", "stream")
TUNED_PROVIDER = "triton-tuned"
Side = Annotated[int, count(MAX_TILE_SIDE)]
Elements = Annotated[int, count(MAX_ELEMENTS)]
Ranks = Annotated[int, count(MAX_RANKS)]


@dataclass(frozen=True)
class Record:
    """One kernel at one size. `time_s` is a median, or None if nothing was timed."""

    kernel: Text
    provider: Text
    timer: Annotated[str, choice("timer", ALL_TIMERS)]
    dtype: Dtype | None = None
    m: Count | None = None
    n: Elements | None = None
    k: Count | None = None
    layout: Annotated[str, choice("layout", LAYOUTS)] | None = None
    block: Count | None = None
    arrays: Count | None = None
    launches: Count | None = None
    bm: Side | None = None
    bn: Side | None = None
    bk: Side | None = None
    warps: Annotated[int, count(MAX_WARPS)] | None = None
    stages: Annotated[int, count(MAX_STAGES)] | None = None
    group_m: Count | None = None
    split_k: Count | None = None
    persistent: Flag | None = None
    tail_cut: Annotated[int, count(8)] | None = None
    tried: Count | None = None
    bytes: Elements | None = None
    ranks: Ranks | None = None
    nodes: Ranks | None = None
    correct: Flag | None = None
    time_s: Positive | None = None
    time_p20_s: Positive | None = None
    time_p80_s: Positive | None = None
    watts: Positive | None = None
    idle_watts: Positive | None = None
    clock_hz: Positive | None = None
    source: Text | None = None

    def __post_init__(self) -> None:
        needs = {"matmul": "m n k dtype", "collective": "bytes ranks", "elementwise": "n dtype"}
        missing = [name for name in needs[self.kind].split() if getattr(self, name) is None]
        if (self.bm is None) != (self.bn is None):
            missing.append("both bm and bn")
        if missing:
            raise InputError(f"a {self.kernel} row needs {', '.join(missing)}")
        if self.ranks == 1:
            raise InputError("a collective needs at least 2 ranks")

    @property
    def kind(self) -> str:
        if self.kernel == "matmul":
            return "matmul"
        return "collective" if self.kernel in OPS else "elementwise"

    @property
    def size(self) -> str:
        if self.kind == "collective":
            return f"{self.bytes} B x {self.ranks}"
        return f"{self.m}x{self.n}x{self.k}" if self.kind == "matmul" else str(self.n)

    @property
    def joules(self) -> float | None:
        return self.watts and self.time_s and self.watts * self.time_s

    @property
    def net_joules(self) -> float | None:
        """Above what the idle board draws."""
        if not (self.watts and self.idle_watts and self.time_s):
            return None
        return (self.watts - self.idle_watts) * self.time_s

    @property
    def _model_timer(self) -> str:
        return "cold" if self.timer == "cold" else "graph"

    @property
    def tile(self) -> TileConfig | None:
        if self.bm is None or self.bn is None:
            return None
        t = tile_config(
            self.bm, self.bn, self.bk, warps=self.warps, stages=self.stages, group_m=self.group_m
        )
        if self.provider != TUNED_PROVIDER:
            return t
        return TileConfig(
            t.bm, t.bn, t.bk, t.warps, t.stages, t.group_m, True, self.split_k or 1,
            bool(self.persistent), self.tail_cut or 1,
        )  # fmt: skip

    def matmul(self) -> Matmul:
        assert self.m and self.n and self.k and self.dtype
        layout = Layout(self.layout or "nn")
        return Matmul(self.m, self.n, self.k, self.dtype, layout, self._model_timer, self.tile)

    def stream(self) -> Stream:
        assert self.n and self.dtype
        passes = {"arrays": self.arrays or TENSORS, "launches": self.launches or 1}
        return Stream(self.n, self.dtype, self.block, self._model_timer, True, **passes)

    def filled(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


def with_tile(row: Record, tile: TileConfig | None) -> Record:
    """The row, as run by one of our own kernels."""
    assert tile is not None
    names = ["bm", "bn", "bk", "warps", "stages", "group_m"]
    names += ["split_k", "persistent", "tail_cut"] * tile.tuned
    provider = TUNED_PROVIDER if tile.tuned else "triton"
    return replace(row, provider=provider, **{name: getattr(tile, name) for name in names})


class Recording(Schema):
    """`device` is the name that the driver gave, and `hardware` the spec that it was matched to."""

    rows: tuple[Record, ...]
    schema_version: Count = SCHEMA_VERSION
    device: Text | None = None
    hardware: Text | None = None
    date: Text | None = None
    timer: Text | None = None
    versions: dict[Text, Text] = Field(default_factory=dict)
    notes: tuple[Text, ...] = ()


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"duplicate key {quoted(next(k for k in keys if keys.count(k) > 1))}")
    return found


def parse_recording(text: str, source: object) -> Recording:
    try:
        # Numbers stay text for the schema to read, so that each gets its limits and its message.
        data = json.loads(text, object_pairs_hook=_unique_keys, parse_int=str, parse_float=str)
    except RecursionError:
        raise InputError(f"{source}: nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{source}: not valid JSON ({error})") from None
    return validate_file(Recording, data, source)


def save_recording(recording: Recording, path: PathLike) -> None:
    """JSON with one row a line, which keeps large files readable and their diffs small."""
    head = {"schema_version": recording.schema_version} | vars(recording)
    lines = [
        f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)},"
        for key, value in head.items()
        if key != "rows" and value
    ]
    rows = ",\n".join(
        "  " + json.dumps({k: _short(v) for k, v in row.filled().items()}, ensure_ascii=False)
        for row in recording.rows
    )
    write_atomically(path, "\n".join(["{", *lines, ' "rows": [', rows, " ]", "}", ""]))


def _short(value: object) -> object:
    """Seven figures are more than any timer resolves."""
    return float(f"{value:.7g}") if isinstance(value, float) else value


def shipped_recordings() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped_folder() / "recordings").glob("*.json"))}


def locate_recording(name: PathLike) -> Path:
    """A file, or the name of a shipped recording."""
    shipped = shipped_recordings()
    if is_file(name):
        return Path(name)
    if str(name).lower() in shipped:
        return shipped[str(name).lower()]
    if Path(name).suffix or Path(name).name != str(name):
        raise InputError(f"Cannot read {name}: no such file")
    raise InputError(f"Unknown recording {quoted(name)}. {suggestion(str(name), shipped)}")
