"""What the views of operations share until they move to their own folders."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from hwperf.calculators.tile.config import TileConfig
from hwperf.report import document
from hwperf.report.document import Left, Report, Row
from hwperf.report.working import Working


def Table(headers: Sequence[str], cells: Any, caption: str = "") -> document.Table:
    return document.Table([Left(h[1:]) if h[:1] == "<" else h for h in headers], cells, caption)


def Page(
    title: str, tables: Any, verdict: Any = (), notes: Any = (), listing: Any = ()
) -> document.Page:
    return document.Page(title=title, tables=tables, verdict=verdict, notes=notes, listing=listing)


def one_page(
    rows: Sequence[Row],
    page: document.Page,
    explain: Callable[[], Sequence[Working]],
    **details: Any,
) -> Report:
    return Report(rows, [replace(page, explain=explain)], details=details)


def launch_kind(tile: TileConfig) -> str:
    kinds = ["persistent"] * tile.persistent + [f"split-K {tile.split_k}"] * (tile.split_k > 1)
    return ", ".join(kinds + [f"tail in {tile.tail_cut}"] * (tile.tail_cut > 1)) or "one a tile"
