"""Kernels that unpack, pad or reorder a tensor, or slide a window over it."""

import torch
import triton
import triton.language as tl
from cases import BF16, F16, empty, normal, registry

CALLS, SPACES, case = registry()


@triton.jit
def dequantise_kernel(packed, scales, out, cols, BK: tl.constexpr, BN: tl.constexpr):
    k = tl.program_id(1) * BK + tl.arange(0, BK)[:, None]
    n = tl.program_id(0) * BN + tl.arange(0, BN)[None, :]
    level = (tl.load(packed + k // 8 * cols + n) >> (k % 8 * 4)) & 15
    tl.store(out + k * cols + n, (level - 8).to(tl.float16) * tl.load(scales + k // 128 * cols + n))


@case(
    rows=[1024, 4096, 8192], cols=[1024, 4096, 14336], bk=[8, 32, 128], bn=[32, 128], warps=[4, 8]
)
def dequantise_int4(device, rows, cols, bk, bn, warps):
    """Unpacks weights that are stored eight to a word, with a scale for each 128 rows, to fp16."""
    packed = torch.randint(2**31 - 1, (rows // 8, cols), device=device, dtype=torch.int32)
    scales, out = normal(device, rows // 128, cols, dtype=F16), empty(device, rows, cols, dtype=F16)
    dequantise_kernel[(cols // bn, rows // bk)](
        packed, scales, out, cols, BK=bk, BN=bn, num_warps=warps
    )


@triton.jit
def pad_kernel(x, out, n, side, border, BLOCK: tl.constexpr):
    at, padded = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), side + 2 * border
    plane, row, col = at // (padded * padded), at // padded % padded - border, at % padded - border
    inside = (at < n) & (row >= 0) & (row < side) & (col >= 0) & (col < side)
    value = tl.load(x + (plane * side + row) * side + col, mask=inside, other=0.0)
    tl.store(out + at, value, mask=at < n)


@case(planes=[64, 512, 2048], side=[28, 64, 112, 224], border=[1, 3, 8], block=[128, 1024, 4096])
def pad(device, planes, side, border, block):
    """Surrounds images with zeros, finding each output's place by division."""
    n = planes * (side + 2 * border) ** 2
    x, out = normal(device, planes, side, side, dtype=F16), empty(device, n, dtype=F16)
    pad_kernel[(triton.cdiv(n, block),)](x, out, n, side, border, BLOCK=block)


@triton.jit
def concatenate_kernel(a, b, out, n, left, right, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    row, col = at // (left + right), at % (left + right)
    from_a = tl.load(a + row * left + col, mask=(at < n) & (col < left), other=0.0)
    from_b = tl.load(b + row * right + col - left, mask=(at < n) & (col >= left), other=0.0)
    tl.store(out + at, tl.where(col < left, from_a, from_b), mask=at < n)


@case(
    rows=[1024, 8192, 32768], left=[128, 1000, 4096], right=[3, 64, 1024], block=[256, 1024, 4096]
)
def concatenate(device, rows, left, right, block):
    """Joins two matrices side by side, finding each output's source by division."""
    n = rows * (left + right)
    a, b = normal(device, rows, left, dtype=BF16), normal(device, rows, right, dtype=BF16)
    out = empty(device, n, dtype=BF16)
    concatenate_kernel[(triton.cdiv(n, block),)](a, b, out, n, left, right, BLOCK=block)


@triton.jit
def channels_last_kernel(x, out, channels, pixels, BC: tl.constexpr, BP: tl.constexpr):
    image = tl.program_id(2) * channels * pixels
    channel = tl.program_id(1) * BC + tl.arange(0, BC)[:, None]
    pixel = tl.program_id(0) * BP + tl.arange(0, BP)[None, :]
    ok = (channel < channels) & (pixel < pixels)
    value = tl.load(x + image + channel * pixels + pixel, mask=ok)
    tl.store(out + image + pixel * channels + channel, value, mask=ok)


@case(
    batch=[8, 32, 64], channels=[3, 64, 256], side=[14, 56, 112], bc=[4, 16, 64], bp=[16, 64, 256]
)
def channels_last(device, batch, channels, side, bc, bp):
    """Permutes NCHW to NHWC by tiles."""
    x, out = (normal(device, batch, channels, side, side, dtype=F16) for _ in range(2))
    grid = (triton.cdiv(side * side, bp), triton.cdiv(channels, bc), batch)
    channels_last_kernel[grid](x, out, channels, side * side, BC=bc, BP=bp)


@triton.jit
def conv1d_kernel(x, weights, out, length, taps, BLOCK: tl.constexpr):
    row, at = tl.program_id(1), tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK,), tl.float32)
    for tap in range(taps):
        ok = (at >= tap) & (at < length)
        value = tl.load(x + row * length + at - tap, mask=ok, other=0.0)
        total += value * tl.load(weights + row * taps + tap)
    tl.store(out + row * length + at, total, mask=at < length)


@case(
    rows=[64, 1024, 4096], length=[1024, 4096, 16000], taps=[3, 4, 15, 63], block=[128, 512, 2048]
)
def conv1d(device, rows, length, taps, block):
    """A causal depthwise convolution, with a loop over the taps."""
    x, out = normal(device, rows, length), empty(device, rows, length)
    conv1d_kernel[(triton.cdiv(length, block), rows)](
        x, normal(device, rows, taps), out, length, taps, BLOCK=block
    )


@triton.jit
def max_pool_kernel(x, out, n, side, pooled, WINDOW: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    plane, row, col = at // (pooled * pooled), at // pooled % pooled, at % pooled
    corner = x + (plane * side + 2 * row) * side + 2 * col
    best = tl.full((BLOCK,), float("-inf"), tl.float32)
    for down in tl.static_range(WINDOW):
        for across in tl.static_range(WINDOW):
            best = tl.maximum(best, tl.load(corner + down * side + across, mask=at < n, other=0.0))
    tl.store(out + at, best, mask=at < n)


@case(planes=[128, 1024, 4096], side=[28, 56, 112, 224], window=[2, 3], block=[128, 512, 2048])
def max_pool(device, planes, side, window, block):
    """Max-pooling with a stride of two and no padding."""
    pooled = (side - window) // 2 + 1
    n = planes * pooled * pooled
    x, out = normal(device, planes, side, side), empty(device, n)
    max_pool_kernel[(triton.cdiv(n, block),)](x, out, n, side, pooled, WINDOW=window, BLOCK=block)
