"""CSV files as spreadsheets save them: any delimiter, a title on top, decimal commas."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.numerals import decimal_mark_of, parse_count, parse_number, tidy
from hwperf.basics.words import key_of

T = TypeVar("T")
_HEADER_SEARCH_LINES = 50
_TOTALS = frozenset(("total", "totals", "grand total", "合计", "总计"))  # a spreadsheet's last row
_BLANKS = frozenset(("", "-", "na", "n/a", "#n/a", "nan", "none", "null"))


@dataclass(frozen=True)
class Row:
    """One line's cells by column name. Empty cells are absent."""

    cells: dict[str, str]
    decimal: str | None
    likely_decimal: str | None

    def text(self, column: str) -> str:
        if column not in self.cells:
            raise InputError(f"column {column} has no value")
        return self.cells[column]

    def count(self, column: str, most: int, least: int = 1) -> int:
        text = self.text(column)
        if self.decimal is None and self.likely_decimal and re.fullmatch(r"\d{1,3}\.000", text):
            raise InputError(f"column {column}: {quoted(text)} is ambiguous; leave the point out")
        return parse_count(text, f"column {column}", most, least, self.decimal)

    def positive(self, column: str) -> float:
        text = self.text(column)
        try:
            mark = self.decimal or (self.likely_decimal if "," in text else None)
            number = parse_number(text, mark)
        except InputError as error:
            raise InputError(f"column {column}: {error}") from None
        if not 1e-15 <= number <= 1e24:
            cause = "must be above zero" if number <= 0 else "is out of range"
            raise InputError(f"column {column}: {text} {cause}")
        return number


def _column_name(cell: str) -> str:
    """`Time (µs)` and `time_us` are the same column."""
    return re.sub(r"[\W_]+", "_", key_of(cell).replace("μ", "u")).strip("_")


def _reader(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, [tidy(cell) for cell in cells]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: broken CSV ({error})") from None


def _find_header(
    lines: list[str], needs: Collection[Collection[str]]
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
            if any(set(need) <= set(names) for need in needs):
                # With one column there is no delimiter, and a comma belongs to the number.
                return index, delimiter if len(names) > 1 else "\t", names
    wanted = " or ".join(",".join(need) for need in islice(needs, 3))
    raise InputError(f"found no header row with the columns {wanted}")


def _cells(
    body: str, delimiter: str, names: list[str], first_line: int, columns: Collection[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    for number, cells in _reader("\n" * first_line + body, delimiter):
        if not any(cells) or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if cells[0].lower().rstrip(":") in _TOTALS:
            continue
        if any(cells[len(names) :]):
            raise InputError(
                f"line {number}: {len(cells)} cells under {len(names)} columns; "
                "put quotes around numbers that hold a comma"
            )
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
) -> list[T]:
    """Convert each data row. The header is the first line that holds one of the sets in `needs`.

    Only `columns` are read. Errors name the file and the line.
    """
    try:
        lines = text.split("\n", _HEADER_SEARCH_LINES)
        index, delimiter, names = _find_header(lines, needs)
        if twice := sorted({n for n in names if n in columns and names.count(n) > 1}):
            raise InputError(f"line {index + 1}: column {twice[0]} appears twice")
        rows = list(_cells("\n".join(lines[index + 1 :]), delimiter, names, index + 1, columns))
        if not rows:
            raise InputError("there are no rows under the header")
        marks = {decimal_mark_of(cell) for _, cells in rows for cell in cells.values()} - {None}
        decimal = marks.pop() if len(marks) == 1 else None
        # Spreadsheets write semicolons in the countries where the comma is the decimal mark.
        likely = "," if delimiter == ";" else None
        return [_convert(convert, Row(cells, decimal, likely), line) for line, cells in rows]
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _convert(convert: Callable[[Row], T], row: Row, line: int) -> T:
    try:
        return convert(row)
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None
