"""These tests check the estimate for a mixture of experts."""

from pytest import approx

import hwperf
from tests.conftest import BANDWIDTH


def test_experts_read_only_the_weights_that_get_a_token():
    one, many = (hwperf.experts((tokens, 4096, 14336, 8, 2)).time_s for tokens in (1, 16))
    assert many == approx(8 * 3 * 4096 * 14336 * 2 / BANDWIDTH, rel=0.3)
    assert many / one == approx(8 / 2, rel=0.2)
