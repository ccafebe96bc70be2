"""Arguments that several functions share. Each may be text or a number."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from hwperf.basics.errors import InputError
from hwperf.basics.keywords import parse_choice
from hwperf.basics.messages import _
from hwperf.basics.shapes import ShapeLike
from hwperf.calculators.tile.attention import read_attention_tile
from hwperf.calculators.tile.config import Layout

Whole = int | str
Quantity = float | str


def read_layout(layout: str) -> Layout:
    return parse_choice(layout, "layout", Layout)


def tile_settings(tile: ShapeLike | None, stages: object, warps: object) -> dict[str, object]:
    """An attention tile, as the fields of its kernel."""
    if tile is None:
        if (stages, warps) != (None, None):
            raise InputError(_("Stages and warps belong to a tile; give one, like 128x64"))
        return {}
    return asdict(read_attention_tile(tile, stages, warps))


def rows_of(table: Any) -> list[Any]:
    """The rows of a DataFrame, a record array or a dict of columns as dicts; others as they are."""
    names: Iterable[Any] | None = getattr(table, "columns", None)
    if names is None:
        names = (
            table
            if isinstance(table, Mapping)
            else getattr(getattr(table, "dtype", None), "names", None)
        )
    if names is None:
        return list(table)
    columns = {name: table[name] for name in names}
    if any(isinstance(cells, str) or not isinstance(cells, Iterable) for cells in columns.values()):
        return [columns]  # a single row
    if len({len(cells) for cells in columns.values()}) > 1:
        raise InputError(_("The columns differ in length"))
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
