"""How torch divides a reduction among threads, following Reduce.cuh in version 2.11."""

from hwperf.basics.arithmetic import ceil_div, previous_power_of_two
from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.ops.add.model import ADD
from hwperf.ops.common.memory_bound import (
    BlockPlan,
    MemoryBoundPredictor,
    launched_blocks,
    variant_of,
)
from hwperf.ops.common.problem import Implementation
from hwperf.ops.reduction.problem import Along, Reduction, ReductionCase

_THREADS, _VECTOR, _THREADS_PER_CORE = 512, 4, 2048
_MIN_PER_THREAD, _MAX_PER_THREAD = 16, 256  # the elements that torch wants one thread to add up
_FITTED = ("launch_cold_s", "launch_graph_s", "dirty_share", "l2_usable_share", "pipe_overlap")
FAMILIES = {
    Along.ROWS: variant_of(ADD, "reduction-rows", N_("row reduction"), _FITTED),
    Along.COLUMNS: variant_of(ADD, "reduction-columns", N_("column reduction"), _FITTED),
}


def _block_shape(hw: Hardware, across: int, down: int, most: int) -> tuple[int, int]:
    """Returns a block's width and height. It is a warp wide, or wider if the matrix is short."""
    across, down = previous_power_of_two(across), previous_power_of_two(down)
    height = min(down, most // min(across, hw.warp_size))
    return min(across, most // height), height


class ReductionPredictor(MemoryBoundPredictor[Reduction, Implementation]):
    @staticmethod
    def plan_for(hw: Hardware, case: ReductionCase) -> BlockPlan:
        """Divides each result among `sharing` threads and, if results are few, `parts` blocks.

            blocks = ceil(results / results of one block) * parts
            steps  = ceil(depth / (sharing * parts)) + (parts - 1) / sharing * 4

        The second term is the last block adding up the parts. Another library, or another version
        of torch, may divide the work differently.
        """
        problem = case.problem
        # A block's width runs along memory. Across it, threads share a row or take 4 columns each.
        if problem.along is Along.ROWS:
            width, height = _block_shape(hw, problem.cols, problem.rows, _THREADS)
            sharing, block_results = width, 1
        else:
            vectors = ceil_div(problem.cols, _VECTOR)
            width, height = _block_shape(hw, vectors, problem.rows, _THREADS // _VECTOR)
            sharing, block_results = 1, width * _VECTOR
        # The block's rows of threads share a deep result too. Otherwise each has its own results.
        is_deep = problem.depth / sharing >= min(_MIN_PER_THREAD * height, _MAX_PER_THREAD)
        if is_deep:
            sharing *= height
        else:
            block_results *= height
        blocks = ceil_div(problem.results, block_results)
        per_thread, parts = ceil_div(problem.depth, sharing), 1
        slots = hw.vector_units * _THREADS_PER_CORE // (width * height)
        if is_deep and per_thread >= _MAX_PER_THREAD and blocks <= slots:
            filling = min(ceil_div(slots, blocks), ceil_div(per_thread, _MIN_PER_THREAD))
            parts = max(filling, ceil_div(per_thread, _MAX_PER_THREAD))
        return BlockPlan(
            family=FAMILIES[problem.along],
            blocks=launched_blocks(hw, blocks * parts),
            threads=width * height,
            steps=ceil_div(per_thread, parts) + (parts - 1) / sharing * _VECTOR,
            elements=problem.volume,
            read_bytes=problem.volume * problem.element_bytes,
            launches=2 if parts > 1 else 1,  # an extra launch first clears the parts' counters
        )
