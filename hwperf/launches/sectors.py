"""Counts the sectors that a kernel's accesses touch, as the hardware's counters do.

Memory moves in sectors of 32 bytes, four to a cache line. A request is one warp's load or store
instruction, and costs every sector that any of its lanes touches. 32 lanes that each load 4 bytes
need 4 sectors if the bytes are side by side, and 32 sectors if they are far apart.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hwperf.interpreter.memory import Buffer
from hwperf.interpreter.programs import Touch
from hwperf.ir.dataflow import Access, AccessKind
from hwperf.ir.layouts import Layout
from hwperf.ir.ttir import Operation
from hwperf.model.arrays import Array
from hwperf.model.l2_cache import LINE_BYTES, SECTOR_BYTES, VECTOR_BYTES

PAIR_BYTES = 2 * SECTOR_BYTES  # DRAM is read in pairs of sectors
_PROGRAM_SHIFT = 40  # a key holds a program's number above this bit, and a sector's below it


@dataclass
class Counts:
    """What one access does to one buffer, over the whole launch."""

    access: Access
    buffer: Buffer
    asked_bytes: float = 0  # of the elements that the mask lets through
    requests: float = 0
    sectors: float = 0
    lines: float = 0
    partial_sectors: float = 0  # that a store fills only in part
    repeats: float = 0  # lanes of a write that share their address with another of the request
    # The rest count each sector once for a program's block, however many requests touch it.
    block_sectors: float = 0
    new_sectors: float = 0  # that the program had not touched before
    new_pairs: float = 0
    new_lines: float = 0
    old_sectors: float = 0  # that the program last touched longer ago than its previous trip
    old_distance: float = 0  # the sum over those, of the bytes that it has touched since

    @property
    def new_bytes(self) -> float:
        """The bytes that DRAM would move if no two programs shared any."""
        is_load = self.access.kind is AccessKind.LOAD
        return self.new_pairs * PAIR_BYTES if is_load else self.new_sectors * SECTOR_BYTES


class _Visit(NamedTuple):
    counts: Counts
    keys: Array  # each program's distinct sectors
    weights: Array  # one for each key
    number: int  # the touches before it
    clock: float  # the bytes that a program had touched before it


def _starts(ordered: Array) -> Array:
    """Marks the first of each run of equal numbers along the last axis. -1 is an idle lane."""
    return np.asarray(np.diff(ordered, prepend=-1) > 0)


class SectorCounter:
    """Watches a sample of programs. `shares` says how many of the launch's each one stands for."""

    def __init__(self, layouts: Mapping[Operation, Layout], shares: Mapping[int, float]) -> None:
        self.layouts, self.shares = layouts, shares
        self.counts: dict[tuple[Operation, Buffer], Counts] = {}
        self.spans: dict[Buffer, tuple[int, int]] = {}  # the first and last sector touched
        self._visits: dict[Buffer, list[_Visit]] = defaultdict(list)
        self._touches, self._clock = 0, 0.0

    def watch(self, touch: Touch) -> None:
        access, buffer = touch.access, touch.buffer
        if buffer is None:
            return
        counts = self.counts.setdefault((access.operation, buffer), Counts(access, buffer))
        weights = touch.weights * [self.shares[program] for program in touch.programs]
        width = access.pointer.element_bytes
        counts.asked_bytes += np.count_nonzero(touch.mask, axis=1) @ weights * width
        if layout := self.layouts.get(access.operation):
            addresses, mask = (x[:, layout.requests] for x in (touch.addresses, touch.mask))
            width *= layout.vector
        else:  # a copy engine moves the whole block with one request
            step = max(1, VECTOR_BYTES // width) if access.pointer.is_descriptor else 1
            addresses, mask = touch.addresses[:, None, ::step], touch.mask[:, None, ::step]
            width *= step  # a descriptor's rows are made of whole 16-byte pieces
        offsets = np.sort(np.where(mask, addresses - buffer.address, -1), kind="stable")
        sectors = offsets // SECTOR_BYTES
        starts = _starts(sectors)

        def total(flags: Array) -> float:
            return float(np.count_nonzero(flags.reshape(len(flags), -1), axis=1) @ weights)

        counts.requests += total(np.asarray(mask.any(axis=-1)))
        counts.sectors += total(starts)
        counts.lines += total(_starts(offsets // LINE_BYTES))
        if access.kind is not AccessKind.LOAD and (rest := SECTOR_BYTES // width - 1) > 0:
            is_full = starts[..., :-rest] & (sectors[..., :-rest] == sectors[..., rest:])
            counts.partial_sectors += total(starts) - total(is_full)
        if access.kind is not AccessKind.LOAD:
            counts.repeats += total(mask) - total(_starts(offsets))
        self._remember(counts, touch, np.nonzero(starts)[0], sectors[starts], weights)

    def _remember(
        self, counts: Counts, touch: Touch, rows: Array, sectors: Array, weights: Array
    ) -> None:
        keys = np.sort(rows << _PROGRAM_SHIFT | sectors, kind="stable")
        keys = keys[_starts(keys)]
        rows = keys >> _PROGRAM_SHIFT
        counts.block_sectors += weights[rows].sum()
        first, last = self.spans.get(counts.buffer, (sectors[0], sectors[0]))
        self.spans[counts.buffer] = (min(first, sectors.min()), max(last, sectors.max()))
        self._visits[counts.buffer].append(
            _Visit(counts, keys, weights[rows], self._touches, self._clock)
        )
        self._touches += 1
        self._clock += SECTOR_BYTES * touch.weights[rows].sum() / len(touch.weights)

    def span_bytes(self, buffer: Buffer) -> float:
        first, last = self.spans[buffer]
        return float(last + 1 - first) * SECTOR_BYTES

    def end_batch(self) -> None:
        """Finds out, for each sector that a program touched, when that program last did so."""
        recently = 2 * len(self.counts)  # touches, which is about two trips of a loop
        for visits in self._visits.values():
            for is_load in (True, False):
                # A load finds what a store left in the cache. A store is new until the next store.
                seen = [v for v in visits if is_load or v.counts.access.kind is not AccessKind.LOAD]
                if any((v.counts.access.kind is AccessKind.LOAD) == is_load for v in seen):
                    _count_reuse(seen, recently, is_load=is_load)
        self._visits.clear()


def _count_reuse(visits: list[_Visit], recently: int, *, is_load: bool) -> None:
    keys, weights = (
        np.concatenate([getattr(v, name) for v in visits]) for name in ("keys", "weights")
    )
    visit = np.repeat(np.arange(len(visits)), [len(v.keys) for v in visits])
    order = np.argsort(keys, kind="stable")
    keys, weights, visit = keys[order], weights[order], visit[order]
    is_new, earlier = _starts(keys), np.roll(visit, 1)
    numbers, clocks = np.array([v.number for v in visits]), np.array([v.clock for v in visits])
    is_old = ~is_new & (numbers[visit] - numbers[earlier] > recently)
    found = {
        "new_sectors": is_new,
        "new_pairs": _starts(keys >> 1),
        "new_lines": _starts(keys >> 2),
        "old_sectors": is_old,
        "old_distance": is_old * (clocks[visit] - clocks[earlier]),
    }
    for name, amounts in found.items():
        for each, amount in zip(
            visits, np.bincount(visit, amounts * weights, len(visits)), strict=True
        ):
            if (each.counts.access.kind is AccessKind.LOAD) == is_load:
                setattr(each.counts, name, getattr(each.counts, name) + float(amount))
