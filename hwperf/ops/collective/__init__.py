"""Collectives among several chips."""

from hwperf.ops.bench import Bench
from hwperf.ops.collective.model import COLLECTIVE, CollectivePredictor
from hwperf.ops.collective.nccl_log import read_log
from hwperf.ops.collective.plot import panels
from hwperf.ops.collective.problem import Collective, CollectiveLibrary
from hwperf.ops.operation import Operation


def _bench() -> type[Bench]:
    from hwperf.ops.collective.bench import CollectiveBench

    return CollectiveBench


OPERATION = Operation(
    problem=Collective,
    implementation=CollectiveLibrary,
    families=(COLLECTIVE,),
    predictor=CollectivePredictor,
    bench=_bench,
    read_log=read_log,
    panels=panels,
)
