"""The scratch space in shared memory where Triton rearranges an accumulator before storing it.

A layout assigns each bit of an element's row and column index to a register, a lane or a warp. A
bit that selects a register both before and after needs no exchange between threads. The tile can
then pass through shared memory in pieces: each such bit halves the scratch space, apart from the
bits that are needed to fill a 16-byte access.
"""

from functools import lru_cache
from typing import NamedTuple

from hwperf.calculators.tile.config import DotInstruction

Bits = set[tuple[str, int]]  # bits of an element's index, each as (axis, position)


class OutputTile(NamedTuple):
    """The parts of a tile configuration that its epilogue depends on."""

    bm: int
    bn: int
    warps: int


def _log2(value: float) -> int:
    return max(1, int(value)).bit_length() - 1


def _bits(axis: str, start: int, stop: int) -> Bits:
    return {(axis, bit) for bit in range(start, stop)}


def _blocked_thread_bits(tile: OutputTile, rows: int, columns: int) -> Bits:
    """Returns the bits that pick a thread, if each holds 2^rows x 2^columns and rows fill first."""
    threads = 5 + _log2(tile.warps)
    across = min(threads, max(0, _log2(tile.bn) - columns))
    return _bits("n", columns, columns + across) | _bits("m", rows, rows + threads - across)


def _shuffles_suffice(held: Bits, stored: Bits) -> bool:
    """Checks whether two layouts differ in at most one lane bit, so that warp shuffles will do."""
    first, second = (sorted(bits, key=lambda b: (b[0] == "m", b[1])) for bits in (held, stored))
    return first[5:] == second[5:] and len(held - stored) < 2


def _matrix_thread_bits(tile: OutputTile, warpgroup: bool) -> Bits:
    """Returns the bits that pick a thread in a tensor-core accumulator, made of 16x8 patches."""
    warps, rows, columns = _log2(tile.warps), _log2(tile.bm // 16), _log2(tile.bn // 8)
    lanes = _bits("m", 0, 3) | _bits("n", 1, 3)
    if warpgroup:
        down = min(warps, rows)
        first = max(3, _log2(tile.bn) - (warps - down))
        return lanes | _bits("m", 4, 4 + down) | _bits("n", first, first + warps - down)
    down = across = 0
    while down + across < warps:
        if max(0, rows - down) >= columns - across:
            down += 1
        else:
            across += 1
    return lanes | _bits("m", 4, 4 + down) | _bits("n", 3, 3 + across)


@lru_cache(maxsize=1024)
def scratch_bytes(
    tile: OutputTile, element_bytes: float, instruction: DotInstruction, stmatrix: bool
) -> int:
    """Returns the scratch needed to go from the layout `held` in the loop to the one `stored`."""
    per_thread = tile.bm * tile.bn // (32 * tile.warps)
    vector_bits = _log2(16 / element_bytes)
    stored = _blocked_thread_bits(tile, 0, min(vector_bits, _log2(per_thread)))
    if instruction is DotInstruction.FMA:
        side = min(2, _log2(per_thread) // 2)
        held = _blocked_thread_bits(tile, side, side)
    else:
        held = _matrix_thread_bits(tile, instruction is DotInstruction.WGMMA)
    all_bits = _bits("m", 0, _log2(tile.bm)) | _bits("n", 0, _log2(tile.bn))
    if held & all_bits == stored & all_bits:
        return 0
    if instruction is DotInstruction.FMA and _shuffles_suffice(held, stored):
        return 0
    # stmatrix and ldmatrix fill their 16 bytes from other lanes, so they use only one register bit.
    lanes = [("n", bit) for bit in range(3, _log2(tile.bn))] + [("m", bit) for bit in range(5)]
    ldmatrix = any(held.isdisjoint(part) for part in (lanes[:2], lanes[2:5]))
    if element_bytes == 2 and instruction is not DotInstruction.FMA and (stmatrix or ldmatrix):
        vector_bits = 1
    pieces = 1 << max(0, len(all_bits - held - stored) - vector_bits)
    return int(tile.bm * tile.bn * element_bytes) // pieces
