"""How a kernel shares the rows among threads.

torch's rules are those of aten/src/ATen/native/cuda/SoftMax.cu in version 2.11.
"""

from dataclasses import dataclass

from hwperf.basics.arithmetic import ceil_div, next_power_of_two, previous_power_of_two, round_up
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Family
from hwperf.model.occupancy import occupancy
from hwperf.ops.softmax.families import FUSED, LONG_ROWS, MEDIUM_ROWS, SHORT_ROWS
from hwperf.ops.softmax.problem import Softmax, SoftmaxCase

_LARGEST_BLOCK = 32768  # 64 elements for each of 512 threads, which still fit in registers
_BUFFER_BYTES_EACH = 32  # two copies of four fp32 temporaries
_BASE_REGISTERS = 26  # besides the elements that a thread holds
_TORCH_THREADS = 1024
_TORCH_SHARED_BYTES = 48 * 1024


@dataclass(frozen=True, kw_only=True)
class RowPlan:
    family: Family
    threads: int  # of one block
    padded_cols: int
    rows_per_block: int = 1
    held: int = 0  # elements in one thread's registers
    shared_bytes: int = 0
    rereads: int = 0  # further passes over a row that is too long to hold

    @property
    def steps(self) -> float:
        """The elements that one thread takes in turn."""
        return self.padded_cols * self.rows_per_block / self.threads

    def resident(self, hw: Hardware) -> int:
        if hw.threads is None:
            return 1
        registers = _BASE_REGISTERS + self.held
        fitting = occupancy(hw.threads, hw.shared, self.threads, registers, self.shared_bytes)
        return max(1, fitting.blocks)


def default_block(hw: Hardware, problem: Softmax) -> int:
    """The whole row, where registers or the vector buffer hold it."""
    whole = next_power_of_two(problem.cols)
    if hw.vector_buffer is None:
        return whole if whole <= _LARGEST_BLOCK else _LARGEST_BLOCK // 4
    return min(whole, previous_power_of_two(hw.vector_buffer.capacity // _BUFFER_BYTES_EACH))


def warps_for(block: int) -> int:
    """About 16 elements a thread."""
    return min(16, max(1, block // 512))


def _warp_size(hw: Hardware) -> int:
    return hw.threads.warp_size if hw.threads else 32


def _triton_plan(hw: Hardware, problem: Softmax, block: int) -> RowPlan:
    threads = warps_for(block) * _warp_size(hw)
    return RowPlan(
        family=FUSED,
        threads=threads,
        padded_cols=round_up(problem.cols, block),
        held=ceil_div(block, threads),
        rereads=1 if problem.cols > block else 0,
    )


def _torch_plan(hw: Hardware, problem: Softmax) -> RowPlan:
    cols, warp = problem.cols, _warp_size(hw)
    if cols <= 2048 and problem.row_bytes <= 8192:  # a warp takes a row, or two of the shortest
        room = next_power_of_two(cols)
        lanes = min(warp, room)
        rows = 128 // lanes * (2 if room <= 128 else 1)
        return RowPlan(
            family=SHORT_ROWS,
            threads=128,
            padded_cols=round_up(cols, lanes),  # it has registers for more, but skips them
            rows_per_block=rows,
            held=room * rows // 128,
        )
    held = ceil_div(cols, _TORCH_THREADS)
    padded = held * _TORCH_THREADS
    if held < 10:  # a block takes a row, and holds it in registers
        return RowPlan(family=MEDIUM_ROWS, threads=_TORCH_THREADS, padded_cols=padded, held=held)
    in_shared = problem.row_bytes < _TORCH_SHARED_BYTES and problem.row_bytes % 16 == 0
    return RowPlan(
        family=LONG_ROWS,
        threads=_TORCH_THREADS,
        padded_cols=padded,
        shared_bytes=int(problem.row_bytes) if in_shared else 0,
        rereads=0 if in_shared else 2,
    )


def plan_for(hw: Hardware, case: SoftmaxCase) -> RowPlan:
    """A library for a chip without warps is taken to work as the Triton kernel does."""
    block = case.implementation.block
    if block is None and hw.has_warps:
        return _torch_plan(hw, case.problem)
    return _triton_plan(hw, case.problem, block or default_block(hw, case.problem))
