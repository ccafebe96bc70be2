"""Collectives among several chips."""

from hwperf.ops.collective.model import COLLECTIVE, CollectivePredictor
from hwperf.ops.collective.nccl_log import read_log
from hwperf.ops.collective.problem import Collective, CollectiveLibrary
from hwperf.ops.common.operation import Operation

OPERATION = Operation(
    problem=Collective,
    implementation=CollectiveLibrary,
    families=(COLLECTIVE,),
    predictor=CollectivePredictor,
    bench="hwperf.ops.collective.bench:CollectiveBench",
    read_log=read_log,
)
