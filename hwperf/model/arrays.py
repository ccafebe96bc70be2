"""Helpers for estimating many cases at once with numpy arrays.

A record is a dataclass of a formula's terms. It is generic in `N`: its fields are arrays for a
batch of cases, and floats for a single case.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from itertools import repeat
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
N = TypeVar("N", Array, float)
Terms = TypeVar("Terms")


def smooth_max(exponent: Array | float, a: Array, b: Array, *more: Array) -> Array:
    """Combines the times of resources that work at once. `--explain` calls this `soft`.

        soft(p, a, b) = (a^p + b^p)^(1/p)

    This is the p-norm. At p = 1 it is the sum (no overlap), and as p grows it nears the maximum
    (perfect overlap). It is a curve that suits measurements, not a simulation of the hardware.
    """
    # For p = 4, squares and square roots are several times faster than a general power.
    if isinstance(exponent, float) and exponent == 4 and not more:
        return np.asarray(np.sqrt(np.sqrt(np.square(a * a) + np.square(b * b))))
    # Dividing by the largest term keeps every power at most 1, so none can overflow.
    largest, others = a, []
    for term in (b, *more):
        others.append(np.minimum(largest, term))
        largest = np.maximum(largest, term)
    scale = 1 / np.maximum(largest, 1e-30)
    rest = sum((other * scale) ** exponent for other in others)
    return np.asarray(largest * (1 + rest) ** (1 / exponent))


def vector(values: Iterable[float]) -> Array:
    return np.fromiter(values, float)


def column(values: Iterable[float]) -> Array:
    """Returns a column with one row per case, which broadcasts over the candidate kernels."""
    return vector(values)[:, None]


def _field_values(terms: Any) -> list[Any]:
    return [getattr(terms, item.name) for item in fields(terms)]


def _pick_columns(array: Array, columns: Array) -> Array:
    if array.shape[1] == 1:  # the value is the same for every candidate
        return array
    rows = np.arange(len(columns)) if len(array) > 1 else 0
    chosen: Array = array[rows, columns][:, None]
    return chosen


def take(terms: Terms, columns: Array) -> Terms:
    """Keeps one candidate kernel per case: row i of each field keeps column `columns[i]`."""
    return type(terms)(*(_pick_columns(array, columns) for array in _field_values(terms)))


def stacked(records: Sequence[Any]) -> Any:
    """Joins several records of floats into one record of arrays."""
    return type(records[0])(*map(vector, zip(*map(_field_values, records), strict=True)))


def _per_case(member: Any, count: int) -> Iterable[Any]:
    if is_dataclass(member):
        return each_case(member, count)
    values: list[float] = member.ravel().tolist()
    # A value that all cases share is stored once, which saves memory on long input files.
    return repeat(values[0], count) if values.count(values[0]) == len(values) else values


def each_case(terms: Any, count: int) -> Iterator[Any]:
    """Splits a record of arrays into `count` records of floats, one for each case."""
    return map(type(terms), *(_per_case(member, count) for member in _field_values(terms)))
