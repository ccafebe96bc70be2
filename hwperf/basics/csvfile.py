"""CSV files as spreadsheets save them: any delimiter, a title on top, decimal commas."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.messages import _, one_of
from hwperf.basics.numerals import decimal_mark_of, parse_count, parse_number, tidy
from hwperf.basics.words import key_of

T = TypeVar("T")
_HEADER_SEARCH_LINES = 50
_TOTALS = frozenset(("total", "totals", "grand total", "合计", "总计"))  # a spreadsheet's last row
_BLANKS = frozenset(("", "-", "na", "n/a", "#n/a", "<na>", "nan", "none", "null"))


@dataclass(frozen=True)
class Row:
    """One line's cells by column name. Empty cells are absent."""

    cells: dict[str, str]
    decimal: str | None = "."
    likely_decimal: str | None = None

    def text(self, column: str) -> str:
        if column not in self.cells:
            raise InputError(_("column {column} has no value", column=column))
        return self.cells[column]

    def count(self, column: str, most: int, least: int = 1) -> int:
        text = self.text(column)
        if self.decimal is None and self.likely_decimal and re.fullmatch(r"\d{1,3}\.000", text):
            message = _("{value} is ambiguous; leave the point out", value=quoted(text))
            raise _in_column(InputError(message), column)
        try:
            return parse_count(text, "", most, least, self.decimal)
        except InputError as error:
            raise _in_column(error, column) from None

    def positive(self, column: str) -> float:
        text = self.text(column)
        try:
            mark = self.decimal or (self.likely_decimal if "," in text else None)
            number = parse_number(text, mark)
            if number <= 0:
                raise InputError(_("must be above zero, not {value}", value=text))
            if not 1e-15 <= number <= 1e24:
                raise InputError(_("{value} is out of range", value=quoted(text)))
        except InputError as error:
            raise _in_column(error, column) from None
        return number


def _in_column(error: InputError, column: str) -> InputError:
    return error.at(_("column {column}", column=column))


def _column_name(cell: str) -> str:
    """`Time (µs)` and `time_us` are the same column."""
    return re.sub(r"[\W_]+", "_", key_of(cell).replace("μ", "u")).strip("_")


def _reader(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, [tidy(cell) for cell in cells]
    except csv.Error as error:
        raise InputError(_("broken CSV ({reason})", reason=error)).on_line(
            reader.line_num
        ) from None


def _find_header(
    lines: list[str], needs: Collection[Collection[str]], one_of_these: Collection[str]
) -> tuple[int, str, list[str]]:
    for index, line in enumerate(islice(lines, _HEADER_SEARCH_LINES)):
        splits = {
            delimiter: [
                _column_name(cell)
                for cell in next(csv.reader([line[:10_000]], delimiter=delimiter), [])
            ]
            for delimiter in ",;\t|"
        }
        for delimiter, names in splits.items():
            has_one = not one_of_these or not set(one_of_these).isdisjoint(names)
            if has_one and any(set(need) <= set(names) for need in needs):
                # With one column there is no delimiter, and a comma belongs to the number.
                return index, delimiter if len(names) > 1 else "\t", names
    wanted = one_of(",".join(need) for need in needs)
    if one_of_these:
        message = _(
            "found no header row with the columns {columns}, and with {others}",
            columns=wanted,
            others=one_of(one_of_these),
        )
        raise InputError(message)
    raise InputError(_("found no header row with the columns {columns}", columns=wanted))


def _cells(
    body: str, delimiter: str, names: list[str], first_line: int, columns: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    for number, cells in _reader("\n" * first_line + body, delimiter):
        if not any(cells) or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if cells[0].lower().rstrip(":") in _TOTALS:
            continue
        if any(cells[len(names) :]):
            message = _(
                "{cells} cells under {columns} columns; put quotes around numbers that hold a "
                "comma",
                cells=len(cells),
                columns=len(names),
            )
            raise InputError(message).on_line(number)
        if cells[0][:1].isalpha() and [_column_name(cell) for cell in cells] == names:
            continue  # the header again, where two files were joined
        pairs = zip(names, cells, strict=False)
        yield number, {n: cell for n, cell in pairs if n in columns and cell.lower() not in _BLANKS}


def read_rows(
    text: str,
    source: str,
    needs: Collection[Collection[str]],
    columns: Collection[str],
    convert: Callable[[Row], T],
    *,
    one_of_these: Collection[str] = (),
) -> list[T]:
    """Convert each data row. Only `columns` are read, and errors name the file and the line.

    The header is the first line that holds one of the sets in `needs`, and `one_of_these` too.
    """
    try:
        lines = text.split("\n", _HEADER_SEARCH_LINES)
        index, delimiter, names = _find_header(lines, needs, one_of_these)
        if twice := sorted({n for n in names if n in columns and names.count(n) > 1}):
            raise InputError(_("column {column} appears twice", column=twice[0])).on_line(index + 1)
        rows = list(_cells("\n".join(lines[index + 1 :]), delimiter, names, index + 1, columns))
        if not rows:
            raise InputError(_("there are no rows under the header"))
        marks = {decimal_mark_of(cell) for _line, cells in rows for cell in cells.values()} - {None}
        decimal = marks.pop() if len(marks) == 1 else None
        # Spreadsheets write semicolons in the countries where the comma is the decimal mark.
        likely = "," if delimiter == ";" else None
        return [_convert(convert, Row(cells, decimal, likely), line) for line, cells in rows]
    except InputError as error:
        raise error.at(source) from None


def _convert(convert: Callable[[Row], T], row: Row, line: int) -> T:
    try:
        return convert(row)
    except InputError as error:
        raise error.on_line(line) from None


def read_mappings(
    records: Iterable[Mapping[object, object]], convert: Callable[[Row], T]
) -> list[T]:
    """The same for rows that a program holds. Errors name the row, counting from 0."""
    found = []
    for index, record in enumerate(records):
        cells = {_column_name(str(name)): tidy(value) for name, value in record.items()}
        try:
            found.append(
                convert(Row({n: cell for n, cell in cells.items() if cell.lower() not in _BLANKS}))
            )
        except InputError as error:
            raise error.at(_("row {index}", index=index)) from None
    return found
