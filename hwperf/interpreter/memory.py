"""The tensors that a kernel can reach. Every access is checked before it touches them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from hwperf.interpreter.dtypes import from_bits, rounded, stored_as, to_bits, unsigned
from hwperf.model.arrays import Array

_ATOMICS: dict[str, Callable[[Array, Array], Array]] = {
    "add": np.add,
    "fadd": np.add,
    "max": np.maximum,
    "min": np.minimum,
    "umax": lambda a, b: np.where(unsigned(a) > unsigned(b), a, b),
    "umin": lambda a, b: np.where(unsigned(a) < unsigned(b), a, b),
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "exch": lambda old, new: new,
}


@dataclass(eq=False)
class Buffer:
    """One allocation, which a tensor shares with its views. Without `data`, it reads as zeros."""

    address: int
    size: int
    data: Array | None = None  # its bytes
    _undo: list[tuple[Array, Array, Array]] | None = field(default=None, repr=False)

    def holds(self, addresses: Array, element_bytes: int) -> Array:
        return (addresses >= self.address) & (addresses <= self.address + self.size - element_bytes)

    def _elements(self, addresses: Array, element: str) -> tuple[Array, Array]:
        """Returns the buffer as an array of that type, and the addresses as indices into it."""
        dtype = stored_as(element)
        if self.data is None:
            return np.zeros(1, dtype), np.zeros_like(addresses)
        whole = self.data[: self.size - self.size % dtype.itemsize].view(dtype)
        return whole, (addresses - self.address) >> (dtype.itemsize.bit_length() - 1)

    def read(self, addresses: Array, element: str) -> Array:
        whole, indices = self._elements(addresses, element)
        return from_bits(whole[indices], element)

    def write(self, addresses: Array, element: str, values: Array) -> None:
        whole, indices = self._elements(addresses, element)
        if self._undo is not None:
            self._undo.append((whole, indices, whole[indices]))
        whole[indices] = to_bits(values, element)

    def update(self, addresses: Array, element: str, how: str, values: Array) -> Array:
        """Applies atomics as if one after another, and returns the value that each one found."""
        order = np.argsort(addresses, kind="stable")
        addresses, combine = addresses[order], _ATOMICS[how]
        found, after = self.read(addresses, element), values[order]
        repeats = np.append(False, addresses[1:] == addresses[:-1])
        after[~repeats] = combine(found[~repeats], after[~repeats])
        distance = 1  # a scan within each run of equal addresses, as in `blocks.scan`
        while (same := addresses[distance:] == addresses[:-distance]).any():
            combined = combine(after[:-distance], after[distance:])
            after[distance:] = np.where(same, combined, after[distance:])
            distance *= 2
        self.write(addresses, element, after)  # of several writes to one address, the last stays
        found[repeats] = rounded(after, element)[np.flatnonzero(repeats) - 1]
        return np.asarray(found[np.argsort(order)])

    def compare_and_swap(
        self, addresses: Array, element: str, expected: Array, new: Array
    ) -> Array:
        found = np.empty_like(new)
        for lane in range(len(addresses)):
            one = slice(lane, lane + 1)
            found[one] = self.read(addresses[one], element)
            if found[lane] == expected[lane]:
                self.write(addresses[one], element, new[one])
        return found


@contextmanager
def undoing_writes(buffers: Sequence[Buffer]) -> Iterator[None]:
    """Lets programs be tried out: what they write is taken back at the end of the `with` block."""
    undo: list[tuple[Array, Array, Array]] = []
    for buffer in buffers:
        buffer._undo = undo
    try:
        yield
    finally:
        for whole, indices, before in reversed(undo):
            whole[indices] = before
        for buffer in buffers:
            buffer._undo = None
