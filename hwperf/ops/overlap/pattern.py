"""The ways to fuse a collective with a matmul."""

from hwperf.basics.words import Keyword


class Pattern(Keyword):
    ALL_GATHER_GEMM = "all-gather-gemm"
    GEMM_REDUCE_SCATTER = "gemm-reduce-scatter"
    GEMM_ALL_REDUCE = "gemm-all-reduce"


COLLECTIVES = {
    Pattern.ALL_GATHER_GEMM: "all-gather",
    Pattern.GEMM_REDUCE_SCATTER: "reduce-scatter",
    Pattern.GEMM_ALL_REDUCE: "all-reduce",
}
