"""Attention: decoding over a paged cache, and FlashAttention's forward and backward passes."""

import math

import triton
import triton.language as tl
from cases import F16, empty, normal, permutation, registry

CALLS, SPACES, case = registry()


@triton.jit
def paged_decode_kernel(
    q, keys, values, table, out, pages, share, scale, PAGE: tl.constexpr, D: tl.constexpr
):
    head, sequence, heads = tl.program_id(0), tl.program_id(1), tl.num_programs(0)
    dim = tl.arange(0, D)
    within = tl.arange(0, PAGE)[:, None] * D + dim[None, :]
    query = tl.load(q + (sequence * heads + head) * D + dim).to(tl.float32) * scale
    peak, total, mixed = float("-inf"), 0.0, tl.zeros((D,), tl.float32)
    for index in range(pages):
        page = tl.load(table + sequence * pages + index)
        at = (page * (heads // share) + head // share) * PAGE * D + within
        score = tl.sum(tl.load(keys + at).to(tl.float32) * query[None, :], 1)
        new_peak = tl.maximum(peak, tl.max(score))
        weight, shrink = tl.exp(score - new_peak), tl.exp(peak - new_peak)
        mixed = mixed * shrink + tl.sum(weight[:, None] * tl.load(values + at).to(tl.float32), 0)
        total = total * shrink + tl.sum(weight)
        peak = new_peak
    tl.store(out + (sequence * heads + head) * D + dim, mixed / total)


@case(batch=[1, 8, 32], length=[256, 1024, 4096], share=[1, 4], d=[64, 128], page=[16, 64])
def paged_decode(device, batch, length, share, d, page):
    """One query for each of 32 heads, without a dot; `share` heads read the same shuffled pages."""
    pages = length // page
    keys, values = (normal(device, batch * pages, 32 // share, page, d, dtype=F16) for _ in "kv")
    q, out = normal(device, batch, 32, d, dtype=F16), empty(device, batch, 32, d, dtype=F16)
    table = permutation(device, batch * pages)
    paged_decode_kernel[(32, batch)](
        q, keys, values, table, out, pages, share, d**-0.5, PAGE=page, D=d
    )


@triton.jit
def flash_forward_kernel(
    q, k, v, out, logsums, length, scale, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr
):
    head, dim = tl.program_id(1) * length, tl.arange(0, D)
    row = head + tl.program_id(0) * BM + tl.arange(0, BM)
    query = tl.load(q + row[:, None] * D + dim[None, :])
    peak, total = tl.full((BM,), float("-inf"), tl.float32), tl.zeros((BM,), tl.float32)
    mixed = tl.zeros((BM, D), tl.float32)
    for first in range(0, length, BN):
        at = (head + first + tl.arange(0, BN))[:, None] * D + dim[None, :]
        score = tl.dot(query, tl.trans(tl.load(k + at))) * scale
        new_peak = tl.maximum(peak, tl.max(score, 1))
        weight, shrink = tl.exp(score - new_peak[:, None]), tl.exp(peak - new_peak)
        total = total * shrink + tl.sum(weight, 1)
        mixed = tl.dot(weight.to(tl.float16), tl.load(v + at), mixed * shrink[:, None])
        peak = new_peak
    tl.store(logsums + row, peak + tl.log(total))
    tl.store(out + row[:, None] * D + dim[None, :], mixed / total[:, None])


@case(
    heads=[8, 32, 64],
    length=[512, 1024, 2048, 4096],
    d=[64, 128],
    bm=[64, 128],
    bn=[32, 64, 128],
    warps=[4, 8],
    stages=[1, 2, 3],
)
def flash_forward(device, heads, length, d, bm, bn, warps, stages):
    """FlashAttention with no mask, through plain pointers."""
    q, k, v, out = (normal(device, heads, length, d, dtype=F16) for _ in range(4))
    logsums = empty(device, heads, length)
    flash_forward_kernel[(length // bm, heads)](
        q, k, v, out, logsums, length, d**-0.5, d, bm, bn, num_warps=warps, num_stages=stages
    )


@triton.jit
def flash_backward_kernel(
    q, k, v, dout, logsums, deltas, dk, dv, length, scale,
    D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr,
):  # fmt: skip
    head, dim = tl.program_id(1) * length, tl.arange(0, D)[None, :]
    own = (head + tl.program_id(0) * BN + tl.arange(0, BN))[:, None] * D + dim
    key, value = tl.load(k + own), tl.load(v + own)
    dkey, dvalue = tl.zeros((BN, D), tl.float32), tl.zeros((BN, D), tl.float32)
    for first in range(0, length, BM):
        row = head + first + tl.arange(0, BM)
        query, grad = tl.load(q + row[:, None] * D + dim), tl.load(dout + row[:, None] * D + dim)
        weight = tl.exp(tl.dot(key, tl.trans(query)) * scale - tl.load(logsums + row)[None, :])
        dvalue = tl.dot(weight.to(tl.float16), grad, dvalue)
        dscore = weight * (tl.dot(value, tl.trans(grad)) - tl.load(deltas + row)[None, :])
        dkey = tl.dot(dscore.to(tl.float16), query, dkey)
    tl.store(dk + own, dkey * scale)
    tl.store(dv + own, dvalue)


@case(
    heads=[8, 16, 32],
    length=[512, 1024, 2048, 4096],
    d=[64, 128],
    bm=[32, 64],
    bn=[64, 128],
    warps=[4, 8],
    stages=[2, 3],
)
def flash_backward(device, heads, length, d, bm, bn, warps, stages):
    """The gradients of the keys and values in `flash_forward`, a block of keys to a program."""
    tensors = [normal(device, heads, length, d, dtype=F16) for _ in range(4)]
    logsums = normal(device, heads, length) * 0.1 + (math.log(length) + 0.5)  # its usual size
    deltas, dk, dv = normal(device, heads, length), *(t.clone() for t in tensors[:2])
    options = {"D": d, "BM": bm, "BN": bn, "num_warps": warps, "num_stages": stages}
    flash_backward_kernel[(length // bn, heads)](
        *tensors, logsums, deltas, dk, dv, length, d**-0.5, **options
    )
