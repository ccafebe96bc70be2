"""`Work` counts what a launch of a kernel does, or what one line of that kernel does."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Work:
    """Each count is over all programs and warps. An instruction is one warp's, as in Nsight."""

    flops: Any = 0
    matrix_flops: Any = 0  # those of `flops` that are in dots
    issued_matrix_flops: Any = 0  # what the matrix unit really does, with any repeated work
    # These fields describe the accesses to global memory.
    asked_bytes: Any = 0  # of the elements that the masks let through
    least_bytes: Any = 0  # the same, with each byte read once and written once at the most
    requests: Any = 0
    load_sectors: Any = 0
    store_sectors: Any = 0
    partial_sectors: Any = 0  # that reach L2 only partly written
    atomic_sectors: Any = 0
    queued_atomics: Any = 0  # the atomics that one address must take in turn
    l1_lines: Any = 0  # the cache lines that the requests look up
    l2_lines: Any = 0  # those that go on to L2
    l2_bytes: Any = 0
    copied_bytes: Any = 0  # those of `l2_bytes` that several programs copy to their shared memory
    dram_read_bytes: Any = 0
    dram_write_bytes: Any = 0
    skipped_bytes: Any = 0  # the rest of the lines that DRAM moves only a part of
    spill_bytes: Any = 0  # that spilled registers move to and from L1
    spill_l2_bytes: Any = 0
    spill_dram_bytes: Any = 0
    # These fields count instructions: all of them, and then those for each kind of unit.
    instructions: Any = 0
    float_instructions: Any = 0
    integer_instructions: Any = 0
    multiply_instructions: Any = 0  # on integers; a product of 64 bits counts twice
    double_instructions: Any = 0
    special_instructions: Any = 0
    shared_cycles: Any = 0  # for which shared memory is busy, if no bank has a conflict
    conflict_cycles: Any = 0
    # These fields describe how warps wait.
    stall_cycles: Any = 0  # that a warp's instructions would take if it ran alone and never loaded
    barriers: Any = 0
    fences: Any = 0
    round_trips: Any = 0  # waits for a load; loads that are in flight together count once
    copy_trips: Any = 0  # a program's waits for its asynchronous copies
    matrix_groups: Any = 0  # groups of asynchronous matrix instructions
    matrix_waits: Any = 0  # waits until all of those are done

    def __add__(self, other: "Work") -> "Work":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Work(*(mine + theirs for mine, theirs in pairs))

    def __mul__(self, times: float) -> "Work":
        return Work(*(amount * times for amount in vars(self).values()))
