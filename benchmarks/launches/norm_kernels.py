"""Normalisations, and other kernels that reduce a row."""

import torch
import triton
import triton.language as tl
from cases import BF16, F16, SMS, empty, normal, registry

CALLS, SPACES, case = registry()
ROWS = [256, 1024, 4096, 8192, 16384]
WIDTHS = [768, 1024, 2560, 3000, 4096, 8192]


@triton.jit
def layer_norm_forward_kernel(x, weight, bias, y, means, scales, cols, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    x += row * cols
    y += row * cols
    sums = tl.zeros((BLOCK,), tl.float32)
    for first in range(0, cols, BLOCK):
        at = first + tl.arange(0, BLOCK)
        sums += tl.load(x + at, mask=at < cols, other=0.0).to(tl.float32)
    mean = tl.sum(sums) / cols
    squares = tl.zeros((BLOCK,), tl.float32)
    for first in range(0, cols, BLOCK):
        at = first + tl.arange(0, BLOCK)
        value = tl.load(x + at, mask=at < cols, other=0.0).to(tl.float32)
        centred = tl.where(at < cols, value - mean, 0.0)
        squares += centred * centred
    scale = 1.0 / tl.sqrt(tl.sum(squares) / cols + 1e-5)
    tl.store(means + row, mean)
    tl.store(scales + row, scale)
    for first in range(0, cols, BLOCK):
        at = first + tl.arange(0, BLOCK)
        ok = at < cols
        unit = (tl.load(x + at, mask=ok).to(tl.float32) - mean) * scale
        tl.store(y + at, unit * tl.load(weight + at, mask=ok) + tl.load(bias + at, mask=ok), ok)


@case(rows=ROWS, cols=[*WIDTHS, 12288], block=[256, 1024, 4096], warps=[2, 4, 8])
def layer_norm_forward(device, rows, cols, block, warps):
    """Layer norm that reads each row three times: for its mean, its variance and its output."""
    x, y = normal(device, rows, cols, dtype=F16), empty(device, rows, cols, dtype=F16)
    weight, bias = normal(device, 2, cols, dtype=F16)
    means, scales = empty(device, rows), empty(device, rows)
    layer_norm_forward_kernel[(rows,)](
        x, weight, bias, y, means, scales, cols, BLOCK=block, num_warps=warps
    )


@triton.jit
def layer_norm_backward_kernel(
    x, dy, weight, means, scales, dx, dw, db, rows, cols, each, BLOCK: tl.constexpr
):
    program, at = tl.program_id(0), tl.arange(0, BLOCK)
    ok = at < cols
    w = tl.load(weight + at, mask=ok, other=0.0).to(tl.float32)
    dw_sum, db_sum = tl.zeros((BLOCK,), tl.float32), tl.zeros((BLOCK,), tl.float32)
    for row in range(program * each, tl.minimum(program * each + each, rows)):
        value = tl.load(x + row * cols + at, mask=ok, other=0.0).to(tl.float32)
        grad = tl.load(dy + row * cols + at, mask=ok, other=0.0).to(tl.float32)
        scale = tl.load(scales + row)
        unit, weighted = (value - tl.load(means + row)) * scale, w * grad
        along, level = tl.sum(unit * weighted) / cols, tl.sum(weighted) / cols
        tl.store(dx + row * cols + at, (weighted - unit * along - level) * scale, mask=ok)
        dw_sum += grad * unit
        db_sum += grad
    tl.store(dw + program * cols + at, dw_sum, mask=ok)
    tl.store(db + program * cols + at, db_sum, mask=ok)


@case(rows=ROWS[1:], cols=WIDTHS, each=[4, 16, 32, 128], warps=[4, 8, 16])
def layer_norm_backward(device, rows, cols, each, warps):
    """Layer norm's gradients, where a program takes `each` rows and accumulates dw and db."""
    x, dy, dx = (normal(device, rows, cols, dtype=BF16) for _ in range(3))
    weight, programs = normal(device, cols, dtype=BF16), triton.cdiv(rows, each)
    means, scales = normal(device, rows), normal(device, rows)
    dw, db = empty(device, programs, cols), empty(device, programs, cols)
    block = triton.next_power_of_2(cols)
    layer_norm_backward_kernel[(programs,)](
        x, dy, weight, means, scales, dx, dw, db, rows, cols, each, BLOCK=block, num_warps=warps
    )


@triton.jit
def rms_norm_kernel(x, weight, y, scales, cols, BLOCK: tl.constexpr):
    row, at = tl.program_id(0).to(tl.int64), tl.arange(0, BLOCK)
    value = tl.load(x + row * cols + at, mask=at < cols, other=0.0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(value * value) / cols + 1e-6)
    tl.store(scales + row, scale)
    w = tl.load(weight + at, mask=at < cols)
    tl.store(y + row * cols + at, (value * scale).to(w.dtype) * w, mask=at < cols)


@case(rows=[64, *ROWS], cols=[1024, 3584, 4096, 5120, 8192, 18432], warps=[8, 16, 32])
def rms_norm(device, rows, cols, warps):
    """RMS norm with the whole row in one block."""
    x, y = normal(device, rows, cols, dtype=BF16), empty(device, rows, cols, dtype=BF16)
    weight, block = normal(device, cols, dtype=BF16), triton.next_power_of_2(cols)
    rms_norm_kernel[(rows,)](x, weight, y, empty(device, rows), cols, BLOCK=block, num_warps=warps)


@triton.jit
def channel_statistics_kernel(
    x, means, variances, batch, pixels, batch_step, channel_step, pixel_step, BLOCK: tl.constexpr
):
    channel = tl.program_id(0)
    sums, squares = tl.zeros((BLOCK,), tl.float32), tl.zeros((BLOCK,), tl.float32)
    for image in range(batch):
        plane = x + image * batch_step + channel * channel_step
        for first in range(0, pixels, BLOCK):
            at = first + tl.arange(0, BLOCK)
            value = tl.load(plane + at * pixel_step, mask=at < pixels, other=0.0)
            sums += value
            squares += value * value
    mean = tl.sum(sums) / (batch * pixels)
    tl.store(means + channel, mean)
    tl.store(variances + channel, tl.sum(squares) / (batch * pixels) - mean * mean)


@case(batch=[8, 32, 64], channels=[64, 256, 512], side=[14, 28, 56], block=[256, 1024], last=[0, 1])
def batch_norm_statistics(device, batch, channels, side, block, last):
    """Each channel's mean and variance, by one program; `last` stores the channels last."""
    pixels = side * side
    x = normal(device, batch, channels * pixels)
    steps = (channels * pixels, 1, channels) if last else (channels * pixels, pixels, 1)
    channel_statistics_kernel[(channels,)](
        x, empty(device, channels), empty(device, channels), batch, pixels, *steps, BLOCK=block
    )


@triton.jit
def group_norm_kernel(x, weight, bias, y, pixels, CHANNELS: tl.constexpr, BLOCK: tl.constexpr):
    image, group = tl.program_id(0), tl.program_id(1)
    channel = group * CHANNELS + tl.arange(0, CHANNELS)[:, None]
    planes = (image * tl.num_programs(1) * CHANNELS + channel) * pixels
    total, squares = 0.0, 0.0
    for first in range(0, pixels, BLOCK):
        at = first + tl.arange(0, BLOCK)[None, :]
        value = tl.load(x + planes + at, mask=at < pixels, other=0.0).to(tl.float32)
        total += tl.sum(value)
        squares += tl.sum(value * value)
    mean = total / (CHANNELS * pixels)
    gain = tl.load(weight + channel) * tl.rsqrt(squares / (CHANNELS * pixels) - mean * mean + 1e-5)
    shift = tl.load(bias + channel)
    for first in range(0, pixels, BLOCK):
        at = first + tl.arange(0, BLOCK)[None, :]
        value = tl.load(x + planes + at, mask=at < pixels).to(tl.float32)
        tl.store(y + planes + at, (value - mean) * gain + shift, mask=at < pixels)


@case(batch=[2, 8, 32], channels=[128, 512], side=[32, 64, 128], block=[64, 512], warps=[4, 8])
def group_norm(device, batch, channels, side, block, warps):
    """Group norm over 32 groups, in two passes that reduce every tile to scalars."""
    x, y = (normal(device, batch, channels, side * side, dtype=F16) for _ in range(2))
    weight, bias = normal(device, channels), normal(device, channels)
    group_norm_kernel[(batch, 32)](
        x, weight, bias, y, side * side, CHANNELS=channels // 32, BLOCK=block, num_warps=warps
    )


@triton.jit
def persistent_softmax_kernel(x, y, rows, cols, BLOCK: tl.constexpr, STAGES: tl.constexpr):
    at = tl.arange(0, BLOCK)
    for row in tl.range(tl.program_id(0), rows, tl.num_programs(0), num_stages=STAGES):
        value = tl.load(x + row * cols + at, mask=at < cols, other=float("-inf"))
        weight = tl.exp(value - tl.max(value))
        tl.store(y + row * cols + at, weight / tl.sum(weight), mask=at < cols)


@case(
    rows=ROWS[1:], cols=[256, 781, *WIDTHS[1:]], per_sm=[1, 2, 4, 8], stages=[1, 2, 4], warps=[4, 8]
)
def persistent_softmax(device, rows, cols, per_sm, stages, warps):
    """Softmax by `per_sm` programs for each SM, which stride over the rows in a pipelined loop."""
    x, y, block = (
        normal(device, rows, cols),
        empty(device, rows, cols),
        triton.next_power_of_2(cols),
    )
    persistent_softmax_kernel[(min(rows, SMS * per_sm),)](
        x, y, rows, cols, BLOCK=block, STAGES=stages, num_warps=warps
    )


@triton.jit
def argmax_kernel(x, out, cols, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    best, best_at = float("-inf"), 0
    for first in range(0, cols, BLOCK):
        at = first + tl.arange(0, BLOCK)
        value = tl.load(x + row * cols + at, mask=at < cols, other=float("-inf"))
        top, top_at = tl.max(value, 0, return_indices=True)
        best_at = tl.where(top > best, first + top_at, best_at)
        best = tl.maximum(best, top)
    tl.store(out + row, best_at)


@case(rows=[8, 64, 512, 2048], cols=[1000, 32000, 50257, 128256], block=[512, 4096], warps=[4, 16])
def argmax(device, rows, cols, block, warps):
    """The position of each row's largest value, as in greedy sampling."""
    out = empty(device, rows, dtype=torch.int64)
    argmax_kernel[(rows,)](normal(device, rows, cols), out, cols, BLOCK=block, num_warps=warps)


@triton.jit
def quantise_rows_kernel(x, out, scales, cols, BLOCK: tl.constexpr):
    row, at = tl.program_id(0), tl.arange(0, BLOCK)
    value = tl.load(x + row * cols + at, mask=at < cols, other=0.0).to(tl.float32)
    scale = tl.maximum(tl.max(tl.abs(value)), 1e-8) / 127.0
    tl.store(scales + row, scale)
    tl.store(out + row * cols + at, tl.floor(value / scale + 0.5).to(tl.int8), mask=at < cols)


@case(rows=[*ROWS, 32768], cols=[128, 1024, 3000, 4096, 11008], warps=[1, 4, 8])
def quantise_rows(device, rows, cols, warps):
    """Rounds each row to int8, with a scale from its largest magnitude."""
    x, out = normal(device, rows, cols, dtype=F16), empty(device, rows, cols, dtype=torch.int8)
    block = triton.next_power_of_2(cols)
    quantise_rows_kernel[(rows,)](
        x, out, empty(device, rows), cols, BLOCK=block, num_warps=max(warps, block // 4096)
    )
