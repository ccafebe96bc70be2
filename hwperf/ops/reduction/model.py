"""How torch shares a reduction among threads, after Reduce.cuh in version 2.11."""

from hwperf.basics.arithmetic import ceil_div, previous_power_of_two
from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family
from hwperf.ops.add.model import ADD
from hwperf.ops.common.memory_bound import (
    MEMORY_BOUND_CONSTANTS,
    THREAD_CONSTANTS,
    BlockPlan,
    MemoryBoundPredictor,
    launched_blocks,
)
from hwperf.ops.common.problem import Implementation
from hwperf.ops.reduction.problem import Along, Reduction, ReductionCase

_THREADS, _VECTOR, _THREADS_A_CORE = 512, 4, 2048
_FEWEST_EACH, _MOST_EACH = 16, 256  # elements that it wants a thread to add up
_FITTED = (
    *THREAD_CONSTANTS, "launch_cold_s", "launch_graph_s", "dirty_share", "l2_usable_share",
    "pipe_overlap",
)  # fmt: skip


def _family(name: str, title: str) -> Family:
    return Family(
        name=name, title=title, constants=MEMORY_BOUND_CONSTANTS, fitted=_FITTED, parent=ADD
    )


FAMILIES = {
    Along.ROWS: _family("reduction-rows", N_("row reduction")),
    Along.COLUMNS: _family("reduction-columns", N_("column reduction")),
}


def _block(hw: Hardware, across: int, down: int, most: int) -> tuple[int, int]:
    """A block's width and height: a warp wide, unless there is too little to go down."""
    across, down = previous_power_of_two(across), previous_power_of_two(down)
    height = min(down, most // min(across, hw.warp_size))
    return min(across, most // height), height


class ReductionPredictor(MemoryBoundPredictor[Reduction, Implementation]):
    @staticmethod
    def plan_for(hw: Hardware, case: ReductionCase) -> BlockPlan:
        p = case.problem
        # A block's width lies along memory: it shares one result, or has several to each thread.
        if p.along is Along.ROWS:
            width, height = _block(hw, p.cols, p.rows, _THREADS)
            sharing, results = width, 1
        else:
            width, height = _block(hw, ceil_div(p.cols, _VECTOR), p.rows, _THREADS // _VECTOR)
            sharing, results = 1, width * _VECTOR
        shares_down = p.depth / sharing >= min(_FEWEST_EACH * height, _MOST_EACH)
        sharing, results = (
            (sharing * height, results) if shares_down else (sharing, results * height)
        )
        blocks, each, parts = ceil_div(p.results, results), ceil_div(p.depth, sharing), 1
        full = hw.vector_units * _THREADS_A_CORE // (width * height)
        if shares_down and each >= _MOST_EACH and blocks <= full:  # several blocks to a result
            filling = min(ceil_div(full, blocks), ceil_div(each, _FEWEST_EACH))
            parts = max(filling, ceil_div(each, _MOST_EACH))
        return BlockPlan(
            family=FAMILIES[p.along],
            blocks=launched_blocks(hw, blocks * parts),
            threads=width * height,
            steps=ceil_div(each, parts)
            + (parts - 1) / sharing * _VECTOR,  # the last block adds the parts
            elements=p.volume,
            read_bytes=p.volume * p.element_bytes,
            launches=2 if parts > 1 else 1,  # their counters are cleared first
        )
