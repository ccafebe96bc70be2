"""The ways to fuse a collective with a matmul."""

from hwperf.basics.keywords import Keyword


class OverlapPattern(Keyword):
    ALL_GATHER_GEMM = "all-gather-gemm"
    GEMM_REDUCE_SCATTER = "gemm-reduce-scatter"
    GEMM_ALL_REDUCE = "gemm-all-reduce"


COLLECTIVES = {
    OverlapPattern.ALL_GATHER_GEMM: "all-gather",
    OverlapPattern.GEMM_REDUCE_SCATTER: "reduce-scatter",
    OverlapPattern.GEMM_ALL_REDUCE: "all-reduce",
}
