"""How Triton's element types are held in numpy. A float of 16 or 8 bits is held as a float32."""

from typing import Any

import numpy as np
import torch

from hwperf.model.arrays import Array

_NARROW_FLOATS = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f8E5M2": torch.float8_e5m2,
    "f8E4M3FN": torch.float8_e4m3fn,
    "f8E5M2FNUZ": torch.float8_e5m2fnuz,
    "f8E4M3FNUZ": torch.float8_e4m3fnuz,
}
_HELD = {"i1": "?", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8", "f32": "f4", "f64": "f8"}


def held_as(element: str) -> np.dtype[Any]:
    return np.dtype(_HELD.get(element, "f4"))


def stored_as(element: str) -> np.dtype[Any]:
    """Returns the numpy type that has an element's bits as they lie in memory."""
    narrow = _NARROW_FLOATS.get(element)
    return np.dtype(f"i{narrow.itemsize}") if narrow else held_as(element)


def as_tensor(values: Array) -> torch.Tensor:
    return torch.from_numpy(np.require(values, requirements=["C", "W"]))


def from_bits(bits: Array, element: str) -> Array:
    if narrow := _NARROW_FLOATS.get(element):
        return np.asarray(as_tensor(bits).view(narrow).float())
    return bits


def to_bits(values: Array, element: str) -> Array:
    """Rounds to the nearest. An 8-bit float saturates, as Triton's conversion does on a GPU."""
    if (narrow := _NARROW_FLOATS.get(element)) is None:
        return values.astype(held_as(element), copy=False)
    if narrow.itemsize == 1:
        values = np.clip(values, torch.finfo(narrow).min, torch.finfo(narrow).max)
    integer = torch.int8 if narrow.itemsize == 1 else torch.int16
    return np.asarray(as_tensor(values).to(narrow).view(integer))


def rounded(values: Array, element: str) -> Array:
    """Returns the values as that type holds them: floats are rounded, and integers wrap around."""
    return from_bits(to_bits(values, element), element)


def towards_zero(values: Array, element: str) -> Array:
    """Rounds floats towards zero. Where the nearest is too large, the one before it is right."""
    bits = unsigned(to_bits(values, element))
    too_large = np.abs(from_bits(bits.view(stored_as(element)), element)) > np.abs(values)
    return from_bits((bits - too_large.astype(bits.dtype)).view(stored_as(element)), element)


def unsigned(values: Array) -> Array:
    return values if values.dtype == bool else values.view(f"u{values.itemsize}")
