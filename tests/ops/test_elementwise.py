"""These tests check the estimate for elementwise work."""

import hwperf


def test_only_contiguous_elementwise_work_reaches_the_bandwidth():
    def share(**options):
        estimate = hwperf.elementwise(2**26, dtype="bf16", **options)
        return estimate.bound_time_s / estimate.time_s

    assert share() > 0.8 > 0.6 > share(pattern="strided") > share(pattern="transposed")
