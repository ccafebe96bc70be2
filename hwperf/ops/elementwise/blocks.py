"""Which blocks launch, and which to choose."""

import math

from hwperf.basics.arithmetic import ceil_div, is_power_of_two, previous_power_of_two, round_up
from hwperf.basics.words import Keyword
from hwperf.hardware.schema import Hardware
from hwperf.ops.elementwise.problem import TENSORS, Elementwise, ElementwiseKernel

DEFAULT_BLOCK = 1024
WARPS = 4
_TRITON_MAX_BLOCK = 1 << 20


class Obstacle(Keyword):
    BUFFER = "buffer"  # the block overflows a vector core's buffer
    GRID = "grid"  # there are too many blocks
    BLOCK = "block"  # Triton has no block of that size


def buffer_bytes(hw: Hardware, problem: Elementwise, kernel: ElementwiseKernel, block: int) -> int:
    """What a block takes of a vector core's buffer."""
    one = round_up(math.ceil(block * problem.element_bytes), hw.shared.granule)
    return TENSORS * kernel.buffer_copies * one


def default_block(hw: Hardware, problem: Elementwise, kernel: ElementwiseKernel) -> int:
    """1024, or the largest power of two that fits a vector buffer and leaves no core idle."""
    if hw.vector_buffer is None:
        return DEFAULT_BLOCK
    # A dtype that the vector unit lacks is widened to fp32 in the buffer.
    size = problem.element_bytes if problem.dtype in hw.vector.fma_per_clock else 4
    room = hw.vector_buffer.capacity / (TENSORS * kernel.buffer_copies * size)
    share = max(256, problem.n // hw.vector_units)
    return previous_power_of_two(int(min(room, share)))


def grid_limit(hw: Hardware) -> int:
    """The most blocks in a one-dimensional grid."""
    return hw.max_programs or (hw.threads.max_grid[0] if hw.threads else 0)


def obstacles(hw: Hardware, problem: Elementwise, kernel: ElementwiseKernel) -> list[Obstacle]:
    """What stops a given block from launching as one program a block."""
    found, block = [], kernel.block
    if block is None:
        return []
    if hw.vector_buffer and buffer_bytes(hw, problem, kernel, block) > hw.vector_buffer.capacity:
        found.append(Obstacle.BUFFER)
    if ceil_div(problem.n, block) > grid_limit(hw):
        found.append(Obstacle.GRID)
    if block > _TRITON_MAX_BLOCK or (hw.needs_powers_of_two and not is_power_of_two(block)):
        found.append(Obstacle.BLOCK)
    return found


def working_launch(
    hw: Hardware, problem: Elementwise, kernel: ElementwiseKernel
) -> tuple[int, int]:
    """A block that fits, and its grid. Past the grid limit, a program a core loops over blocks."""
    block = default_block(hw, problem, kernel)
    programs = ceil_div(problem.n, block)
    if hw.max_programs and programs > hw.max_programs:
        programs = hw.vector_units
    return block, programs
