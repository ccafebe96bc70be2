"""The reports of `list` and `show`."""

from collections.abc import Iterator, Sequence
from typing import Any

from hwperf.basics.messages import _, long_series, series
from hwperf.basics.schema import Schema
from hwperf.basics.units import format_quantity
from hwperf.hardware.parts import Buffer
from hwperf.hardware.schema import Hardware
from hwperf.model.rates import matrix_rate
from hwperf.report import terms, words
from hwperf.report.document import Left, Page, Report, Row, Table, facts

_UNITS = {
    "clock": "Hz",
    "capacity": "B",
    "bandwidth": "B/s",
    "power": "W",
    "flop_energy": "J",
    "published": "FLOP/s",
    "granule": "B",
    "reserved": "B",
}
_SHOWN_APART = ("name", "sources", "unconfirmed", "schema_version")


def _summary(hw: Hardware) -> Row:
    peak = matrix_rate(hw, hw.matmul_dtype())
    return {
        "hardware": hw.name,
        "architecture": hw.architecture,
        "cores": hw.cores,
        "dtype": peak.dtype,
        "flops_per_s": peak.flops_per_s,
        "dram_bytes": hw.dram.capacity,
        "dram_bytes_per_s": hw.dram.bandwidth,
        "unconfirmed": series(hw.unconfirmed),
        "sources": long_series(hw.sources.values()),
    }


def _list_cells(hw: Hardware) -> list[str]:
    def marked(figure: str, *fields: str) -> str:
        return f"{figure}?" if hw.unconfirmed_among(*fields) else f"{figure} "

    peak = matrix_rate(hw, hw.matmul_dtype())
    return [
        hw.name,
        hw.architecture,
        str(hw.cores),
        marked(words.tera(peak.flops_per_s), *peak.spec_fields),
        words.size(hw.dram.capacity),
        marked(words.number(hw.dram.bandwidth, 1e12), "dram.bandwidth"),
    ]


def list_report(chips: Sequence[Hardware]) -> Report:
    headers = (
        Left(_("Chip")),
        Left(_("Architecture")),
        _("Cores"),
        _("16-bit\nTFLOP/s"),
        _("Memory"),
        "TB/s",
    )
    note = _("? rests on an unconfirmed figure. `hwperf show NAME` gives every figure and source.")
    page = Page(
        title=_("Chips"), tables=[Table(headers, [_list_cells(hw) for hw in chips])], notes=[note]
    )
    return Report([_summary(hw) for hw in chips], [page])


def _leaves(section: Schema, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every field that has a value, under its dotted path."""
    for name, value in section:
        if isinstance(value, Schema):
            yield from _leaves(value, f"{prefix}{name}.")
        elif value not in (None, (), {}) and prefix + name not in _SHOWN_APART:
            yield prefix + name, value


def _item(value: object) -> str:
    if isinstance(value, Buffer):
        return f"{value.name} {words.size(value.capacity)}"
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _shown(path: str, value: Any) -> str:
    if isinstance(value, dict):
        return series(f"{key} {_shown(path, item)}" for key, item in value.items())
    if isinstance(value, tuple):
        return series(map(_item, value))
    if unit := _UNITS.get(path.rpartition(".")[2]):
        return format_quantity(value, unit, 4)
    if isinstance(value, bool):
        return words.yes_no(value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def show_report(hw: Hardware) -> Report:
    pairs, row = [], _summary(hw)
    for path, value in _leaves(hw):
        text = _shown(path, value)
        pairs.append((path, f"{text} ?" if hw.unconfirmed_among(path) else text))
        if isinstance(value, dict):
            row |= {f"{path}.{key}": item for key, item in value.items()}
        else:
            row[path] = text if isinstance(value, tuple) else value
    tables = [facts(pairs)]
    if hw.sources:
        tables.append(facts(list(hw.sources.items()), _("Sources")))
    notes = terms.unconfirmed(hw, *hw.unconfirmed)
    return Report([row], [Page(title=hw.name, tables=tables, notes=notes)])
