"""Reads tables of shapes or measurements, whose columns are the fields of an operation's types."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from hwperf.basics.errors import InputError
from hwperf.basics.groups import distinct
from hwperf.basics.input_table import Columns, InputRow, InputTable, in_column
from hwperf.basics.messages import _, series
from hwperf.basics.notes import add_note
from hwperf.basics.schema import validate
from hwperf.measure.sample import Sample
from hwperf.ops.common.cases import (
    LABEL_AND_COUNT_NAMES,
    CaseDefaults,
    case_from_row,
    fields_from_row,
    with_label_and_count,
)
from hwperf.ops.common.measurement import Measurement
from hwperf.ops.common.operation import Operation
from hwperf.ops.common.problem import TRITON, Case
from hwperf.ops.registry import is_variant, operation, operations, parse_op

TIME_COLUMNS = {"time_us": 1e-6, "time_ms": 1e-3, "time_s": 1.0, "time_ns": 1e-9}
_MOST_NAMED = 12
_VERDICTS = dict.fromkeys(("true", "yes", "1", "ok", "pass"), True)
_VERDICTS |= dict.fromkeys(("false", "no", "0", "fail"), False)


@cache
def known_columns() -> Columns:
    """Maps every column name that hwperf understands, aliases included, to its field."""
    own = ("op", "kernel", "hardware", TRITON, *TIME_COLUMNS, *Sample.model_fields)
    names = {name: name for name in own} | LABEL_AND_COUNT_NAMES
    for each in operations():
        names |= {name: name for name in (*each.columns, *each.problem.SHARED_NAMES)}
        names |= each.other_names
    return names


def size_columns(op: str | None) -> list[tuple[str, ...]]:
    """Lists the sets of size columns that identify a table of `op`, or of any operation."""
    sets = []
    for kind in (each.problem for each in ([operation(op)] if op else operations())):
        others = {name: other for other, name in kind.SHARED_NAMES.items()}
        sets += [tuple(kind.SIZES), tuple(others.get(name, name) for name in kind.SIZES)]
    return distinct(sets)


def is_ours(table: InputTable) -> bool:
    """Tells whether hwperf wrote the table. If so, its extra columns are results, not mistakes."""
    return "hardware" in table.names and not {"bound_time_s", "time_low_s"}.isdisjoint(table.names)


def note_ignored(source: str, columns: Sequence[str]) -> None:
    if columns:
        named = series(name[:40] for name in columns[:_MOST_NAMED])
        if len(columns) > _MOST_NAMED:
            named = series((named, _("and {count} more", count=len(columns) - _MOST_NAMED)))
        add_note(
            _("Ignored columns of {file}: {names}.", file=source or _("the table"), names=named)
        )


def _likeliest(row: InputRow) -> Operation:
    """Picks the operation that has most of the row's sizes. A tie goes to one that lacks none."""

    def evidence(candidate: Operation) -> tuple[int, int]:
        given = sum(name in row.cells for name in candidate.problem.SIZES)
        return given, given - len(candidate.problem.SIZES)

    return max(operations(), key=evidence)


def _op_of(row: InputRow, defaults: CaseDefaults) -> str:
    """Returns a row's operation: from its `op` or `kernel` column, the user, or its sizes."""
    if "op" in row.cells:
        return parse_op(row.text("op"))
    likeliest = _likeliest(row)
    implied = defaults.op or likeliest.implied_name
    if (kernel := row.cells.get("kernel")) is None:
        return implied or parse_op(row.text("op"))
    try:
        op = parse_op(kernel, "kernel")
    except InputError as error:
        # The column may name anyone's kernel. Then the sizes decide, but one size is not enough.
        if implied and (
            defaults.op or len(likeliest.problem.SIZES) > 1 or implied in kernel.lower()
        ):
            return implied
        raise in_column(error, "kernel") from None
    row.used.add("kernel")
    return op


def _measurement(
    row: InputRow, defaults: CaseDefaults, ours: bool, time_column: str
) -> Measurement:
    """Reads one row. Only rows that hwperf wrote may lack a time, or give fields like `watts`."""
    case = case_from_row(row, _op_of(row, defaults), defaults)
    fields = fields_from_row(row, Sample, Sample.model_fields.keys() - {"time_s"} if ours else ())
    if row.cells.get("correct", "").lower() in _VERDICTS:
        fields["correct"] = _VERDICTS[row.text("correct").lower()]
    column = next(
        (name for name in TIME_COLUMNS if name in row.cells), None if ours else time_column
    )
    if column:
        fields["time_s"] = row.positive(column) * TIME_COLUMNS[column]
    sample = validate(Sample, fields | {"timer": case.timer})
    return Measurement(case.problem, case.implementation, sample)


def _note_unless_ours(table: InputTable, ignored: Sequence[str]) -> None:
    if not is_ours(table):
        note_ignored(table.source, [name for name in ignored if name != "hardware"])


def measurements_in(table: InputTable, defaults: CaseDefaults) -> list[Measurement]:
    ours = is_ours(table)
    time_column = next((name for name in TIME_COLUMNS if name in table.names), "time_us")
    rows, ignored = table.convert(lambda row: _measurement(row, defaults, ours, time_column))
    _note_unless_ours(table, ignored)
    return rows


def another_operation() -> InputError:
    return InputError(_("these are the sizes of another operation; use `hwperf estimate --shapes`"))


def _case_of(row: InputRow, defaults: CaseDefaults) -> Case[Any, Any]:
    if (op := defaults.op) is None:
        return with_label_and_count(case_from_row(row, _op_of(row, defaults), defaults), row)
    named, other = op, _likeliest(row)
    with suppress(InputError):  # an unknown name is no sign of another operation
        named = _op_of(row, defaults)
    has_other_sizes = other is not operation(op) and other.problem.SIZES.keys() <= row.cells.keys()
    if not is_variant(named, op) or has_other_sizes:
        raise another_operation()
    return case_from_row(row, named, defaults)


def cases_in(table: InputTable, defaults: CaseDefaults) -> list[Case[Any, Any]]:
    """Returns each row's case. If `defaults` names an operation, every row must be of that one."""
    cases, ignored = table.convert(lambda row: _case_of(row, defaults))
    _note_unless_ours(table, ignored)
    return cases
