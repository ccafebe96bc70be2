"""Matmuls in several orders and number formats. Every size is a multiple of its tile."""

import torch
import triton
import triton.language as tl
from cases import BF16, F16, SMS, empty, normal, registry, zeros
from triton.tools.tensor_descriptor import TensorDescriptor

CALLS, SPACES, case = registry()
SIDES = [1024, 2048, 3072, 4096, 8192]
TILES = [(64, 64, 4), (128, 64, 4), (128, 128, 4), (128, 128, 8), (128, 256, 8), (256, 128, 8)]


def tile_options(tile):
    """Returns the tile's sides and warps, which the setting `tile` picks from TILES."""
    return dict(zip(("BM", "BN", "num_warps"), TILES[tile], strict=True))


@triton.jit
def grouped_place(tile, tiles_m, tiles_n, GROUP: tl.constexpr):
    """Returns the row and column of a tile, going down bands of GROUP rows."""
    top, within = tile // (GROUP * tiles_n) * GROUP, tile % (GROUP * tiles_n)
    height = tl.minimum(tiles_m - top, GROUP)
    return top + within % height, within // height


@triton.jit
def grouped_matmul_kernel(
    a, b, c, m, n, k, b_k_step, b_n_step,
    BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr,
    GROUP: tl.constexpr, PRECISION: tl.constexpr,
):  # fmt: skip
    down, across = grouped_place(tl.program_id(0), m // BM, n // BN, GROUP)
    row, col, depth = down * BM + tl.arange(0, BM), across * BN + tl.arange(0, BN), tl.arange(0, BK)
    a_tile = a + row[:, None] * k + depth[None, :]
    b_tile = b + depth[:, None] * b_k_step + col[None, :] * b_n_step
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(k // BK):
        total = tl.dot(tl.load(a_tile), tl.load(b_tile), total, input_precision=PRECISION)
        a_tile += BK
        b_tile += BK * b_k_step
    tl.store(c + row[:, None] * n + col[None, :], total.to(c.dtype.element_ty))


def launch_grouped(a, b, c, **options):
    (m, k), n = a.shape, b.shape[1]
    options = {"GROUP": 8, "PRECISION": None} | options
    grid = (m // options["BM"] * (n // options["BN"]),)
    grouped_matmul_kernel[grid](a, b, c, m, n, k, *b.stride(), **options)


@case(m=SIDES, n=SIDES, k=[512, *SIDES], tile=[2, 3, 4, 4, 5], stages=[2, 3, 4, 5], group=[1, 8, 8])
def grouped_matmul(device, m, n, k, tile, stages, group):
    """An fp16 matmul with large tiles in grouped order; with five stages, k steps by 32."""
    a, b = normal(device, m, k, dtype=F16), normal(device, k, n, dtype=F16)
    c, bk = empty(device, m, n, dtype=F16), 32 if stages == 5 else 64
    launch_grouped(a, b, c, BK=bk, GROUP=group, num_stages=stages, **tile_options(tile))


@case(
    m=SIDES[:4], n=SIDES[:4], k=[256, 1024, 2048], tile=[0, 1, 3], tf32=[0, 1], b_by_column=[0, 1]
)
def float32_matmul(device, m, n, k, tile, tf32, b_by_column):
    """A matmul of fp32 values, either exact or on the tensor cores in tf32."""
    a, b = normal(device, m, k), normal(device, n, k).T if b_by_column else normal(device, k, n)
    precision = "tf32" if tf32 else "ieee"
    launch_grouped(a, b, empty(device, m, n), BK=32, PRECISION=precision, **tile_options(tile))


@case(m=SIDES, n=SIDES, k=SIDES, tile=[0, 3, 4], stages=[3, 4], b_by_column=[0, 1, 1, 1])
def fp8_matmul(device, m, n, k, tile, stages, b_by_column):
    """A matmul of e4m3 values into fp16. The tensor cores want B stored by column."""
    a = normal(device, m, k, dtype=F16).to(torch.float8_e4m3fn)
    b = normal(device, n, k, dtype=F16).to(torch.float8_e4m3fn)
    b, c = b.T if b_by_column else b.view(k, n), empty(device, m, n, dtype=F16)
    launch_grouped(a, b, c, BK=128, num_stages=stages, **tile_options(tile))


@triton.jit
def split_k_kernel(a, b, c, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    row = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    col = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for first in range(tl.program_id(2) * BK, k, tl.num_programs(2) * BK):
        depth = first + tl.arange(0, BK)
        left = tl.load(a + row * k + depth[None, :])
        total = tl.dot(left, tl.load(b + depth[:, None] * n + col), total)
    tl.atomic_add(c + row * n + col, total, sem="relaxed")


@case(m=[16, 64, 256, 1024], n=[256, 1024, 4096], k=[4096, 16384], bn=[64, 128], splits=[1, 4, 16])
def split_k_matmul(device, m, n, k, bn, splits):
    """A bf16 matmul whose programs each take part of k, and add their tiles with atomics."""
    a, b, bm = normal(device, m, k, dtype=BF16), normal(device, k, n, dtype=BF16), min(m, 64)
    split_k_kernel[(m // bm, n // bn, splits)](a, b, zeros(device, m, n), n, k, BM=bm, BN=bn, BK=64)


@triton.jit
def batched_matmul_kernel(a, b, c, SIDE: tl.constexpr, DEPTH: tl.constexpr):
    item, side, depth = tl.program_id(0), tl.arange(0, SIDE), tl.arange(0, DEPTH)
    left = tl.load(a + (item * SIDE + side[:, None]) * DEPTH + depth[None, :])
    right = tl.load(b + (item * DEPTH + depth[:, None]) * SIDE + side[None, :])
    tl.store(c + (item * SIDE + side[:, None]) * SIDE + side[None, :], tl.dot(left, right))


@case(batch=[256, 2048, 16384], side=[16, 32, 64, 128], depth=[16, 64, 128], warps=[2, 4, 8])
def batched_matmul(device, batch, side, depth, warps):
    """Many small fp16 matmuls, each a single dot by one program."""
    a, b = (normal(device, batch, side * depth, dtype=F16) for _ in range(2))
    c = empty(device, batch, side, side, dtype=F16)
    batched_matmul_kernel[(batch,)](a, b, c, SIDE=side, DEPTH=depth, num_warps=warps)


@triton.jit
def descriptor_matmul_kernel(
    a, b, c, m, n, k, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, FLATTEN: tl.constexpr
):
    tiles_m, tiles_n = m // BM, n // BN
    for tile in tl.range(tl.program_id(0), tiles_m * tiles_n, tl.num_programs(0), flatten=FLATTEN):
        down, across = grouped_place(tile, tiles_m, tiles_n, 8)
        total = tl.zeros((BM, BN), tl.float32)
        for step in range(k // BK):
            left, right = a.load([down * BM, step * BK]), b.load([across * BN, step * BK])
            total = tl.dot(left, right.T, total)
        c.store([down * BM, across * BN], total.to(tl.float16))


@case(m=SIDES, n=SIDES, k=[512, *SIDES], tile=[0, 2, 3, 4, 4], stages=[2, 3, 3], flatten=[0, 1])
def descriptor_matmul(device, m, n, k, tile, stages, flatten):
    """A persistent fp16 matmul that moves its tiles through tensor descriptors (TMA)."""
    bm, bn, warps = TILES[tile]
    a = TensorDescriptor.from_tensor(normal(device, m, k, dtype=F16), [bm, 64])
    b = TensorDescriptor.from_tensor(normal(device, n, k, dtype=F16), [bn, 64])
    c = TensorDescriptor.from_tensor(empty(device, m, n, dtype=F16), [bm, bn])
    descriptor_matmul_kernel[(min(SMS, m // bm * (n // bn)),)](
        a, b, c, m, n, k, bm, bn, BK=64, FLATTEN=bool(flatten), num_warps=warps, num_stages=stages
    )
