"""Kernels and wrappers, as a user's script would have them."""

import torch
import triton
import triton.language as tl


@triton.jit
def scale(x, out, factor, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, factor * tl.load(x + at, mask=at < n), mask=at < n)


@triton.jit
def increment(x, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, tl.load(x + at, mask=at < n) + 1, mask=at < n)


@triton.jit
def spin(x, trips, BLOCK: tl.constexpr):
    """With enough trips, this takes a CPU hours."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + at)
    for _ in range(trips):
        value = value * 0.5 + 1
    tl.store(x + at, value)


@triton.jit
def announce(x):
    tl.device_print("holds", tl.load(x + tl.program_id(0)))


def blocks_of(n):
    return lambda meta: (triton.cdiv(n, meta["BLOCK"]),)


def scaled(x, factor, out=None):
    out = torch.empty_like(x) if out is None else out
    scale[blocks_of(x.numel())](x, out, float(factor), x.numel(), BLOCK=1024)
    return out


def too_slow():
    x = torch.zeros(2**16, device="cuda")
    spin[(64,)](x, 10**9, 1024)
    return x


class Triple(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return scaled(x, 3)

    @staticmethod
    def backward(ctx, gradient):
        assert gradient.is_cuda
        return scaled(gradient.contiguous(), 3)
