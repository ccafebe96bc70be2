"""`KernelCall` describes one launch: a compiled kernel, its grid and its arguments."""

import ctypes
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch

from hwperf.basics.messages import _
from hwperf.interpreter.dtypes import held_as
from hwperf.interpreter.memory import Buffer
from hwperf.interpreter.programs import Grid, Inputs
from hwperf.ir.dataflow import Access, AccessKind, Dataflow
from hwperf.ir.ttir import Value
from hwperf.launches.kernel import Kernel
from hwperf.model.arrays import Array

Storage: TypeAlias = torch.UntypedStorage
FindTabled = Callable[[Sequence[Storage]], Iterable[Storage]]  # those that tables point into


class Pointer(NamedTuple):
    """A tensor as an argument. Its places and sizes are in bytes."""

    name: str
    storage: int  # an index into the call's storages
    start: int
    end: int
    size: int  # of its elements alone, which is less than end - start if they have gaps
    described: tuple[int, ...] = ()  # a descriptor's padding, shape and strides


@dataclass(frozen=True)
class KernelCall:
    """A launch without its tensors' contents. Two equal calls do the same on the same data."""

    kernel: Kernel
    grid: Grid
    arguments: tuple[Pointer | float, ...]  # one for each of the IR's parameters
    storage_sizes: tuple[int, ...]
    tabled: tuple[int, ...] = ()  # the storages whose addresses it loads from a table

    @property
    def programs(self) -> int:
        return math.prod(self.grid)

    @property
    def essentials(self) -> "KernelCall":
        """The call without the numbers that change no address, such as a scale or a seed."""
        flow = self.kernel.flow
        pairs = zip(flow.parameters, self.arguments, strict=True)
        kept = (
            each if name in flow.steering or isinstance(each, Pointer) else 0
            for name, each in pairs
        )
        return replace(self, arguments=tuple(kept))

    def pointers(self, access: Access, flow: Dataflow | None = None) -> list[Pointer]:
        """Returns the arguments that an access can point into."""
        flow = flow or self.kernel.flow
        given = (self.arguments[flow.parameters.index(p)] for p in flow.targets[access.operation])
        return [each for each in given if isinstance(each, Pointer)]

    def storages(self, accesses: Iterable[Access], flow: Dataflow | None = None) -> set[int]:
        """Returns the storages that the accesses can touch."""
        each = ([p.storage for p in self.pointers(a, flow)] or self.tabled for a in accesses)
        return set[int]().union(*each)

    def _storages_except(self, kind: AccessKind) -> set[int]:
        return self.storages(a for a in self.kernel.flow.accesses.values() if a.kind is not kind)

    @property
    def read(self) -> set[int]:
        return self._storages_except(AccessKind.STORE)

    @property
    def written(self) -> set[int]:
        return self._storages_except(AccessKind.LOAD)

    def inputs(self, buffers: Sequence[Buffer], flow: Dataflow | None = None) -> Inputs:
        """Returns what the interpreter starts from. `flow` may be another form of the kernel."""
        flow = flow or self.kernel.flow
        pairs = zip(flow.parameters, self.arguments, strict=True)
        values = [_value(parameter, given, buffers) for parameter, given in pairs]
        reached, ends = {}, {}
        for operation, access in flow.accesses.items():
            reached[operation] = [buffers[index] for index in self.storages([access], flow)]
            if pointer := self._slice_stored_by(access, flow):
                ends[operation] = buffers[pointer.storage].address + pointer.end
        return Inputs(flow, self.grid, values, reached, ends)

    def _slice_stored_by(self, access: Access, flow: Dataflow) -> Pointer | None:
        """Returns the slice of a larger tensor, like `out[:n]`, that a plain store is meant for.

        Any other access may go wherever the storage does, as it can on a GPU: kernels do read a
        halo around a view, and do take a row or one element as the address to start from.
        """
        pointers = self.pointers(access, flow)
        is_plain = len(pointers) == len(access.pointer.shape) == 1 and not flow.is_gather(access)
        if access.kind is not AccessKind.STORE or not is_plain:
            return None
        (pointer,) = pointers
        is_gapless = pointer.end - pointer.start == pointer.size > access.pointer.element_bytes
        return pointer if is_gapless and pointer.end < self.storage_sizes[pointer.storage] else None


def _value(parameter: Value, given: Pointer | float, buffers: Sequence[Buffer]) -> Array:
    if not isinstance(given, Pointer):
        return np.array([given]).astype(held_as(parameter.element))
    address = buffers[given.storage].address + given.start
    return np.array([(address, *given.described) if given.described else address])


def buffers_for(storages: Sequence[Storage]) -> list[Buffer]:
    """Returns buffers without data. Meta tensors have no address, and are given one each."""
    return [
        Buffer(storage.data_ptr() or (index + 1) << 48, storage.nbytes())
        for index, storage in enumerate(storages)
    ]


def bytes_of(storage: Storage) -> Array:
    """Returns a storage's bytes: those very ones on the CPU, and a copy from any other device.

    torch's `.numpy()` is avoided, since it marks a storage for good as one that numpy shares.
    """
    on_host = storage.cpu()
    memory: Any = (ctypes.c_uint8 * on_host.nbytes()).from_address(on_host.data_ptr())
    memory.owner = on_host  # this keeps the bytes alive as long as the array
    return np.frombuffer(memory, np.uint8)


def _leaves(name: str, kind: Any, value: Any) -> Iterator[tuple[str, Any]]:
    """Unpacks tuples, and leaves out what the compiler has made a constant."""
    if isinstance(kind, tuple):
        for index, pair in enumerate(zip(kind, value, strict=True)):
            yield from _leaves(f"{name}[{index}]", *pair)
    elif kind != "constexpr":
        yield name, value


def _index_of(storage: Storage, storages: list[Storage]) -> int:
    """Finds a storage in the list, and adds it first if it is new."""
    if storage not in storages:
        storages.append(storage)
    return storages.index(storage)


def _pointer(name: str, value: Any, storages: list[Storage]) -> Pointer:
    """`value` is a tensor, or wraps one as a descriptor and `triton.reinterpret` do."""
    wrapped = [value] if isinstance(value, torch.Tensor) else vars(value).values()
    tensor = next(each for each in wrapped if isinstance(each, torch.Tensor))
    storage, width = tensor.untyped_storage(), tensor.element_size()
    shift = value.data_ptr() - tensor.data_ptr() if hasattr(value, "data_ptr") else 0
    start, sides = (
        tensor.storage_offset() * width,
        list(zip(tensor.shape, tensor.stride(), strict=True)),
    )
    end = start + width * (1 + sum((size - 1) * stride for size, stride in sides))
    size = width * math.prod(size for size, stride in sides if stride)
    return Pointer(name, _index_of(storage, storages), start + shift, end, size)


def read_call(
    kernel: Kernel, grid: Grid, given: Sequence[Any], find: FindTabled = lambda tables: ()
) -> tuple[KernelCall, list[Storage]]:
    """Describes a launch from what Triton hands its launcher, and lists the tensors' storages."""
    source, flow = kernel.compiled.src, kernel.flow
    if len(given) != len(source.signature):  # Triton's own launcher raises the same
        raise TypeError(
            f"{kernel.name} takes {len(source.signature)} arguments ({len(given)} given)"
        )
    storages: list[Storage] = []
    arguments: list[Pointer | float] = []
    for (parameter, kind), whole in zip(source.signature.items(), given, strict=True):
        for name, value in () if parameter in source.constants else _leaves(parameter, kind, whole):
            if hasattr(value, "block_shape"):
                arguments += _descriptor(
                    _pointer(name, value, storages), value, flow, len(arguments)
                )
            else:
                is_tensor = hasattr(value, "data_ptr")
                arguments.append(_pointer(name, value, storages) if is_tensor else value)
    tabled = []
    if lost := [operation for operation, targets in flow.targets.items() if not targets]:
        pairs = zip(flow.parameters, arguments, strict=True)
        tables = [
            storages[a.storage] for p, a in pairs if isinstance(a, Pointer) and p.element == "i64"
        ]
        tabled = [_index_of(storage, storages) for storage in find(tables)]
        if not tabled:
            raise kernel.cannot_follow(
                _("a pointer that is made from an integer"), kernel.line_of(lost[0])
            )
    sizes = tuple(storage.nbytes() for storage in storages)
    return KernelCall(kernel, grid, tuple(arguments), sizes, tuple(tabled)), storages


def _descriptor(
    base: Pointer, descriptor: Any, flow: Dataflow, position: int
) -> list[Pointer | float]:
    """Returns the parameters that a descriptor becomes. Without a copy engine it is taken apart."""
    sizes, pads_with_nan = (
        [*descriptor.shape, *descriptor.strides],
        getattr(descriptor, "padding", "") == "nan",
    )
    if flow.parameters[position].is_descriptor:
        return [base._replace(described=(pads_with_nan, *sizes)), *sizes]
    after_sizes = flow.parameters[position + 1 + len(sizes) :][:2]
    flags = sum(parameter.element == "i1" for parameter in after_sizes)
    return [base, *sizes, *[pads_with_nan, False][:flags], *sizes]
