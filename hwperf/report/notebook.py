"""API results as HTML tables, for a notebook."""

from collections.abc import Callable
from typing import Any

from hwperf.model.comm import CommEstimate
from hwperf.model.elementwise import StreamEstimate
from hwperf.model.instruction_energy import InstructionEnergy
from hwperf.model.launch import Launch
from hwperf.model.matmul import MatmulEstimate
from hwperf.model.overlap import Overlap
from hwperf.model.peak import Peak
from hwperf.model.result import Result, Results
from hwperf.model.roofline import Roofline
from hwperf.model.tile import TileAnalysis
from hwperf.report import formats
from hwperf.report.document import Report
from hwperf.report.views import add, comm, energy, launch, matmul, overlap, peak, roofline, tile

_VIEWS: dict[type, Callable[[list[Any]], Report]] = {
    Peak: peak.view,
    Roofline: roofline.view,
    InstructionEnergy: energy.view,
    TileAnalysis: tile.view,
    Launch: lambda results: launch.view(*results),
    MatmulEstimate: matmul.view,
    StreamEstimate: add.view,
    CommEstimate: comm.view,
    Overlap: lambda results: overlap.view(*results),
}


def to_html(result: Result) -> str:
    results = list(result) if isinstance(result, Results) else [result]
    return (
        formats.to_html(_VIEWS[type(results[0])](results).pages) if results else "<p>No rows.</p>"
    )
