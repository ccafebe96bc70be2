"""Follows the sectors that a launch asks for through L1 and L2, to find those that reach DRAM.

A sector is new the first time that a program touches it, and old after that. A buffer's
`own_share` is 1 if each program has its own part of it, and near 0 if all read the same part.
The `corners` are the first address that each program touches in each buffer.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.ir.dataflow import AccessKind
from hwperf.launches.call import KernelCall
from hwperf.launches.footprints import Corners, Use, passes_over
from hwperf.launches.sectors import Counts
from hwperf.model.constants import Values
from hwperf.model.l2_cache import SECTOR_BYTES, miss_share
from hwperf.model.work import Work

# These three are this project's own reading of an H100's counters and times.
_QUEUE_BYTES = 256  # atomics on addresses this close together wait for each other
_REPEATS_PER_PASS = 8  # lanes of a request with the same address that L2 takes in one pass
_MERGED_LINES = 4  # L1 merges a warp's consecutive stores if each touches no more lines than this
_SMALLEST_L1 = 1 << 15  # what is left for the cache when shared memory takes all that it may


@dataclass(frozen=True)
class Caches:
    hw: Hardware
    constants: Values
    call: KernelCall
    uses: Sequence[Use]
    resident: int  # the programs that one core holds at once
    corners: Callable[[], Corners]

    @property
    def _on_one_core(self) -> int:
        return min(self.resident, math.ceil(self.call.programs / self.hw.vector_units))

    @property
    def _wave(self) -> int:
        return min(self.call.programs, self.resident * self.hw.vector_units)

    def _l1_miss_share(self, working_set_bytes: float) -> float:
        """L1 has the part of a core's memory that shared memory leaves. The curve is L2's."""
        room = max(0, self.hw.shared.capacity - self._on_one_core * self.call.kernel.shared_bytes)
        pressure = (working_set_bytes / (room + _SMALLEST_L1)) ** 4
        return pressure / (1 + pressure)

    def _l2_miss_share(self, working_set_bytes: float) -> float:
        return float(miss_share(self.hw, self.constants, np.array(working_set_bytes)))

    @cached_property
    def _passes(self) -> dict[Use, float]:
        fits = sum(use.footprint_bytes for use in self.uses) < self.hw.l2.capacity
        if fits or self.call.programs == self._wave or not any(use.is_shared for use in self.uses):
            return {}
        return passes_over(self.uses, self.corners(), self._wave, self.hw.l2.capacity)

    def _fetched_bytes(self, use: Use) -> float:
        """Returns what DRAM delivers for the programs' first reads of a buffer.

        A gather comes back to a row at any time, so it misses if the table is too large for L2.
        Programs of a wave that start at one address, as heads that share keys do, count once.
        """
        missed = self._l2_miss_share(use.footprint_bytes)
        if not use.is_gather or missed < 0.01 or use.own_share == 1:
            return use.footprint_bytes * self._passes.get(use, 1)
        starts = self.corners().get(use.buffer, np.zeros(1))[: self._wave]
        wanted = use.summed_bytes * len(np.unique(starts)) / len(starts)
        return use.footprint_bytes + max(0, wanted - use.footprint_bytes) * missed

    def _load(self, use: Use, counts: Counts) -> Work:
        """A program's first read of a sector goes to L2, and a later one if L1 has lost it."""
        old_bytes = counts.old_sectors * SECTOR_BYTES
        since_bytes = counts.old_distance / (counts.old_sectors or 1)  # read between two touches
        layout = self.call.kernel.layouts.get(counts.access.operation)
        if is_copy := layout is None or layout.is_async:  # a copy to shared memory bypasses L1
            l2_bytes = counts.block_sectors * SECTOR_BYTES
        else:  # a small table, such as a norm's weights, stays in each core's L1
            # Each core fetches it once, and again whenever it is too large to stay.
            past_l1 = self.hw.cores * use.own_share + self._l1_miss_share(use.footprint_bytes)
            l2_bytes = counts.new_sectors * SECTOR_BYTES * min(1, past_l1)
            l2_bytes += old_bytes * self._l1_miss_share(since_bytes * self._on_one_core)
        first_bytes = self._fetched_bytes(use) * counts.new_bytes / use.summed_bytes
        lost_share = self._l2_miss_share(since_bytes * self._wave * use.own_share)
        return Work(
            load_sectors=counts.sectors,
            l2_bytes=l2_bytes,
            l2_lines=l2_bytes / SECTOR_BYTES * use.lines_per_sector,
            copied_bytes=l2_bytes * is_copy * (1 - use.own_share),
            dram_read_bytes=first_bytes + old_bytes * use.own_share * lost_share,
        )

    def _write(self, use: Use, counts: Counts) -> Work:
        """L1 passes every write on to L2, which gathers them before they go to DRAM."""
        missed = self._l2_miss_share(use.footprint_bytes) if use.is_gather else 0
        dram_bytes = counts.new_bytes * (use.own_share + (1 - use.own_share) * missed)
        sectors, partial = counts.sectors, counts.partial_sectors
        if counts.access.kind is AccessKind.ATOMIC:
            passes = max(counts.lines, partial) + counts.repeats / _REPEATS_PER_PASS
            queued = passes / math.ceil(use.footprint_bytes / _QUEUE_BYTES)
            own = Work(dram_read_bytes=dram_bytes, atomic_sectors=sectors, queued_atomics=queued)
        else:
            if counts.lines <= _MERGED_LINES * counts.requests:
                sectors = counts.block_sectors
                unfilled = max(0, sectors - counts.asked_bytes / SECTOR_BYTES)
                partial = min(partial, sectors, 2 * unfilled)
            # A sector that leaves L2 with only some bytes written must be read first.
            read = dram_bytes * missed * partial / sectors
            own = Work(store_sectors=counts.sectors, partial_sectors=partial, dram_read_bytes=read)
        return own + Work(
            l2_bytes=sectors * SECTOR_BYTES,
            l2_lines=counts.lines * sectors / counts.sectors,
            dram_write_bytes=dram_bytes,
        )

    def work(self) -> Iterator[tuple[Counts, Work]]:
        """Yields what each access costs L1, L2 and DRAM."""
        for use in self.uses:
            for counts in use.accesses:
                work = self._load(use, counts) if use.is_load else self._write(use, counts)
                common = Work(
                    asked_bytes=counts.asked_bytes,
                    least_bytes=min(counts.asked_bytes, counts.new_bytes * use.own_share),
                    requests=counts.requests,
                    l1_lines=counts.lines * (counts.access.operation in self.call.kernel.layouts),
                    skipped_bytes=(work.dram_read_bytes + work.dram_write_bytes)
                    * use.skipped_share,
                )
                yield counts, work + common

    def with_spills(self, work: Work) -> Work:
        """Follows spilled registers. Their stores reach L2, and their loads if L1 is too small."""
        code = self.call.kernel.code
        each = code.local_bytes * self.call.kernel.warps * self.hw.warp_size if code else 0
        loaded = work.spill_bytes - work.spill_l2_bytes
        return work + Work(
            spill_l2_bytes=loaded * self._l1_miss_share(each * self._on_one_core),
            spill_dram_bytes=work.spill_bytes * self._l2_miss_share(each * self._wave),
        )
