"""A sample of programs stands for the whole grid."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hwperf.launches.sampling import sample_of

GRIDS = st.tuples(st.integers(1, 99_999), st.integers(1, 70), st.integers(1, 5))


def test_a_small_grid_is_taken_whole():
    assert sample_of((2, 3, 1), 1024) == dict.fromkeys(range(6), 1)


@given(GRIDS, st.sampled_from([1e4, 1e5, 1e6]))
def test_the_weights_add_up_to_the_grid_and_its_edges_are_there(grid, elements_each):
    shares, (x, y, z) = sample_of(grid, elements_each), grid
    assert sum(shares.values()) == pytest.approx(math.prod(grid))
    assert (min(shares), max(shares)) == (0, x * y * z - 1)
    assert {x - 1, x * (y - 1), x * y * (z - 1)} <= set(shares)


def test_of_huge_programs_the_first_and_the_last_stand_for_all():
    assert sample_of((132, 1, 1), 1e9) == {0: 66, 131: 66}


def test_a_larger_grid_has_no_larger_sample():
    assert len(sample_of((10**8, 1, 1), 4096)) <= 1.05 * len(sample_of((10**5, 1, 1), 4096))


def test_the_sample_is_spread_along_each_axis():
    """A causal mask gives work in proportion to the id, whose mean is half of the last one."""
    shares = sample_of((1000, 300, 1), 4096)
    means = [
        sum(share * axis(program) for program, share in shares.items()) / 300_000
        for axis in (lambda program: program % 1000, lambda program: program // 1000)
    ]
    assert means == pytest.approx([999 / 2, 299 / 2], rel=0.01)
    assert shares == sample_of((1000, 300, 1), 4096)
