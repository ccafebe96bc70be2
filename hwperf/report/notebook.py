"""API results as HTML tables, for a notebook."""

from collections.abc import Callable
from typing import Any

from hwperf.model.comm import CommEstimate
from hwperf.model.elementwise import StreamEstimate
from hwperf.model.matmul import MatmulEstimate
from hwperf.model.overlap import Overlap
from hwperf.model.result import Result, Results
from hwperf.model.roofline import Roofline
from hwperf.report import formats
from hwperf.report.document import Report
from hwperf.report.views import add, comm, matmul, overlap, roofline

_VIEWS: dict[type, Callable[[list[Any]], Report]] = {
    Roofline: roofline.view,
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
