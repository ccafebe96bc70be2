"""Notices an output that kernels fill only in part, as they do when the grid is too short."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from hwperf.basics.messages import _, ngettext
from hwperf.ir.dataflow import AccessKind
from hwperf.launches.call import KernelCall, Storage
from hwperf.launches.log import Entry
from hwperf.model.arrays import Array


@dataclass(eq=False)
class Output:
    """A tensor from torch.empty or torch.zeros, and what the launches have stored in it."""

    size: int
    is_zeros: bool  # gaps in these may be meant, so only a missing end is remarked on
    name: str = ""  # that of a kernel's parameter for the whole of it
    element_bytes: int = 1
    entry: Entry | None = None  # the last launch that stored in it
    is_watched: bool = True
    stretches: list[Array] = field(default_factory=list)  # as rows of first bytes and of ends
    # The most that each launch can have stored, or 0 once its stretches are known.
    unseen_bytes: dict[Entry, float] = field(default_factory=dict)

    def remark(self) -> str | None:
        starts, ends = np.hstack([np.zeros((2, 0), int), *self.stretches])
        order = np.argsort(starts, kind="stable")
        gap_starts = np.append(0, np.maximum.accumulate(ends[order]))
        gaps = np.maximum(0, np.append(starts[order], self.size) - gap_starts)
        missing = round(gaps.sum() - sum(self.unseen_bytes.values())) // self.element_bytes
        if missing <= 0 or (self.is_zeros and gaps[:-1].any()):
            return None
        length = self.size // self.element_bytes
        if any(self.unseen_bytes.values()):
            return _(
                "At least {count:,} of the {length:,} elements of {tensor} were never stored. Is "
                "the grid too small?",
                count=missing,
                length=length,
                tensor=self.name,
            )
        return ngettext(
            "{count:,} element of {tensor} was never stored, at index {index:,} of {length:,}. Is "
            "the grid too small?",
            "{count:,} elements of {tensor} were never stored, from index {index:,} of "
            "{length:,}. Is the grid too small?",
            missing,
            index=int(gap_starts[np.flatnonzero(gaps)[0]]) // self.element_bytes,
            length=length,
            tensor=self.name,
        )


class Outputs:
    def __init__(self) -> None:
        self._blank: WeakKeyDictionary[Storage, Output] = WeakKeyDictionary()
        self._written: dict[Output, None] = {}

    def add_blank(self, storages: Iterable[Storage], *, is_zeros: bool) -> None:
        self._blank.update({storage: Output(storage.nbytes(), is_zeros) for storage in storages})

    def forget(self, storages: Iterable[Storage]) -> None:
        """Stops watching tensors that something other than a plain store writes."""
        for storage in storages:
            if output := self._blank.pop(storage, None):
                output.is_watched = False

    def of(self, call: KernelCall, storages: list[Storage], entry: Entry) -> dict[int, Output]:
        """Notes a launch, and returns the outputs that it stores to, by their storages' indices."""
        self.forget(storages[index] for index in call.written & call.read)
        stores = (a for a in call.kernel.flow.accesses.values() if a.kind is AccessKind.STORE)
        for access in stores:
            for pointer in call.pointers(access):
                output = self._blank.get(storages[pointer.storage])
                if output and call.kernel.flow.is_gather(access):  # a scatter may leave gaps
                    self.forget([storages[pointer.storage]])
                elif output and pointer.size == output.size:
                    output.name, output.element_bytes = pointer.name, access.pointer.element_bytes
        found = {}
        for index, most_bytes in entry.most_stored_bytes.items():
            if output := self._blank.get(storages[index]):
                output.entry, self._written[output] = entry, None
                output.unseen_bytes.setdefault(entry, most_bytes)
                found[index] = output
        return found

    def add_remarks(self) -> None:
        for output in self._written:
            if output.is_watched and output.name and output.entry and (remark := output.remark()):
                output.entry.remarks.append(remark)
