"""Estimates price many cases at once, so their terms are arrays.

A record of terms is generic in `N`: it holds arrays for a batch, and floats for one case.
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


def vector(values: Iterable[float]) -> Array:
    return np.fromiter(values, float)


def column(values: Iterable[float]) -> Array:
    """One row for each case, to stand beside arrays that have a column for each candidate."""
    return vector(values)[:, None]


def smooth_max(exponent: Array | float, a: Array, b: Array, *more: Array) -> Array:
    """The p-norm: a sum at exponent 1 (no overlap), and the maximum as it grows (full overlap)."""
    if isinstance(exponent, float) and exponent == 4 and not more:  # several times faster than **
        return np.asarray(np.sqrt(np.sqrt(np.square(a * a) + np.square(b * b))))
    # Scaled by the largest term, whose own power is then 1 and which cannot overflow.
    largest, others = a, []
    for term in (b, *more):
        others.append(np.minimum(largest, term))
        largest = np.maximum(largest, term)
    scale = 1 / np.maximum(largest, 1e-30)
    rest = sum((other * scale) ** exponent for other in others)
    return np.asarray(largest * (1 + rest) ** (1 / exponent))


def _members(terms: Any) -> list[Any]:
    return [getattr(terms, item.name) for item in fields(terms)]


def _chosen(array: Array, columns: Array) -> Array:
    if array.shape[1] == 1:  # the same for every candidate
        return array
    rows = np.arange(len(columns)) if len(array) > 1 else 0
    chosen: Array = array[rows, columns][:, None]
    return chosen


def take(terms: Terms, columns: Array) -> Terms:
    """The record with one candidate of each row: row i keeps column `columns[i]`."""
    return type(terms)(*(_chosen(array, columns) for array in _members(terms)))


def stacked(records: Sequence[Any]) -> Any:
    """Records of floats, as one record of arrays."""
    return type(records[0])(*map(vector, zip(*map(_members, records), strict=True)))


def _values(member: Any, count: int) -> Iterable[Any]:
    if is_dataclass(member):
        return each_case(member, count)
    values: list[float] = member.ravel().tolist()
    # A long file's estimates are mostly floats, so those that are all alike are held once.
    return repeat(values[0], count) if values.count(values[0]) == len(values) else values


def each_case(terms: Any, count: int) -> Iterator[Any]:
    """A record of arrays for `count` cases, as that many records of floats."""
    return map(type(terms), *(_values(member, count) for member in _members(terms)))
