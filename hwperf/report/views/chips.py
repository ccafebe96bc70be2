"""`list` and `show`."""

from collections.abc import Iterator, Sequence
from typing import Any

from hwperf.basics.schema import Schema
from hwperf.basics.units import format_quantity
from hwperf.hardware.schema import Hardware
from hwperf.model.rates import matrix_rate
from hwperf.report import words
from hwperf.report.document import Report, Row, facts
from hwperf.report.views.common import Page, Table

_UNITS = {
    "clock": "Hz", "capacity": "B", "bandwidth": "B/s", "power": "W", "flop_energy": "J",
    "published": "FLOP/s", "granule": "B", "reserved": "B",
}  # fmt: skip
_OWN_TABLES = ("name", "sources", "unconfirmed", "schema_version")


def _summary(hw: Hardware) -> Row:
    peak = matrix_rate(hw, hw.matmul_dtype())
    return {
        "hardware": hw.name, "architecture": hw.architecture, "cores": hw.cores,
        "dtype": peak.dtype, "flops_per_s": peak.flops_per_s, "dram_bytes": hw.dram.capacity,
        "dram_bytes_per_s": hw.dram.bandwidth, "unconfirmed": ", ".join(hw.unconfirmed),
        "sources": "; ".join(hw.sources.values()),
    }  # fmt: skip


def _unsure(hw: Hardware) -> bool:
    return bool(hw.doubts(*matrix_rate(hw, hw.matmul_dtype()).spec_fields))


def list_view(chips: Sequence[Hardware]) -> Report:
    rows = [_summary(hw) for hw in chips]
    cells = [
        [
            hw.name, hw.architecture, str(hw.cores),
            words.tera(row["flops_per_s"]) + ("?" if _unsure(hw) else " "),
            words.size(hw.dram.capacity),
            words.number(hw.dram.bandwidth, 1e12) + ("?" if hw.doubts("dram.bandwidth") else " "),
        ]
        for hw, row in zip(chips, rows, strict=True)
    ]  # fmt: skip
    headers = ("<Chip", "<Architecture", "Cores", "16-bit\nTFLOP/s", "Memory", "TB/s")
    notes = ["? rests on an unconfirmed figure. `hwperf show NAME` gives every figure and source."]
    return Report(rows, [Page("Chips", [Table(headers, cells)], notes=notes)])


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Schema):
        for name in type(value).model_fields:
            if path or name not in _OWN_TABLES:
                yield from _leaves(getattr(value, name), f"{path}.{name}".lstrip("."))
    elif isinstance(value, tuple) and value and isinstance(value[0], Schema):
        yield path, ", ".join(f"{part.name} {words.size(part.capacity)}" for part in value)
    elif value not in (None, (), {}):
        yield path, value


def _shown(path: str, value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {_shown(path, item)}" for key, item in value.items())
    if isinstance(value, tuple):
        return ", ".join("x".join(map(str, v)) if isinstance(v, tuple) else str(v) for v in value)
    if unit := _UNITS.get(path.rpartition(".")[2]):
        return format_quantity(value, unit, 4)
    if isinstance(value, bool):
        return words.yes_no(value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def show_view(hw: Hardware) -> Report:
    leaves = dict(_leaves(hw, ""))
    pairs = [(p, _shown(p, value) + " ?" * bool(hw.doubts(p))) for p, value in leaves.items()]
    tables = [facts(pairs), facts(list(hw.sources.items()), "Sources")]
    flat: Row = {}
    for path, value in leaves.items():
        if isinstance(value, dict):
            flat |= {f"{path}.{key}": item for key, item in value.items()}
        else:
            flat[path] = _shown(path, value) if isinstance(value, tuple) else value
    page = Page(hw.name, [t for t in tables if t.cells], notes=hw.doubts(*hw.unconfirmed))
    return Report([_summary(hw) | flat], [page])
