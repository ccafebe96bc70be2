"""`lecture`: the ordinary commands' reports, each under a few words of introduction."""

from collections.abc import Sequence
from dataclasses import replace

from hwperf.report.document import Page, Report

PARTS = {
    "peak": (
        "Where the peak comes from",
        "A peak is a product: cores, matrix units in a core, multiply-adds a clock, two FLOPs for "
        "each, and the clock.",
    ),
    "energy": (
        "Why matrix instructions save energy",
        "The math costs the same in every row. A larger instruction reads each operand once for "
        "many multiply-adds, and is fetched once for all of them.",
    ),
    "tile": (
        "How to feed them",
        "A block loads a strip of A and a strip of B and multiplies every pair. A larger tile does "
        "more work for each byte, until it no longer fits on the core.",
    ),
    "device": (
        "What a real device did",
        "Launch costs, partial waves and the power cap keep real kernels below the peak.",
    ),
}


def view(parts: Sequence[tuple[str, Report]]) -> Report:
    """Each part shows its first table alone, so that it fits a screen."""
    pages: list[Page] = []
    for number, (part, report) in enumerate(parts, 1):
        (heading, intro), page = PARTS[part], report.pages[0]
        table = replace(page.tables[0], caption=page.title)
        pages.append(replace(page, title=f"{number}. {heading}", intro=intro, tables=[table]))
    return Report([{"part": part} | row for part, report in parts for row in report.rows], pages)
