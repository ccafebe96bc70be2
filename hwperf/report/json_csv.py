"""Writes a report's rows as JSON or CSV, for programs to read."""

import csv
import io
import json

from hwperf.report.document import Report


def to_json(report: Report) -> str:
    steps = [
        {"of": derivation.title, "name": step.name, "formula": step.formula}
        | {"terms": {name: term[0] for name, term in step.terms.items()}}
        | {"value": step.value, "unit": step.unit}
        for page in report.pages
        for derivation in page.derivations
        for step in derivation.steps
    ]
    document = {"rows": report.rows, "notes": report.notes, **report.details}
    return json.dumps(document | ({"steps": steps} if steps else {}), allow_nan=False) + "\n"


def _csv_cell(value: object) -> object:
    """Formats a cell. Text that a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and value.lstrip()[:1] in ("=", "+", "-", "@"):
        return "'" + value
    return value


def to_csv(report: Report) -> str:
    rows = [*report.rows, *report.details.get("groups", ())]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(keys)
    writer.writerows([_csv_cell(row.get(key)) for key in keys] for row in rows)
    return text.getvalue()
