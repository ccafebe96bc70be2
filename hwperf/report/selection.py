"""Showing a part of a report: --brief, --title, --table, --rows and --columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hwperf.basics.errors import InputError, quoted, unknown
from hwperf.basics.groups import distinct
from hwperf.basics.keywords import key_of
from hwperf.basics.messages import _
from hwperf.report.document import Page, Report, Table
from hwperf.report.merging import side_by_side


def _numbered(word: str, count: int) -> list[int] | None:
    """The indices that `2` or `3-5` means. None for a word that is neither, or is out of range."""
    if not (match := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", word)):
        return None
    first, last = int(match[1]), int(match[2] or match[1])
    return list(range(first - 1, last)) if 1 <= first <= last <= count else None


def _words(choice: str) -> list[str]:
    return [word.strip() for word in re.split("[,，]", choice) if word.strip()] or [choice]


def _rows(choice: str | None, rows: Sequence[Sequence[object]]) -> list[int]:
    """By number, or by how a cell starts."""
    if choice is None:
        return list(range(len(rows)))

    def named(word: str) -> list[int]:
        start = re.compile(re.escape(word) + r"(?![A-Za-z0-9.,])", re.IGNORECASE)
        return [index for index, row in enumerate(rows) if any(start.match(str(x)) for x in row)]

    chosen = []
    for word in _words(choice):
        if not (found := _numbered(word, len(rows)) or named(word)):
            message = _("none of the {count:,} rows is {word}", count=len(rows), word=quoted(word))
            raise InputError(message).at("--rows")
        chosen += found
    return distinct(chosen)


def _columns(choice: str | None, names: Sequence[str]) -> list[int]:
    """By number, or by heading."""
    if choice is None:
        return list(range(len(names)))
    chosen, keys = [], [key_of(name).replace("_", "") for name in names]
    for word in _words(choice):
        named = [index for index, key in enumerate(keys) if key == key_of(word).replace("_", "")]
        if not (found := _numbered(word, len(names)) or named):
            raise unknown("--columns", word, [name or str(n) for n, name in enumerate(names, 1)])
        chosen += found
    return distinct(chosen)


def _with_groups(table: Table) -> list[list[str]]:
    """A first cell that is left empty repeats the one above."""
    rows: list[list[str]] = []
    for first, *others in table.cells:
        rows.append([first or (rows[-1][0] if rows else ""), *others])
    return rows


@dataclass(frozen=True, kw_only=True)
class Selection:
    brief: bool = False
    title: str | None = None
    table: str | None = None
    rows: str | None = None
    columns: str | None = None

    def _main(self, page: Page) -> list[Table]:
        """Tables with the main one's columns continue it, for other chips or kernels."""
        if self.table is None:
            main = page.tables[page.main : page.main + 1]
            return [t for t in page.tables if t in main or (any(t.headers) and t.is_like(*main))]
        numbers = [_numbered(word, len(page.tables)) for word in _words(self.table)]
        if None in numbers:
            message = _("give a number from 1 to {count}", count=len(page.tables))
            raise InputError(message).at("--table")
        return [page.tables[index] for each in numbers for index in each or ()]

    def _cut(self, tables: Sequence[Table]) -> list[Table]:
        """Rows are numbered through all of them."""
        every = [(n, row) for n, table in enumerate(tables) for row in _with_groups(table)]
        kept = [every[index] for index in _rows(self.rows, [row for _n, row in every])]
        found = []
        for n, table in enumerate(tables):
            rows = [row for own, row in kept if own == n] if self.rows else table.cells
            columns = _columns(self.columns, table.flat_headers)
            cells = [[row[column] for column in columns] for row in rows]
            found += [Table([table.headers[c] for c in columns], cells, table.caption)] * bool(rows)
        return found

    def for_people(self, report: Report) -> Report:
        pages = list(report.pages)
        if self.brief or self.table or self.rows or self.columns:
            pages = [replace(page.with_tables(self._main(page)), main=0) for page in pages]
        if self.brief:
            pages = list(side_by_side([replace(p, blocks=p.tables, notes=()) for p in pages]))
        if self.rows or self.columns:
            pages = [page.with_tables(self._cut(page.tables)) for page in pages]
        if self.title is not None:
            pages[0] = replace(pages[0], title=self.title)
        return replace(report, pages=pages)

    def for_programs(self, report: Report) -> Report:
        """In JSON and CSV, the columns are keys."""
        if not (self.rows or self.columns):
            return report
        keys = distinct(key for row in report.rows for key in row)
        keys = [keys[index] for index in _columns(self.columns, keys)]
        chosen = _rows(self.rows, [list(row.values()) for row in report.rows])
        rows = [report.rows[index] for index in chosen]
        return replace(report, rows=[{key: row[key] for key in keys if key in row} for row in rows])
