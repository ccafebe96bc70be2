"""Attention: prefill, decode and backward, fused or naive."""

from hwperf.ops.attention.families import FAMILIES, NAIVE
from hwperf.ops.attention.model import AttentionPredictor
from hwperf.ops.attention.naive import NaivePredictor
from hwperf.ops.attention.plot import panels
from hwperf.ops.attention.problem import Attention, AttentionKernel
from hwperf.ops.bench import Bench
from hwperf.ops.operation import Operation


def _bench() -> type[Bench]:
    from hwperf.ops.attention.bench import AttentionBench

    return AttentionBench


OPERATION = Operation(
    problem=Attention,
    implementation=AttentionKernel,
    families=FAMILIES,
    predictor=AttentionPredictor,
    other_predictors={NAIVE: NaivePredictor},
    implied_name="attention",
    panels=panels,
    steady_from=2048,
    bench=_bench,
)
