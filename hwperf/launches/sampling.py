"""Chooses the programs that stand for a launch, and splits programs into batches."""

import math
from collections.abc import Iterator

import numpy as np

from hwperf.interpreter.programs import Grid
from hwperf.ir.dataflow import Dataflow
from hwperf.model.arrays import Array

_SAMPLED_ELEMENTS = 2_000_000  # the addresses that a sample may have, which bounds its time
_FEWEST, _MOST = 12, 4096  # programs in a sample
_HUGE_PROGRAM = 5_000_000  # addresses; of such programs, the first and the last must do
_BATCH_ELEMENTS = 1 << 18  # so that a batch's blocks stay in this computer's cache


def _edges(grid: Grid) -> set[int]:
    """Returns the programs at the ends of each axis, and a middle one with its neighbours."""
    last, steps = math.prod(grid) - 1, (1, grid[0], grid[0] * grid[1])
    ends = [step * (size - 1) for step, size in zip(steps, grid, strict=True)]
    middle = sum(step * ((size - 1) // 2) for step, size in zip(steps, grid, strict=True))
    neighbours = (middle + step for step, size in zip(steps, grid, strict=True) if size > 1)
    return {0, last, middle, *ends, *neighbours}


def sample_of(grid: Grid, elements_each: float) -> dict[int, float]:
    """Returns programs, each with the number of programs that it stands for.

    A small launch is taken whole. Of a large one, each axis is cut into equal parts, and every
    part is used once (a Latin hypercube). Bugs live at the edges, so those programs are added,
    but they are not typical, and stand for none.
    """
    programs = math.prod(grid)
    count = int(np.clip(_SAMPLED_ELEMENTS / max(1, elements_each), _FEWEST, _MOST))
    if elements_each > _HUGE_PROGRAM and programs > 2:
        return dict.fromkeys((0, programs - 1), programs / 2)
    if programs <= count:
        return dict.fromkeys(range(programs), 1.0)
    random = np.random.default_rng(0)
    places = [(random.permutation(count) + random.random(count)) / count * size for size in grid]
    drawn = np.ravel_multi_index([axis.astype(int) for axis in places], grid, order="F")
    shares = dict.fromkeys(_edges(grid), 0.0)
    for program in drawn.tolist():
        shares[program] = shares.get(program, 0) + programs / count
    return dict(sorted(shares.items()))


def batch_size(flow: Dataflow) -> int:
    """Returns how many programs run in step. Those that wait for each other must run one by one."""
    waits = any(op.name == "scf.while" and flow.waits(op) for op in flow.operations)
    largest = max((result.size for op in flow.operations for result in op.results), default=1)
    return 1 if waits else max(1, _BATCH_ELEMENTS // largest)


def batches(flow: Dataflow, programs: Array) -> Iterator[Array]:
    size = batch_size(flow)
    return (programs[start : start + size] for start in range(0, len(programs), size))
