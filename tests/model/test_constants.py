"""These tests check where a family's constants start, and the range that they give an estimate."""

import pytest

from hwperf.model.constants import Band, Basis, Constant, Constants, Family, Origin

FAMILY = Family(
    name="made-up",
    title="made-up",
    constants={
        "needed": Constant(3, 1, 9),
        "fitted": Constant(4, 1, 9, optional=True),
        "unused": Constant(5, 1, 9, optional=True),
    },
    fitted=("fitted",),
)


def test_an_optional_constant_that_is_not_fitted_is_switched_off():
    assert FAMILY.start_values() == {"needed": 3, "fitted": 4, "unused": 0}


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(0.5, 1.5, (5, 15)), (1.25, 1.5, (10, 15)), (0.5, 0.75, (5, 10))]
)
def test_a_range_scales_the_estimate_and_always_holds_it(low, high, expected):
    constants = Constants(FAMILY, {}, Origin(Basis.OWN), {"cold": Band(9, 0.1, low, high)})
    assert constants.interval(10, "cold") == expected


def test_constants_are_validated_within_one_node_only():
    constants = Constants(FAMILY, {}, Origin(Basis.OWN), validated=frozenset({"stream"}))
    assert [bool(constants.for_nodes(nodes).validated) for nodes in (1, 2)] == [True, False]
