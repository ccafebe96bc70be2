"""Small kernels whose counts are easy to work out, and which go wrong with the wrong arguments."""

import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    a = tl.load(x + at, mask=at < n)
    b = tl.load(y + at, mask=at < n)
    tl.store(out + at, a + b, mask=at < n)


@triton.jit
def strided_copy(x, out, load_stride, store_stride, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + at * load_stride)
    tl.store(out + at * store_stride, value)


@triton.jit
def shifted_copy(x, out, shift, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + at + shift)
    tl.store(out + at, value)


@triton.jit
def row_sums(x, out, cols, BLOCK: tl.constexpr):
    row, total = x + tl.program_id(0) * cols, tl.zeros((BLOCK,), tl.float32)
    for start in range(0, cols, BLOCK):
        total += tl.load(row + start + tl.arange(0, BLOCK))
    tl.store(out + tl.program_id(0), tl.sum(total))


@triton.jit
def ragged_sums(x, lengths, out, cols, BLOCK: tl.constexpr):
    row, total = tl.program_id(0), tl.zeros((BLOCK,), tl.float32)
    for block in range(tl.load(lengths + row)):
        total += tl.load(x + row * cols + block * BLOCK + tl.arange(0, BLOCK))
    tl.store(out + row * BLOCK + tl.arange(0, BLOCK), total)


@triton.jit
def matmul(a, b, out, n, k, TILE: tl.constexpr, BK: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    cols = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    left, right = a + rows * k + tl.arange(0, BK)[None, :], b + tl.arange(0, BK)[:, None] * n + cols
    total = tl.zeros((TILE, TILE), tl.float32)
    for _ in range(k // BK):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += BK
        right += BK * n
    tl.store(out + rows * n + cols, total.to(out.dtype.element_ty))


@triton.jit
def gather(x, indices, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + tl.load(indices + at))
    tl.store(out + at, value)


@triton.jit
def scatter(x, indices, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + tl.load(indices + at), tl.load(x + at))


@triton.jit
def count_into(counts, indices, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(counts + tl.load(indices + at), 1)


@triton.jit
def total(x, out, BLOCK: tl.constexpr, ATOMIC: tl.constexpr):
    own = tl.sum(tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)))
    if ATOMIC:
        tl.atomic_add(out, own, sem="relaxed")
    else:
        tl.store(out, own)


@triton.jit
def unlocked_total(x, out):
    tl.store(out, tl.load(out) + tl.load(x + tl.program_id(0)))


@triton.jit
def fill_tiles(out, pitch, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    cols = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    tl.store(out + rows * pitch + cols, 1.0)


@triton.jit
def first_columns(x, out, pitch, BLOCK: tl.constexpr, WIDE: tl.constexpr):
    row = tl.program_id(0).to(tl.int64) if WIDE else tl.program_id(0)
    start = row * pitch
    value = tl.load(x + start + tl.arange(0, BLOCK))
    tl.store(out + row * BLOCK + tl.arange(0, BLOCK), value)


@triton.jit
def hashed_lookup(table, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    slot = (at * 1664525 * 22695477 >> 8) & 255
    tl.store(out + at, tl.load(table + slot))


@triton.jit
def centre(x, out, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    row = tl.load(x + at)
    tl.store(out + at, row - tl.sum(row) / BLOCK)


@triton.jit
def in_assembly(x, out, BLOCK: tl.constexpr):
    bits = tl.load(x + tl.arange(0, BLOCK))
    bits = tl.inline_asm_elementwise("brev.b32 $0, $1;", "=r,r", [bits], tl.int32, True, 1)
    tl.store(out + tl.arange(0, BLOCK), bits)


@triton.jit
def wait_for_ever(flag):
    while tl.atomic_cas(flag, 1, 0) != 1:
        pass


@triton.jit
def nothing():
    pass


@triton.jit
def count_plainly(counts, indices, BLOCK: tl.constexpr):
    bins = counts + tl.load(indices + tl.arange(0, BLOCK))
    tl.store(bins, tl.load(bins) + 1)


@triton.jit
def square_tiles(x, out, PRECISION: tl.constexpr):
    at = tl.program_id(0) * 1024 + tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    tile = tl.load(x + at)
    tl.store(out + at, tl.dot(tile, tile, input_precision=PRECISION))
