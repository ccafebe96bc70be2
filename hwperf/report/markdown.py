"""Renders pages as Markdown."""

import re
from collections.abc import Iterator, Sequence

from hwperf.basics.messages import paragraph
from hwperf.report.derivation import Derivation
from hwperf.report.document import Listing, Page, Table, printable

_SPECIAL = re.compile(r"[\\`*\[\]<>|~$&#!^]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|^[-+=]")


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text))


def _markdown_parts(page: Page) -> Iterator[str]:
    yield f"### {_escaped(page.title)}"
    for block in page.text_blocks:
        if isinstance(block, Table):
            yield f"**{_escaped(block.caption)}**" if block.caption else ""
            rule = [":--" if left else "--:" for left in block.left]
            head, *body = (map(_escaped, row) for row in (block.flat_headers, *block.cells))
            yield "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *body))
        elif isinstance(block, Listing):
            yield "\n".join(f"    {printable(line)}" for line in block.lines)
        elif isinstance(block, Derivation):
            yield f"**{_escaped(block.title)}**"
            yield "\n".join(f"1. {_escaped(line)}" for line in block.text)
        else:
            yield _escaped(block.text)
    yield paragraph(*map(_escaped, page.verdict))
    yield "\n".join(f"- {_escaped(note)}" for note in page.notes)


def to_markdown(pages: Sequence[Page]) -> str:
    return "\n\n".join(part for page in pages for part in _markdown_parts(page) if part) + "\n"
