"""The operations that make, reshape, multiply and reduce whole blocks."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hwperf.interpreter.dtypes import from_bits, held_as, rounded, stored_as
from hwperf.ir.ttir import Operation, Value
from hwperf.model.arrays import Array

Combine = Callable[[Sequence[Array], Sequence[Array]], list[Array]]


def filled(values: Array, shape: Sequence[int]) -> Array:
    """Stretches the axes of length 1 to the block's full shape, without copying."""
    return np.broadcast_to(values, (len(values), *shape))


def _each_program(values: Array, result: Value) -> Array:
    return values.reshape(-1, *(1,) * len(result.shape))


def _constant(operation: Operation) -> Array:
    result = operation.results[0]
    text = re.findall(r"(?:dense<)?([^\s<>]+)", operation.text)[0]
    if text.startswith("0x"):  # the bits of a float that has no decimal form, such as -inf
        bits = np.array([int(text, 16)], np.uint64).astype(f"u{result.element_bytes}")
        return _each_program(
            from_bits(bits.view(stored_as(result.element)), result.element), result
        )
    number = float(text) if result.is_float else int({"true": "1", "false": "0"}.get(text, text))
    return _each_program(rounded(np.array([number]), result.element), result)


def _poison(operation: Operation) -> Array:
    """The compiler uses this for a variable that is never read."""
    result = operation.results[0]
    return _each_program(np.zeros(1, int if result.is_pointer else held_as(result.element)), result)


def _range(operation: Operation) -> Array:
    start = int(operation.attribute("start"))
    return np.arange(start, start + operation.results[0].size, dtype="i4")[None]


def _reshape(operation: Operation, x: Array) -> Array:
    return filled(x, operation.operands[0].shape).reshape(-1, *operation.results[0].shape)


def _transpose(operation: Operation, x: Array) -> Array:
    order = re.findall(r"array<i32: ([^>]*)", operation.text)[0].split(",")
    return x.transpose(0, *(int(axis) + 1 for axis in order))


def _both_filled(operation: Operation, a: Array, b: Array) -> list[Array]:
    return list(np.broadcast_arrays(*(filled(x, operation.operands[0].shape) for x in (a, b))))


def _dot(operation: Operation, a: Array, b: Array, total: Array) -> Array:
    """Sums in fp32 or better. fp32 operands keep all their bits, where tf32 would drop 13."""
    left, right, result = *operation.operands[:2], operation.results[0]
    exact = held_as(result.element) if result.is_float else np.dtype(float)
    a, b = (filled(x, of.shape).astype(exact, order="C") for x, of in ((a, left), (b, right)))
    return rounded(a @ b + total, result.element)


def _gather(operation: Operation, source: Array, indices: Array) -> Array:
    source, indices = (
        filled(x, of.shape) for x, of in zip((source, indices), operation.operands, strict=True)
    )
    axis = int(operation.attribute("axis")) + 1
    return np.take_along_axis(source, np.clip(indices, 0, source.shape[axis] - 1), axis)


def _histogram(operation: Operation, x: Array, mask: Array | bool = True) -> Array:
    bins, x = operation.results[0].size, filled(x, operation.operands[0].shape)
    counted = np.where((x >= 0) & (x < bins) & mask, x, bins)
    return np.array([np.bincount(row, minlength=bins + 1)[:bins] for row in counted], "i4")


def _descriptor(operation: Operation, address: Array, *sizes: Array) -> Array:
    """A descriptor is an array of its address, its padding, its shape and its strides."""
    pads_with_nan = np.array([operation.attribute("padding") in ("2", "nan")])
    return np.stack(np.broadcast_arrays(address, pads_with_nan, *sizes), axis=1)


BLOCK_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "arith.constant": _constant,
    "ub.poison": _poison,
    "tt.make_range": _range,
    "tt.splat": lambda operation, x: _each_program(x, operation.results[0]),
    "tt.unsplat": lambda operation, x: x.reshape(-1),
    "tt.broadcast": lambda operation, x: x,
    "tt.expand_dims": lambda operation, x: np.expand_dims(x, int(operation.attribute("axis")) + 1),
    "tt.reshape": _reshape,
    "tt.trans": _transpose,
    "tt.join": lambda operation, a, b: np.stack(_both_filled(operation, a, b), axis=-1),
    "tt.cat": lambda operation, a, b: np.concatenate(_both_filled(operation, a, b), axis=1),
    "tt.split": lambda operation, x: [x[..., 0], x[..., -1]],
    "tt.dot": _dot,
    "tt.gather": _gather,
    "tt.histogram": _histogram,
    "tt.make_tensor_descriptor": _descriptor,
}


def _axis_first(operation: Operation, blocks: Sequence[Array]) -> list[Array]:
    axis, shape = int(operation.attribute("axis")) + 1, operation.operands[0].shape
    return [
        np.moveaxis(x, axis, 0) for x in np.broadcast_arrays(*(filled(x, shape) for x in blocks))
    ]


def reduce(operation: Operation, blocks: Sequence[Array], combine: Combine) -> list[Array]:
    """Combines neighbours in pairs, until one element is left along the axis."""
    blocks = _axis_first(operation, blocks)
    while (length := len(blocks[0])) > 1:
        pairs = combine([x[: length - 1 : 2] for x in blocks], [x[1::2] for x in blocks])
        left_over = [x[length - length % 2 :] for x in blocks]
        blocks = [np.concatenate(parts) for parts in zip(pairs, left_over, strict=True)]
    return [x[0] for x in blocks]


def scan(operation: Operation, blocks: Sequence[Array], combine: Combine) -> list[Array]:
    """Combines each element with the one 1, 2, 4, ... places earlier (Hillis and Steele's scan)."""
    direction = -1 if operation.attribute("reverse") == "true" else 1
    blocks, distance = [x[::direction].copy() for x in _axis_first(operation, blocks)], 1
    while distance < len(blocks[0]):
        later = combine([x[:-distance] for x in blocks], [x[distance:] for x in blocks])
        for x, combined in zip(blocks, later, strict=True):
            x[distance:] = combined
        distance *= 2
    return [np.moveaxis(x[::direction], 0, int(operation.attribute("axis")) + 1) for x in blocks]


def described_block(
    block: Value, descriptor: Array, indices: Sequence[Array]
) -> tuple[Array, Array, Array]:
    """Returns the addresses of a descriptor's block, which of them are inside, and the padding."""
    rank = len(indices)
    shape = (1,) * (rank - len(block.shape)) + block.shape
    address, pads_with_nan, *sizes = (x.reshape(-1, *(1,) * rank) for x in descriptor.T)
    inside = np.ones_like(address, bool)
    for axis, first in enumerate(indices):
        along = np.arange(shape[axis]).reshape(-1, *(1,) * (rank - 1 - axis))
        place = first.reshape(-1, *(1,) * rank) + along
        address = address + place * sizes[rank + axis] * block.element_bytes
        inside = inside & (place >= 0) & (place < sizes[axis])
    padding = np.where(pads_with_nan, np.nan, 0).astype(held_as(block.element))
    return address, inside, padding
