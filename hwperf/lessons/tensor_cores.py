"""The tensor-core story for one chip."""

from dataclasses import replace

from hwperf.api import bounds
from hwperf.basics.groups import distinct
from hwperf.basics.messages import N_, _
from hwperf.calculators.tile.config import LECTURE_TILES
from hwperf.evaluate.borrowing import lookup_for
from hwperf.evaluate.calibration import CalibrationLike
from hwperf.evaluate.compare import compare
from hwperf.evaluate.sources import excerpt
from hwperf.evaluate.views import measured
from hwperf.hardware.catalogue import load
from hwperf.hardware.schema import Hardware
from hwperf.report.document import Report
from hwperf.report.result import Results

_FORERUNNERS = ("V100", "A100")
_PARTS = {
    "peak": (
        N_("Where the peak comes from"),
        N_(
            "A peak is a product: cores, matrix units in a core, multiply-adds a clock, two FLOPs "
            "for each, and the clock."
        ),
    ),
    "energy": (
        N_("Why matrix instructions save energy"),
        N_(
            "The math costs the same in every row. A larger instruction reads each operand once "
            "for many multiply-adds, and is fetched once for all of them."
        ),
    ),
    "tile": (
        N_("How to feed them"),
        N_(
            "A block loads a strip of A and a strip of B and multiplies every pair. A larger tile "
            "does more work for each byte, until it no longer fits on the core."
        ),
    ),
    "device": (
        N_("What a real device did"),
        N_("Launch costs, partial waves and the power cap keep real kernels below the peak."),
    ),
}


def _real_device(hw: Hardware, calibration: CalibrationLike) -> Report:
    recorded, recording = excerpt(hw)
    lookup = lookup_for(recorded, calibration if recorded is hw else None)
    report = measured.report(recording, recorded, compare(recorded, recording.rows, lookup))
    if recorded is hw:
        return report
    return report.with_notes(
        [_("No recording of {chip} is shipped, so this is another chip.", chip=hw.name)]
    )


def lesson(hw: Hardware, calibration: CalibrationLike) -> Report:
    """Each part shows its first table alone, so that it fits a screen."""
    chips = distinct([*map(load, _FORERUNNERS), hw])
    reports = {
        "peak": Results(bounds.peak(c, dtype=c.matmul_dtype())[0] for c in chips).report(),
        "energy": bounds.energy(hw).report(),
        "tile": Results(bounds.tile(shape, hw=hw) for shape in LECTURE_TILES).report(),
        "device": _real_device(hw, calibration),
    }
    pages = []
    for number, (part, report) in enumerate(reports.items(), 1):
        (heading, intro), page = _PARTS[part], report.pages[0]
        table = replace(page.tables[0], caption=page.title)
        title = _("{number}. {heading}", number=number, heading=_(heading))
        pages.append(replace(page, title=title, intro=_(intro), tables=[table]))
    rows = [{"part": part} | row for part, report in reports.items() for row in report.rows]
    return Report(rows, pages, paged=True)
