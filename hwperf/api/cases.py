"""From a function's arguments to cases, and on to their estimates."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from hwperf.api.arguments import read_timer, rows_of
from hwperf.basics.groups import distinct
from hwperf.basics.table import Row
from hwperf.basics.words import parse_choice
from hwperf.calculators.tile.config import Layout
from hwperf.evaluate.borrowing import lookup_for
from hwperf.evaluate.calibration import CalibrationLike
from hwperf.evaluate.cases import Defaults, case_in
from hwperf.evaluate.reading import cases_from, read_cases
from hwperf.hardware.catalogue import HardwareLike, load
from hwperf.ops.estimating import estimate_cases
from hwperf.ops.problem import Case
from hwperf.ops.registry import operation, operations


def any_layout(layout: str | None, op: str | None = None) -> str | None:
    """One of that operation's, or of any."""
    if layout is None or (op is None and layout in list(Layout)):
        return layout
    kinds = [operation(op)] if op else operations()
    return parse_choice(layout, "layout", distinct(x for k in kinds for x in k.problem.LAYOUTS))


def defaults_of(
    op: str | None,
    hw: HardwareLike,
    dtype: object,
    timer: str,
    layout: str | None = None,
    **settings: object,
) -> Defaults:
    """Settings that are None or False were not given."""
    given = {name: v for name, v in settings.items() if v is not None and v is not False}
    return Defaults(load(hw), read_timer(timer), any_layout(layout, op), dtype, op, settings=given)


def case_of(shape: Any, given: Defaults) -> Case[Any, Any]:
    op = str(given.op)
    kind = operation(op).problem
    sizes = kind.read_sizes(op, shape, kind.dtype_on(given.hardware, given.dtype))
    return case_in(Row({}), op, given, sizes)


def cases_of(shapes: Any, given: Defaults) -> list[Case[Any, Any]]:
    """A file, a table, or a list of shapes of one operation."""
    if isinstance(shapes, str | os.PathLike):
        return read_cases(shapes, given)
    rows = rows_of(shapes)
    if given.op is None or all(isinstance(row, Mapping) for row in rows):
        return cases_from(rows, given)
    return [case_of(shape, given) for shape in rows]


def priced(
    cases: Sequence[Case[Any, Any]], given: Defaults, calibration: CalibrationLike
) -> list[Any]:
    return estimate_cases(given.hardware, cases, lookup_for(given.hardware, calibration))
