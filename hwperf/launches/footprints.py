"""How much of each buffer a launch touches, and how often its programs fetch the same part."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwperf.basics.groups import grouped
from hwperf.interpreter.memory import Buffer
from hwperf.ir.dataflow import AccessKind
from hwperf.launches.call import KernelCall
from hwperf.launches.sectors import PAIR_BYTES, Counts, SectorCounter
from hwperf.model.arrays import Array
from hwperf.model.l2_cache import LINE_BYTES

Corners = Mapping[Buffer, Array]  # the first address that each program loads from each buffer


@dataclass(frozen=True, eq=False)
class Use:
    """All the loads of one buffer, or all the writes to it."""

    call: KernelCall
    buffer: Buffer
    is_load: bool
    accesses: Sequence[Counts]
    span_bytes: float  # from the first byte that is touched to the last

    @cached_property
    def summed_bytes(self) -> float:
        """The sum over the programs of the bytes that each one touches."""
        return sum(counts.new_bytes for counts in self.accesses) or 1

    @cached_property
    def footprint_bytes(self) -> float:
        """The distinct bytes that all programs together touch.

            footprint = min(the sum of the programs' bytes, the span, the size of the tensors)

        The first is right if programs share nothing, the second if they leave no gaps, and the
        third for a view with gaps.
        """
        pointers = {each for counts in self.accesses for each in self.call.pointers(counts.access)}
        waste = max(1, *(counts.new_bytes / counts.asked_bytes for counts in self.accesses))
        tensor_bytes = waste * sum(pointer.size for pointer in pointers) if pointers else np.inf
        return min(self.summed_bytes, self.span_bytes, tensor_bytes)

    @property
    def own_share(self) -> float:
        """The share of a program's bytes that are its own, and not shared with other programs."""
        return self.footprint_bytes / self.summed_bytes

    @property
    def is_shared(self) -> bool:
        """Whether programs read much of the same, by a rule and not by chance."""
        return self.is_load and self.own_share < 2 / 3 and not self.is_gather

    @cached_property
    def is_gather(self) -> bool:
        """Whether most of the addresses come from data."""
        flow = self.call.kernel.flow
        gathered = sum(each.new_bytes for each in self.accesses if flow.is_gather(each.access))
        return gathered > self.summed_bytes / 2

    @property
    def lines_per_sector(self) -> float:
        """A quarter if a program uses whole cache lines, and 1 if its sectors are scattered."""
        lines = sum(counts.new_lines for counts in self.accesses)
        return max(0.25, lines / (sum(counts.new_sectors for counts in self.accesses) or 1))

    @property
    def skipped_share(self) -> float:
        """The bytes of its cache lines that it skips, for each byte that it moves."""
        line_bytes = sum(counts.new_lines for counts in self.accesses) * LINE_BYTES
        covered = line_bytes if self.is_gather else min(line_bytes, self.span_bytes)
        return max(0, covered / self.summed_bytes - 1)


def uses_of(call: KernelCall, counter: SectorCounter) -> list[Use]:
    touched = (counts for counts in counter.counts.values() if counts.sectors)
    groups = grouped(touched, lambda counts: (counts.buffer, counts.access.kind is AccessKind.LOAD))
    return [
        Use(call, buffer, is_load, accesses, counter.span_bytes(buffer))
        for (buffer, is_load), accesses in groups.items()
    ]


def passes_over(
    uses: Sequence[Use], corners: Corners, wave: int, l2_bytes: int
) -> dict[Use, float]:
    """Returns how often DRAM must deliver each shared buffer, because its readers are far apart.

    Take the longest run of consecutive programs whose data fits L2, and at least one wave. The
    programs of one run share what they read, and different runs do not. This is the working-set
    model of Denning (1968). Two programs count as sharing if they start at the same address.
    """
    shared = {
        use: corners[use.buffer] // PAIR_BYTES
        for use in uses
        if use.is_shared and use.buffer in corners
    }
    programs = uses[0].call.programs
    own_bytes = sum(use.footprint_bytes for use in uses if use not in shared) / programs
    passes: dict[Use, float] = {}
    run = wave
    while run < 2 * programs:
        found, working_set = {}, own_bytes * run
        for use, starts in shared.items():
            distinct = len(np.unique(starts))
            in_runs = [len(np.unique(starts[at : at + run])) for at in range(0, len(starts), run)]
            found[use] = sum(in_runs) / distinct
            working_set += use.footprint_bytes * in_runs[0] / distinct
        if passes and working_set > l2_bytes:
            break
        passes, run = found, 2 * run
    return passes
