"""Parses the arguments that several functions share. A number may also be given as text."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from hwperf.basics.errors import InputError
from hwperf.basics.keywords import parse_choice
from hwperf.basics.messages import _
from hwperf.basics.shapes import ShapeLike
from hwperf.calculators.tile.attention import read_attention_tile
from hwperf.calculators.tile.config import Layout

IntLike = int | str
Quantity = float | str


def read_layout(layout: str) -> Layout:
    return parse_choice(layout, "layout", Layout)


def tile_settings(tile: ShapeLike | None, stages: object, warps: object) -> dict[str, object]:
    """Parses an attention tile, and returns it as the fields of its kernel."""
    if tile is None:
        if (stages, warps) != (None, None):
            raise InputError(_("Stages and warps belong to a tile; give one, like 128x64"))
        return {}
    return asdict(read_attention_tile(tile, stages, warps))


def rows_of(table: Any) -> list[Any]:
    """Returns the rows of a DataFrame, record array or dict of columns as dicts; a list is kept."""
    names: Iterable[Any] | None = getattr(table, "columns", None)
    if names is None and isinstance(table, Mapping):
        names = table
    if names is None:
        names = getattr(getattr(table, "dtype", None), "names", None)
    if names is None:
        return list(table)
    columns = {name: table[name] for name in names}
    if any(isinstance(cells, str) or not isinstance(cells, Iterable) for cells in columns.values()):
        return [columns]  # the table is a single row
    if len({len(cells) for cells in columns.values()}) > 1:
        raise InputError(_("The columns differ in length"))
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
