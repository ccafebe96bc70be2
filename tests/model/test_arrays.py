"""These tests check the soft maximum, and the records of arrays that estimates are worked in."""

from dataclasses import dataclass

import numpy as np
import pytest
from pytest import approx

from hwperf.model.arrays import column, each_case, smooth_max, stacked, take


@dataclass
class Pair:
    first: object
    second: object


@pytest.mark.parametrize(
    ("exponent", "terms", "expected"),
    [
        (1.0, (3, 4), 3 + 4),
        (2.0, (3, 4), 5),
        (2.0, (4e-9, 3e-9), 5e-9),
        (3.0, (3, 5, 4), 6),  # 27 + 125 + 64 is 216.
        (3.0, (2, 3), (8 + 27) ** (1 / 3)),
        (4.0, (2, 3), (16 + 81) ** (1 / 4)),
        (4.0, (2, 3, 1), (16 + 81 + 1) ** (1 / 4)),
        (5.0, (2, 3), (32 + 243) ** (1 / 5)),
        (2.0, (0, 0), 0),
    ],
)
def test_the_soft_maximum_is_the_root_of_the_summed_powers(exponent, terms, expected):
    assert smooth_max(exponent, *map(np.float64, terms)) == approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("candidates", "kept"),
    [
        ([[1, 2, 3], [4, 5, 6]], [[2], [4]]),
        ([[1, 2], [3, 4]], [[2], [3]]),
        ([[1, 2, 3]], [[2], [1]]),  # Both cases have the same candidates.
    ],
)
def test_each_case_keeps_its_chosen_candidate(candidates, kept):
    chosen = take(Pair(np.array(candidates), column([7, 8])), np.array([1, 0]))
    assert (chosen.first.tolist(), chosen.second.tolist()) == (kept, [[7], [8]])


def test_records_are_stacked_into_arrays_and_come_apart_again():
    records = [Pair(1, 5), Pair(2, 5), Pair(1, 5)]
    assert stacked(records).first.tolist() == [1, 2, 1]
    assert list(each_case(stacked(records), 3)) == records
    assert list(each_case(stacked(records[:1]), 1)) == records[:1]
