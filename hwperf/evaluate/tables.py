"""Tables of shapes and of measurements. Their columns are the fields of an operation's types."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from hwperf.basics.csvfile import Row, read_mappings, read_rows
from hwperf.basics.errors import InputError
from hwperf.basics.files import PathLike, read_text
from hwperf.basics.groups import distinct
from hwperf.basics.limits import MAX_DATA_BYTES, MAX_ELEMENTS
from hwperf.basics.messages import _
from hwperf.basics.schema import Schema, core_type, validate
from hwperf.basics.words import parse_choice
from hwperf.calculators.tile.config import Layout
from hwperf.hardware.schema import Hardware
from hwperf.measure.sample import Sample
from hwperf.model.timer import Timer
from hwperf.ops.measurement import Measurement
from hwperf.ops.operation import Operation
from hwperf.ops.problem import TRITON, Case, Implementation, KernelProblem
from hwperf.ops.registry import operation, operations, parse_op

_TIME_COLUMNS = {"time_us": 1e-6, "time_ms": 1e-3, "time_s": 1.0, "time_ns": 1e-9}


@dataclass(frozen=True)
class Defaults:
    """What holds for the rows of a table that do not say."""

    hardware: Hardware
    timer: Timer = Timer.COLD
    layout: Layout = Layout.NN
    dtype: object = None


@cache
def _holds_numbers(model: type[Schema]) -> dict[str, bool]:
    hints = {name: core_type(info.annotation) for name, info in model.model_fields.items()}
    return {name: hint in (int, float) for name, hint in hints.items()}


def _fields(row: Row, model: type[Schema]) -> dict[str, object]:
    """The row's cells for one model. Sizes and settings are whole numbers."""
    return {
        name: row.count(name, MAX_ELEMENTS) if is_number else row.text(name)
        for name, is_number in _holds_numbers(model).items()
        if name in row.cells
    }


def _likeliest(row: Row) -> Operation:
    """The operation that most of the row's sizes belong to; among equals, one that lacks none."""

    def evidence(candidate: Operation) -> tuple[int, int]:
        given = sum(name in row.cells for name in candidate.problem.SIZES)
        return given, given - len(candidate.problem.SIZES)

    return max(operations(), key=evidence)


def _op_of(row: Row) -> str:
    implied = None if "op" in row.cells else _likeliest(row).implied_name
    return implied or parse_op(row.text("op"))


def _implementation(row: Row, types: Operation) -> Implementation:
    fields = _fields(row, types.implementation)
    fields.pop("provider", None)
    found = validate(types.implementation, fields)
    return found.model_copy(update={"provider": TRITON}) if found.configuration else found


def _case(row: Row, op: str, defaults: Defaults) -> Case[Any, Any]:
    types = operation(op)
    sizes = [row.count(name, MAX_ELEMENTS) for name in types.problem.SIZES]
    dtype = types.problem.dtype_on(defaults.hardware, row.cells.get("dtype", defaults.dtype))
    settings = {"layout": defaults.layout} | _fields(row, types.problem)
    problem = types.problem.of(
        op, sizes, dtype, **{k: v for k, v in settings.items() if k not in ("op", "dtype")}
    )
    timer = Timer.STREAM
    if isinstance(problem, KernelProblem):
        timer = parse_choice(row.cells.get("timer", defaults.timer), "timer", Timer)
    return Case(problem, _implementation(row, types), timer)


def _measurement(row: Row, defaults: Defaults) -> Measurement:
    case = _case(row, _op_of(row), defaults)
    column = next((name for name in _TIME_COLUMNS if name in row.cells), "time_us")
    time_s = row.positive(column) * _TIME_COLUMNS[column]
    sample = validate(Sample, {"timer": case.timer, "time_s": time_s})
    return Measurement(case.problem, case.implementation, sample)


def _size_columns(among: Iterable[Operation]) -> list[tuple[str, ...]]:
    """The sets of columns that make a table of these operations."""
    return distinct(
        (*each.problem.SIZES,) if each.implied_name else ("op", *each.problem.SIZES)
        for each in among
        if each.predictor
    )


def _every_column() -> set[str]:
    return {"op", "timer", *(column for each in operations() for column in each.columns)}


def parse_measurements(text: str, source: str, defaults: Defaults) -> list[Measurement]:
    return read_rows(
        text,
        source,
        _size_columns(operations()),
        _every_column() | _TIME_COLUMNS.keys(),
        lambda row: _measurement(row, defaults),
        one_of_these=_TIME_COLUMNS,
    )


def _case_of(row: Row, op: str | None, defaults: Defaults) -> Case[Any, Any]:
    if op is None:
        return _case(row, _op_of(row), defaults)
    other = _likeliest(row)
    if other is not operation(op) and other.problem.SIZES.keys() <= row.cells.keys():
        message = _("these are the sizes of another operation; use `hwperf estimate --shapes`")
        raise InputError(message)
    return _case(row, op, defaults)


def read_cases(path: PathLike, op: str | None, defaults: Defaults) -> list[Case[Any, Any]]:
    """The rows of a CSV file, in order: all of operation `op`, or each of its own."""
    needs = _size_columns(operations() if op is None else [operation(op)])
    text = read_text(path, MAX_DATA_BYTES)
    return read_rows(
        text, str(path), needs, _every_column(), lambda row: _case_of(row, op, defaults)
    )


def cases_from(
    records: Iterable[Mapping[Any, object]], op: str, defaults: Defaults
) -> list[Case[Any, Any]]:
    return read_mappings(records, lambda row: _case(row, op, defaults))
