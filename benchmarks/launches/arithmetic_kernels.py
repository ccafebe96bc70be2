"""Scans, sorting, and kernels that arithmetic or a chain of dependent steps holds back."""

import torch
import triton
import triton.language as tl
from cases import BF16, empty, normal, registry

CALLS, SPACES, case = registry()


@triton.jit
def cumsum_kernel(x, out, cols, BLOCK: tl.constexpr):
    row, carried = tl.program_id(0), 0.0
    for first in range(0, cols, BLOCK):
        at = first + tl.arange(0, BLOCK)
        value = tl.load(x + row * cols + at, mask=at < cols, other=0.0)
        tl.store(out + row * cols + at, carried + tl.cumsum(value, 0), mask=at < cols)
        carried += tl.sum(value)


@case(
    rows=[16, 256, 1024, 4096], cols=[1000, 4096, 32768], block=[128, 1024, 4096], warps=[1, 4, 8]
)
def cumsum(device, rows, cols, block, warps):
    """Each row's running sum, a block at a time."""
    x, out = normal(device, rows, cols), empty(device, rows, cols)
    cumsum_kernel[(rows,)](x, out, cols, BLOCK=block, num_warps=warps)


@triton.jit
def recurrence_kernel(gates, x, out, steps, width, BLOCK: tl.constexpr):
    at = tl.program_id(1) * steps * width + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    state = tl.zeros((BLOCK,), tl.float32)
    for _ in range(steps):
        state = state * tl.sigmoid(tl.load(gates + at).to(tl.float32)) + tl.load(x + at)
        tl.store(out + at, state)
        at += width


@case(batch=[1, 8, 32], steps=[128, 512, 2048], width=[1024, 4096], block=[32, 128, 512])
def recurrence(device, batch, steps, width, block):
    """A gated linear recurrence, one time step after another."""
    gates, x, out = (normal(device, batch, steps, width, dtype=BF16) for _ in range(3))
    recurrence_kernel[(width // block, batch)](
        gates, x, out, steps, width, BLOCK=block, num_warps=min(4, block // 32)
    )


@triton.jit
def selective_scan_kernel(
    x, deltas, decays, b, c, out, steps, width, BLOCK: tl.constexpr, STATE: tl.constexpr
):
    channel, mode = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), tl.arange(0, STATE)
    decay = -tl.exp(tl.load(decays + channel[:, None] * STATE + mode[None, :]))
    state = tl.zeros((BLOCK, STATE), tl.float32)
    for step in range(steps):
        token = tl.program_id(1) * steps + step
        delta = tl.load(deltas + token * width + channel)
        drive = delta * tl.load(x + token * width + channel)
        state *= tl.exp(delta[:, None] * decay)
        state += drive[:, None] * tl.load(b + token * STATE + mode)[None, :]
        read = tl.sum(state * tl.load(c + token * STATE + mode)[None, :], 1)
        tl.store(out + token * width + channel, read)


@case(batch=[1, 4, 16], steps=[128, 512, 1024], width=[1536, 4096], block=[16, 64], warps=[1, 4])
def selective_scan(device, batch, steps, width, block, warps):
    """Mamba's scan with 16 states to a channel, one time step after another."""
    x, deltas, out = (normal(device, batch, steps, width) for _ in range(3))
    b, c = normal(device, batch, steps, 16), normal(device, batch, steps, 16)
    decays = normal(device, width, 16)
    selective_scan_kernel[(width // block, batch)](
        x, deltas.abs_(), decays, b, c, out, steps, width, BLOCK=block, STATE=16, num_warps=warps
    )


@triton.jit
def sort_kernel(x, out, ROWS: tl.constexpr, COLS: tl.constexpr):
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    at = row[:, None] * COLS + tl.arange(0, COLS)[None, :]
    tl.store(out + at, tl.sort(tl.load(x + at), 1))


@case(n=[2**18, 2**20, 2**22, 2**24, 2**25], cols=[32, 256, 1024, 2048], warps=[4, 8])
def sort(device, n, cols, warps):
    """Sorts rows of `cols` values, at least 1,024 values to a program."""
    rows = max(1, 1024 // cols)
    sort_kernel[(n // (rows * cols),)](
        normal(device, n), empty(device, n), ROWS=rows, COLS=cols, num_warps=warps
    )


@triton.jit
def double_kernel(x, out, n, steps, KIND: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + at, mask=at < n, other=1.0)
    result = value
    for _ in range(steps):
        if KIND == 0:
            result = result * value + 0.5
        elif KIND == 1:
            result = 0.5 * (result + value / result)
        else:
            result = tl.exp(-result * value)
    tl.store(out + at, result, mask=at < n)


@case(n=[2**19, 2**21, 2**23], steps=[2, 16, 64, 256], kind=[0, 0, 1, 2], block=[256, 1024])
def double_precision(device, n, steps, kind, block):
    """A loop in fp64 of multiply-adds (0), Newton's square root (1) or exponentials (2)."""
    x = torch.rand(n, device=device, dtype=torch.float64) * 0.9 + 0.05
    out = torch.empty_like(x)
    double_kernel[(triton.cdiv(n, block),)](x, out, n, steps, KIND=kind, BLOCK=block)


@triton.jit
def mandelbrot_kernel(out, side, steps, TILE: tl.constexpr):
    row = tl.program_id(1) * TILE + tl.arange(0, TILE)[:, None]
    col = tl.program_id(0) * TILE + tl.arange(0, TILE)[None, :]
    re, im = tl.zeros((TILE, TILE), tl.float32), tl.zeros((TILE, TILE), tl.float32)
    c_re, c_im = col * (3.0 / side) - 2.0, row * (3.0 / side) - 1.5
    count = tl.zeros((TILE, TILE), tl.int32)
    for _ in range(steps):
        alive = re * re + im * im <= 4.0
        next_re = tl.where(alive, re * re - im * im + c_re, re)
        im = tl.where(alive, 2.0 * re * im + c_im, im)
        re = next_re
        count += alive.to(tl.int32)
    tl.store(out + row * side + col, count)


@case(side=[512, 1024, 2048, 4096], steps=[16, 64, 256], tile=[8, 16, 32, 64], warps=[2, 4, 8])
def mandelbrot(device, side, steps, tile, warps):
    """Escape counts of the Mandelbrot set, with no early exit."""
    out = empty(device, side, side, dtype=torch.int32)
    mandelbrot_kernel[(side // tile, side // tile)](out, side, steps, TILE=tile, num_warps=warps)


@triton.jit
def n_body_kernel(bodies, out, n, OWN: tl.constexpr, OTHERS: tl.constexpr):
    own = tl.program_id(0) * OWN + tl.arange(0, OWN)
    x, y, z = tl.load(bodies + own), tl.load(bodies + n + own), tl.load(bodies + 2 * n + own)
    ax, ay, az = tl.zeros_like(x), tl.zeros_like(x), tl.zeros_like(x)
    for first in range(0, n, OTHERS):
        other = bodies + first + tl.arange(0, OTHERS)
        dx = tl.load(other)[None, :] - x[:, None]
        dy = tl.load(other + n)[None, :] - y[:, None]
        dz = tl.load(other + 2 * n)[None, :] - z[:, None]
        near = tl.rsqrt(dx * dx + dy * dy + dz * dz + 1e-3)
        pull = tl.load(other + 3 * n)[None, :] * near * near * near
        ax += tl.sum(pull * dx, 1)
        ay += tl.sum(pull * dy, 1)
        az += tl.sum(pull * dz, 1)
    tl.store(out + own, ax)
    tl.store(out + n + own, ay)
    tl.store(out + 2 * n + own, az)


@case(n=[2048, 8192, 16384, 32768], own=[16, 64, 128], others=[32, 128], warps=[4, 8])
def n_body(device, n, own, others, warps):
    """The gravitational acceleration of every body by every other."""
    bodies, out = normal(device, 4, n).abs_(), empty(device, 3, n)
    n_body_kernel[(n // own,)](bodies, out, n, OWN=own, OTHERS=others, num_warps=warps)
