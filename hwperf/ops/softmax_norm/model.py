"""How each kernel shares the rows among threads.

torch's rules are those of SoftMax.cu and layer_norm_kernel.cu, in version 2.11.
"""

from typing import Any

from hwperf.basics.arithmetic import ceil_div, next_power_of_two, previous_power_of_two, round_up
from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family
from hwperf.ops.add.model import ADD
from hwperf.ops.common.memory_bound import (
    MEMORY_BOUND_CONSTANTS,
    THREAD_CONSTANTS,
    BlockPlan,
    MemoryBoundPredictor,
)
from hwperf.ops.softmax_norm.problem import RowCase, RowKernel, Rowwise

FUSED = Family(
    name="softmax",
    title=N_("Triton softmax"),
    constants=MEMORY_BOUND_CONSTANTS,
    fitted=tuple(MEMORY_BOUND_CONSTANTS),
    stand_in=ADD,
)


def _variant(name: str, title: str, *also_fitted: str) -> Family:
    fitted = (*THREAD_CONSTANTS, "dram_efficiency", "pipe_overlap", *also_fitted)
    return Family(
        name=name, title=title, constants=MEMORY_BOUND_CONSTANTS, fitted=fitted, parent=FUSED
    )


SHORT_ROWS = _variant("softmax-short", N_("short-row softmax"))
MEDIUM_ROWS = _variant("softmax-medium", N_("medium-row softmax"))
LONG_ROWS = _variant("softmax-long", N_("long-row softmax"), "l2_usable_share")
FUSED_NORM = _variant("norm-triton", N_("Triton norm"))
_OF_NORMS = ("l2_usable_share", "launch_cold_s", "launch_graph_s", "dirty_share")
TORCH_NORMS = {
    "rmsnorm": _variant("rmsnorm", N_("RMSNorm"), *_OF_NORMS),
    "layernorm": _variant("layernorm", N_("LayerNorm"), *_OF_NORMS),
}
FAMILIES = (FUSED, SHORT_ROWS, MEDIUM_ROWS, LONG_ROWS, FUSED_NORM, *TORCH_NORMS.values())


_LARGEST_BLOCK = 32768  # 64 elements for each of 512 threads, which still fit in registers
_BUFFER_BYTES_EACH = 32  # two copies of four fp32 temporaries
_SOFTMAX_THREADS = 1024
_SOFTMAX_SHARED_BYTES = 48 * 1024
_NORM_THREADS, _NORM_VECTOR = 128, 4


def default_block(hw: Hardware, problem: Rowwise) -> int:
    """The whole row, where registers or the vector buffer hold it."""
    whole = next_power_of_two(problem.cols)
    if hw.vector_buffer is None:
        return whole if whole <= _LARGEST_BLOCK else _LARGEST_BLOCK // 4
    return min(whole, previous_power_of_two(hw.vector_buffer.capacity // _BUFFER_BYTES_EACH))


def warps_for(block: int) -> int:
    """About 16 elements a thread."""
    return min(16, max(1, block // 512))


def _plan(
    p: Rowwise, family: Family, threads: int, padded_cols: int, rows_per_block: int = 1, **more: Any
) -> BlockPlan:
    return BlockPlan(
        family=family,
        blocks=ceil_div(p.rows, rows_per_block),
        threads=threads,
        steps=padded_cols * rows_per_block / threads,
        elements=p.rows * padded_cols,
        read_bytes=p.rows * p.row_bytes,
        **more,
    )


def _triton_plan(hw: Hardware, p: Rowwise, block: int) -> BlockPlan:
    family = FUSED if p.op == "softmax" else FUSED_NORM
    threads, rereads = warps_for(block) * hw.warp_size, 1 if p.cols > block else 0
    held = ceil_div(block, threads)
    return _plan(p, family, threads, round_up(p.cols, block), held=held, rereads=rereads)


def _torch_softmax_plan(hw: Hardware, p: Rowwise) -> BlockPlan:
    if p.cols <= 2048 and p.row_bytes <= 8192:  # a warp takes a row, or two of the shortest
        room = next_power_of_two(p.cols)
        lanes = min(hw.warp_size, room)
        rows = 128 // lanes * (2 if room <= 128 else 1)
        padded = round_up(p.cols, lanes)  # it has registers for more, but skips them
        return _plan(p, SHORT_ROWS, 128, padded, rows, held=room * rows // 128)
    held = ceil_div(p.cols, _SOFTMAX_THREADS)
    padded = held * _SOFTMAX_THREADS
    if held < 10:  # a block takes a row, and holds it in registers
        return _plan(p, MEDIUM_ROWS, _SOFTMAX_THREADS, padded, held=held)
    if p.row_bytes < _SOFTMAX_SHARED_BYTES and p.row_bytes % 16 == 0:
        return _plan(p, LONG_ROWS, _SOFTMAX_THREADS, padded, shared_bytes=int(p.row_bytes))
    return _plan(p, LONG_ROWS, _SOFTMAX_THREADS, padded, rereads=2)


def _torch_norm_plan(p: Rowwise) -> BlockPlan:
    """A small block reads its row once for the statistics, and again to scale it."""
    padded = round_up(p.cols, _NORM_THREADS * _NORM_VECTOR)
    return _plan(p, TORCH_NORMS[p.op], _NORM_THREADS, padded, rereads=1)


class RowPredictor(MemoryBoundPredictor[Rowwise, RowKernel]):
    @staticmethod
    def plan_for(hw: Hardware, case: RowCase) -> BlockPlan:
        """A library for a chip without warps is taken to work as the Triton kernel does."""
        p, block = case.problem, case.implementation.block
        if block or not hw.has_warps:
            return _triton_plan(hw, p, block or default_block(hw, p))
        return _torch_softmax_plan(hw, p) if p.op == "softmax" else _torch_norm_plan(p)
