"""Follows the sectors that a launch asks for through L1 and L2, to find those that reach DRAM."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwperf.basics.groups import grouped
from hwperf.hardware.spec import Hardware
from hwperf.interpreter.memory import Buffer
from hwperf.ir.dataflow import AccessKind
from hwperf.launches.call import KernelCall
from hwperf.launches.sectors import Counts, SectorCounter
from hwperf.model.arrays import Array
from hwperf.model.constants import Values
from hwperf.model.l2_cache import LINE_BYTES, SECTOR_BYTES, miss_share
from hwperf.model.work import Work

_PAIR_BYTES = 2 * SECTOR_BYTES
_QUEUE_BYTES = 256  # atomics on addresses this close together wait for each other
_MERGED_LINES = 4  # L1 merges a warp's consecutive stores if each touches no more lines than this
_SMALLEST_L1 = 1 << 15  # what is left for the cache when shared memory takes all that it may
Corners = Mapping[Buffer, Array]  # the first address that each program loads from each buffer


@dataclass(frozen=True)
class Caches:
    hw: Hardware
    constants: Values
    call: KernelCall
    counter: SectorCounter
    resident: int  # the programs that one core holds at once
    corners: Callable[[], Corners]

    @property
    def _per_core(self) -> int:
        return min(self.resident, math.ceil(self.call.programs / self.hw.vector_units))

    @property
    def _at_once(self) -> int:
        return min(self.call.programs, self.resident * self.hw.vector_units)

    def _l1_miss_share(self, working_set_bytes: float) -> float:
        """L1 has the part of a core's memory that shared memory leaves. The curve is L2's."""
        room = max(0, self.hw.shared.capacity - self._per_core * self.call.kernel.shared_bytes)
        pressure = (working_set_bytes / (room + _SMALLEST_L1)) ** 4
        return pressure / (1 + pressure)

    def _l2_miss_share(self, working_set_bytes: float) -> float:
        return float(miss_share(self.hw, self.constants, np.array(working_set_bytes)))

    def _is_gather(self, group: Sequence[Counts]) -> bool:
        """Tells whether most of these accesses' addresses come from data."""
        gathers = [counts for counts in group if self.call.kernel.flow.is_gather(counts.access)]
        return _new_bytes(gathers) > _new_bytes(group) / 2

    def _footprint(self, group: Sequence[Counts]) -> float:
        """Returns the distinct bytes that all programs together touch in one buffer.

        footprint = min(the sum of each program's bytes, the span from first to last byte)
        """
        first, last = self.counter.spans[group[0].buffer]
        span, summed = float(last + 1 - first) * SECTOR_BYTES, _new_bytes(group)
        pointers = {p for counts in group for p in self.call.pointers(counts.access)}
        if pointers and all(counts.asked_bytes for counts in group):  # a view may have gaps
            spread = max(1, *(_new_bytes([c]) / c.asked_bytes for c in group))
            span = min(span, spread * sum(pointer.size for pointer in pointers))
        return min(summed, span)

    @cached_property
    def _groups(self) -> list[tuple[list[Counts], float]]:
        """The loads of each buffer and the writes of each, with their footprints."""
        touched = (counts for counts in self.counter.counts.values() if counts.sectors)
        groups = grouped(touched, lambda c: (c.buffer, c.access.kind is AccessKind.LOAD))
        return [(group, self._footprint(group)) for group in groups.values()]

    @cached_property
    def footprint_bytes(self) -> float:
        return sum(footprint for _group, footprint in self._groups)

    @cached_property
    def _passes(self) -> dict[Buffer, float]:
        """How often each buffer is read from DRAM, because its readers run too far apart.

        Take the longest run of consecutive programs whose data fits L2, and at least one wave.
        Programs of one run share what they read, and different runs do not. This is Denning's
        working-set model (1968). Two programs count as sharing if they start at the same address.
        """
        loads = {
            g[0].buffer: size
            for g, size in self._groups
            if g[0].access.kind is AccessKind.LOAD
            and _new_bytes(g) > 1.5 * size
            and not self._is_gather(g)
        }
        usable = self.hw.l2.capacity
        if not loads or self.footprint_bytes < usable or self.call.programs <= self._at_once:
            return {}
        corners = {b: first // _PAIR_BYTES for b, first in self.corners().items() if b in loads}
        streamed = (self.footprint_bytes - sum(loads[b] for b in corners)) / self.call.programs
        passes, run = {}, self._at_once
        for _doubling in range(32):
            found, working_set = {}, streamed * run
            for buffer, firsts in corners.items():
                runs = [len(np.unique(firsts[at : at + run])) for at in range(0, len(firsts), run)]
                distinct = len(np.unique(firsts))
                found[buffer] = sum(runs) / distinct
                working_set += loads[buffer] * runs[0] / distinct
            if (passes and working_set > usable) or run > 2 * self.call.programs:
                break
            passes, run = found, 2 * run
        return passes

    def _gathered_again(self, group: Sequence[Counts], footprint: float) -> float:
        """Returns the bytes of a table that are read from DRAM again, since they come in no order.

        Programs of one wave that start at the same address, as heads that share keys do, count once.
        """
        missed = self._l2_miss_share(footprint)
        if missed < 0.01 or _new_bytes(group) <= footprint:
            return 0
        firsts = self.corners().get(group[0].buffer, np.zeros(1))[: self._at_once]
        return max(0, _new_bytes(group) * len(np.unique(firsts)) / len(firsts) - footprint) * missed

    def _loads(self, group: Sequence[Counts], footprint: float) -> Iterator[tuple[Counts, Work]]:
        summed, sectors = _new_bytes(group) or 1, sum(counts.new_sectors for counts in group) or 1
        lines_per_byte = (
            max(0.25, sum(counts.new_lines for counts in group) / sectors) / SECTOR_BYTES
        )
        from_dram = footprint * self._passes.get(group[0].buffer, 1)
        if self._is_gather(group):
            from_dram += self._gathered_again(group, footprint)
        # A small table, such as a norm's weights, stays in each core's L1.
        past_l1 = min(1, self.hw.cores * footprint / summed + self._l1_miss_share(footprint))
        for counts in group:
            distance = counts.old_distance / (counts.old_sectors or 1)
            old_bytes, own_share = counts.old_sectors * SECTOR_BYTES, min(1, footprint / summed)
            l2_bytes = counts.new_sectors * SECTOR_BYTES * past_l1
            l2_bytes += old_bytes * self._l1_miss_share(distance * self._per_core)
            layout = self.call.kernel.layouts.get(counts.access.operation)
            if is_copy := layout is None or layout.is_async:
                l2_bytes = counts.block_sectors * SECTOR_BYTES
            dram_bytes = from_dram * _new_bytes([counts]) / summed
            dram_bytes += (
                old_bytes * own_share * self._l2_miss_share(distance * self._at_once * own_share)
            )
            yield (
                counts,
                Work(
                    load_sectors=counts.sectors,
                    l2_bytes=l2_bytes,
                    l2_lines=l2_bytes * lines_per_byte,
                    copied_bytes=l2_bytes * is_copy * (1 - own_share),
                    dram_read_bytes=dram_bytes,
                ),
            )

    def _writes(self, group: Sequence[Counts], footprint: float) -> Iterator[tuple[Counts, Work]]:
        """L1 passes every write on to L2, which gathers them before they go to DRAM."""
        summed, to_dram = _new_bytes(group) or 1, footprint
        missed = self._l2_miss_share(footprint) if self._is_gather(group) else 0
        to_dram += (summed - footprint) * missed
        for counts in group:
            dram_bytes = to_dram * _new_bytes([counts]) / summed
            sectors, partial = counts.sectors, counts.partial_sectors
            if counts.access.kind is AccessKind.ATOMIC:
                passes = max(counts.lines, partial) + counts.repeats * 4 / SECTOR_BYTES
                queued = passes / math.ceil(footprint / _QUEUE_BYTES or 1)
                work = Work(
                    dram_read_bytes=dram_bytes, atomic_sectors=sectors, queued_atomics=queued
                )
            else:
                if counts.lines <= _MERGED_LINES * counts.requests:
                    sectors = counts.block_sectors
                    partial = min(
                        partial, sectors, 2 * max(0, sectors - counts.asked_bytes / SECTOR_BYTES)
                    )
                # A sector that leaves L2 with only some bytes written must be read first.
                filled = dram_bytes * missed * partial / sectors
                work = Work(
                    store_sectors=counts.sectors, partial_sectors=partial, dram_read_bytes=filled
                )
            yield (
                counts,
                work
                + Work(
                    l2_bytes=sectors * SECTOR_BYTES,
                    l2_lines=counts.lines * sectors / counts.sectors,
                    dram_write_bytes=dram_bytes,
                ),
            )

    def _skipped_share(self, group: Sequence[Counts]) -> float:
        """Returns the bytes of its cache lines that an access leaves out, for each that it moves."""
        first, last = self.counter.spans[group[0].buffer]
        moved, lines = _new_bytes(group) or 1, sum(counts.new_lines for counts in group)
        span = np.inf if self._is_gather(group) else (last + 1 - first) * SECTOR_BYTES
        return max(0, min(lines * LINE_BYTES, span) / moved - 1)

    def with_spills(self, work: Work) -> Work:
        """Follows spilled registers. Their stores all reach L2, and their loads if L1 is too small."""
        code = self.call.kernel.code
        each = code.local_bytes * self.call.kernel.warps * self.hw.warp_size if code else 0
        loaded = work.spill_bytes - work.spill_l2_bytes
        return work + Work(
            spill_l2_bytes=loaded * self._l1_miss_share(each * self._per_core),
            spill_dram_bytes=work.spill_bytes * self._l2_miss_share(each * self._at_once),
        )

    def work(self) -> Iterator[tuple[Counts, Work]]:
        """Yields what each access costs L1, L2 and DRAM."""
        for group, footprint in self._groups:
            follow = self._loads if group[0].access.kind is AccessKind.LOAD else self._writes
            skipped_share, summed = self._skipped_share(group), _new_bytes(group) or 1
            for counts, work in follow(group, footprint):
                common = Work(
                    asked_bytes=counts.asked_bytes,
                    least_bytes=min(counts.asked_bytes, footprint * _new_bytes([counts]) / summed),
                    requests=counts.requests,
                    l1_lines=counts.lines * (counts.access.operation in self.call.kernel.layouts),
                    skipped_bytes=(work.dram_read_bytes + work.dram_write_bytes) * skipped_share,
                )
                yield counts, work + common


def _new_bytes(group: Sequence[Counts]) -> float:
    """Adds up the bytes that each program touches, counting them once for that program."""
    return sum(
        c.new_pairs * _PAIR_BYTES
        if c.access.kind is AccessKind.LOAD
        else c.new_sectors * SECTOR_BYTES
        for c in group
    )
