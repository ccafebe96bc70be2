"""These tests check a reduction's estimate."""

import hwperf
from tests.conftest import BANDWIDTH


def test_a_reduction_with_few_results_is_shared_among_blocks():
    """One block would take milliseconds."""
    for shape, along in (("1x2^26", "rows"), ("2^18x256", "columns"), ("8192x8192", "rows")):
        estimate = hwperf.reduction(shape, along=along)
        assert 1 < estimate.time_s / (2**28 / BANDWIDTH) < 3
