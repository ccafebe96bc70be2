"""These tests check the estimate for elementwise work."""

import pytest

import hwperf
from tests.round_numbers import CHIP, assert_fields


def test_only_contiguous_elementwise_work_reaches_the_bandwidth():
    def share(**options):
        estimate = hwperf.elementwise(2**26, dtype="bf16", **options)
        return estimate.bound_time_s / estimate.time_s

    assert share() > 0.8 > 0.6 > share(pattern="strided") > share(pattern="transposed")


@pytest.mark.parametrize(
    ("settings", "each"),
    [
        ({}, 8),
        ({"out_dtype": "bf16"}, 4),
        ({"pattern": "strided"}, 2),
        ({"pattern": "transposed", "dtype": "bf16"}, 4),
    ],
)
def test_each_of_128_threads_takes_a_few_elements(settings, each):
    plan = hwperf.elementwise(128 * 80, hw=CHIP, **settings).plan
    assert_fields(plan, threads=128, steps=each, blocks=80 / each)


def test_a_fill_waits_for_no_load_and_converts_nothing():
    plan = hwperf.elementwise(128 * 80, inputs=0, out_dtype="bf16", hw=CHIP).plan
    assert_fields(plan, steps=0, read_bytes=0, blocks=80 / 8)
