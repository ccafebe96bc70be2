"""How each kernel shares the rows among threads.

torch's rules are those of SoftMax.cu and layer_norm_kernel.cu, in version 2.11.
"""

from typing import Any

from hwperf.basics.arithmetic import ceil_div, next_power_of_two, previous_power_of_two, round_up
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Family
from hwperf.ops.paced import BlockPlan, PacedPredictor
from hwperf.ops.rows import families
from hwperf.ops.rows.problem import RowCase, RowKernel, Rows

_LARGEST_BLOCK = 32768  # 64 elements for each of 512 threads, which still fit in registers
_BUFFER_BYTES_EACH = 32  # two copies of four fp32 temporaries
_SOFTMAX_THREADS = 1024
_SOFTMAX_SHARED_BYTES = 48 * 1024
_NORM_THREADS, _NORM_VECTOR = 128, 4


def default_block(hw: Hardware, problem: Rows) -> int:
    """The whole row, where registers or the vector buffer hold it."""
    whole = next_power_of_two(problem.cols)
    if hw.vector_buffer is None:
        return whole if whole <= _LARGEST_BLOCK else _LARGEST_BLOCK // 4
    return min(whole, previous_power_of_two(hw.vector_buffer.capacity // _BUFFER_BYTES_EACH))


def warps_for(block: int) -> int:
    """About 16 elements a thread."""
    return min(16, max(1, block // 512))


def _plan(
    p: Rows, family: Family, threads: int, padded_cols: int, rows_per_block: int = 1, **more: Any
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


def _triton_plan(hw: Hardware, p: Rows, block: int) -> BlockPlan:
    family = families.FUSED if p.op == "softmax" else families.FUSED_NORM
    threads, rereads = warps_for(block) * hw.warp_size, 1 if p.cols > block else 0
    held = ceil_div(block, threads)
    return _plan(p, family, threads, round_up(p.cols, block), held=held, rereads=rereads)


def _torch_softmax_plan(hw: Hardware, p: Rows) -> BlockPlan:
    if p.cols <= 2048 and p.row_bytes <= 8192:  # a warp takes a row, or two of the shortest
        room = next_power_of_two(p.cols)
        lanes = min(hw.warp_size, room)
        rows = 128 // lanes * (2 if room <= 128 else 1)
        padded = round_up(p.cols, lanes)  # it has registers for more, but skips them
        return _plan(p, families.SHORT_ROWS, 128, padded, rows, held=room * rows // 128)
    held = ceil_div(p.cols, _SOFTMAX_THREADS)
    padded = held * _SOFTMAX_THREADS
    if held < 10:  # a block takes a row, and holds it in registers
        return _plan(p, families.MEDIUM_ROWS, _SOFTMAX_THREADS, padded, held=held)
    if p.row_bytes < _SOFTMAX_SHARED_BYTES and p.row_bytes % 16 == 0:
        return _plan(p, families.LONG_ROWS, _SOFTMAX_THREADS, padded, shared_bytes=int(p.row_bytes))
    return _plan(p, families.LONG_ROWS, _SOFTMAX_THREADS, padded, rereads=2)


def _torch_norm_plan(p: Rows) -> BlockPlan:
    """A small block reads its row once for the statistics, and again to scale it."""
    padded = round_up(p.cols, _NORM_THREADS * _NORM_VECTOR)
    return _plan(p, families.TORCH_NORMS[p.op], _NORM_THREADS, padded, rereads=1)


class RowPredictor(PacedPredictor[Rows, RowKernel]):
    @staticmethod
    def plan_for(hw: Hardware, case: RowCase) -> BlockPlan:
        """A library for a chip without warps is taken to work as the Triton kernel does."""
        p, block = case.problem, case.implementation.block
        if block or not hw.has_warps:
            return _triton_plan(hw, p, block or default_block(hw, p))
        return _torch_softmax_plan(hw, p) if p.op == "softmax" else _torch_norm_plan(p)
