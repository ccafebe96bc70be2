"""These tests check what the predictors of all operations have in common."""

from operator import attrgetter

import pytest

import hwperf
from hwperf.ops.common.predictor import predictor_for


def estimate_of(spelling):
    (term,) = hwperf.estimate(spelling).terms
    return term.estimate


@pytest.mark.parametrize(
    "spelling",
    [
        "add:2^20",
        "matmul:999x512x4096",
        "attention:2x8x999x64",
        "conv:8x64x64x28x3",
        "softmax:999x999",
        "all-reduce:1MiBx8",
    ],
)
def test_a_fit_sees_the_time_that_the_estimate_gives(spelling):
    """`calibrate` takes a quicker path to the times, which must lead to the same answer."""
    e = estimate_of(spelling)
    predictor = predictor_for(e.problem.op)(e.hardware, [e.case])
    values = e.constants.values
    for each in (predictor, predictor.with_best_kernels(values)):
        assert each.times_s(values).tolist() == pytest.approx([e.time_s])


@pytest.mark.parametrize(
    ("spelling", "path", "count"),
    [
        ("attention:2x8x1x64,kv_heads=2", "problem.group", 8 // 2),
        ("attention:2x8x1x64,kv_heads=2", "plan.tiles", 2 * 2),
        ("conv:2x8x6x9x3,groups=2,stride=2", "problem.taps", 4 * 9),
        ("conv:2x8x6x9x3,groups=2,stride=2", "product.problem.m", 2 * 5 * 5),
        ("conv:2x8x6x9x3,groups=2,stride=2", "product.problem.n", 6 // 2),
        ("conv:2x8x6x9x3,groups=2,stride=2", "product.problem.k", 32 * 9),
        ("conv:2x8x6x8x1", "product.problem.n", 8 * 8),
        ("reduction:10x64", "problem.depth", 64),
        ("reduction:1x2^24", "plan.blocks", 132 * 2048 // 512),
        ("softmax:160x100", "plan.blocks", 160 // 8),
        ("softmax:160x100", "plan.held", 2 * 128 // 32),
        ("softmax:160x1024,block=1024", "plan.threads", 1024 // 16),
        ("all-gather:1MiBx16", "problem.local_ranks", 8),
    ],
)
def test_a_count_is_a_whole_number(spelling, path, count):
    """A float would be printed as 4.0 in the working, and could not index or size anything."""
    found = attrgetter(path)(estimate_of(spelling))
    assert (found, type(found)) == (count, int)
