"""The shared memory in which Triton rearranges an accumulator before storing it.

A layout gives each bit of an element's row and column to a register, a lane or a warp. Bits that
are register bits both before and after need no exchange between threads, so the tile can pass
through shared memory in pieces: each such bit halves the scratch, once a 16-byte access is full.
"""

from functools import lru_cache
from typing import NamedTuple

from hwperf.calculators.tile.config import DotInstruction

Bits = set[tuple[str, int]]


class OutputTile(NamedTuple):
    """All of a tile that its epilogue depends on."""

    bm: int
    bn: int
    warps: int


def _log2(value: float) -> int:
    return max(1, int(value)).bit_length() - 1


def _bits(axis: str, start: int, stop: int) -> Bits:
    return {(axis, bit) for bit in range(start, stop)}


def _blocked_threads(tile: OutputTile, rows: int, columns: int) -> Bits:
    """Thread bits when each thread holds 2^rows x 2^columns neighbours and threads fill rows."""
    threads = 5 + _log2(tile.warps)
    across = min(threads, max(0, _log2(tile.bn) - columns))
    return _bits("n", columns, columns + across) | _bits("m", rows, rows + threads - across)


def _within_warps(held: Bits, stored: Bits) -> bool:
    """Whether two blocked layouts share their warps and all but one lane bit: shuffles then do."""
    first, second = (sorted(bits, key=lambda b: (b[0] == "m", b[1])) for bits in (held, stored))
    return first[5:] == second[5:] and len(held - stored) < 2


def _matrix_threads(tile: OutputTile, warpgroup: bool) -> Bits:
    """Thread bits of a matrix instruction's accumulator: 16x8 a warp, repeated."""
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
    per_thread = tile.bm * tile.bn // (32 * tile.warps)
    vector = _log2(16 / element_bytes)
    stored = _blocked_threads(tile, 0, min(vector, _log2(per_thread)))
    if instruction is DotInstruction.FMA:
        side = min(2, _log2(per_thread) // 2)
        held = _blocked_threads(tile, side, side)
    else:
        held = _matrix_threads(tile, instruction is DotInstruction.WGMMA)
    every = _bits("m", 0, _log2(tile.bm)) | _bits("n", 0, _log2(tile.bn))
    if held & every == stored & every:
        return 0
    if instruction is DotInstruction.FMA and _within_warps(held, stored):
        return 0
    # stmatrix and ldmatrix fill their 16 bytes from other lanes, and so spend only one such bit.
    lanes = [("n", bit) for bit in range(3, _log2(tile.bn))] + [("m", bit) for bit in range(5)]
    ldmatrix = any(held.isdisjoint(part) for part in (lanes[:2], lanes[2:5]))
    if element_bytes == 2 and instruction is not DotInstruction.FMA and (stmatrix or ldmatrix):
        vector = 1
    pieces = 1 << max(0, len(every - held - stored) - vector)
    return int(tile.bm * tile.bn * element_bytes) // pieces
