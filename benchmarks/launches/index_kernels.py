"""Kernels whose addresses come from data: gathers, scatters and atomics."""

import torch
import triton
import triton.language as tl
from cases import BF16, empty, indices, normal, permutation, registry, zeros

CALLS, SPACES, case = registry()


@triton.jit
def histogram_kernel(keys, counts, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(counts + tl.load(keys + at, mask=at < n, other=0), 1, mask=at < n)


@case(n=[2**16, 2**18, 2**20, 2**22], bins=[16, 256, 4096, 65536, 2**20], block=[256, 1024])
def histogram(device, n, bins, block):
    """Counts keys with one atomic each, in Triton's default memory order."""
    counts = zeros(device, bins, dtype=torch.int32)
    histogram_kernel[(triton.cdiv(n, block),)](indices(device, bins, n), counts, n, BLOCK=block)


@triton.jit
def private_histogram_kernel(keys, counts, BINS: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    own = tl.histogram(tl.load(keys + at), BINS)
    tl.atomic_add(counts + tl.arange(0, BINS), own, sem="relaxed")


@case(n=[2**18, 2**20, 2**22, 2**24], bins=[32, 256, 1024], block=[1024, 4096])
def private_histogram(device, n, bins, block):
    """Counts a block's keys with tl.histogram, and adds the counts with one atomic to a bin."""
    counts = zeros(device, bins, dtype=torch.int32)
    private_histogram_kernel[(n // block,)](
        indices(device, bins, n), counts, BINS=bins, BLOCK=block
    )


@triton.jit
def scatter_add_kernel(keys, values, sums, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    key, value = tl.load(keys + at, mask=at < n, other=0), tl.load(values + at, mask=at < n)
    tl.atomic_add(sums + key, value, mask=at < n, sem="relaxed")


@case(n=[2**17, 2**19, 2**21, 2**23], bins=[64, 1024, 32768, 2**20, 2**25], block=[256, 1024])
def scatter_add(device, n, bins, block):
    """Adds fp32 values into random bins with relaxed atomics."""
    scatter_add_kernel[(triton.cdiv(n, block),)](
        indices(device, bins, n), normal(device, n), zeros(device, bins), n, BLOCK=block
    )


@triton.jit
def embedding_backward_kernel(ids, dout, dtable, width, RELAXED: tl.constexpr, BLOCK: tl.constexpr):
    token, at = tl.program_id(0), tl.arange(0, BLOCK)
    grad = tl.load(dout + token * width + at, mask=at < width).to(tl.float32)
    entry = dtable + tl.load(ids + token) * width + at
    if RELAXED:
        tl.atomic_add(entry, grad, mask=at < width, sem="relaxed")
    else:
        tl.atomic_add(entry, grad, mask=at < width)


@case(
    tokens=[2048, 8192, 32768],
    width=[128, 768, 2048, 4096],
    entries=[256, 8192, 50257],
    relaxed=[0, 1],
)
def embedding_backward(device, tokens, width, entries, relaxed):
    """Adds each token's gradient to its row of an fp32 table with atomics."""
    ids = indices(device, entries, tokens, torch.long)
    dout, dtable = normal(device, tokens, width, dtype=BF16), zeros(device, entries, width)
    embedding_backward_kernel[(tokens,)](
        ids, dout, dtable, width, RELAXED=relaxed, BLOCK=triton.next_power_of_2(width)
    )


@triton.jit
def gather_kernel(places, table, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    place = tl.load(places + at, mask=at < n, other=0)
    tl.store(out + at, tl.load(table + place, mask=at < n), mask=at < n)


@case(
    n=[2**18, 2**20, 2**22, 2**24], entries=[2**12, 2**18, 2**22, 2**24, 2**27], block=[256, 2048]
)
def gather(device, n, entries, block):
    """Reads single fp32 values from random places in a table."""
    gather_kernel[(triton.cdiv(n, block),)](
        indices(device, entries, n), normal(device, entries), empty(device, n), n, BLOCK=block
    )


@triton.jit
def scatter_kernel(places, values, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    place = tl.load(places + at, mask=at < n, other=0)
    tl.store(out + place, tl.load(values + at, mask=at < n), mask=at < n)


@case(n=[2**17, 2**19, 2**21, 2**22, 2**23], spread=[1, 1, 4, 16], block=[256, 2048])
def scatter(device, n, spread, block):
    """Writes single fp32 values, in random order, to every `spread`th place of an array."""
    places, out = permutation(device, n) * spread, empty(device, n * spread)
    scatter_kernel[(triton.cdiv(n, block),)](places, normal(device, n), out, n, BLOCK=block)
