"""Each kernel with its configurations, its shapes, and how it is called.

A function here takes `new`, which makes a tensor, and a shape. It gives the grid and the arguments.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import torch
import triton
from triton import cdiv

from benchmarks.tuning import attention_kernels, matmul_kernels, other_kernels

New = Callable[..., torch.Tensor]
Launch = tuple[Callable[[dict[str, int]], tuple[int, ...]], tuple[Any, ...]]
FP32, INT8, INT32 = torch.float32, torch.int8, torch.int32
CORES = 132  # of an H100 or an H200
OPTIONS = ("num_warps", "num_stages", "num_ctas")


def new_on(device: str) -> New:
    def new(*shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
        if device == "meta":
            return torch.empty(shape, dtype=dtype, device=device)
        spread = 1 if dtype.is_floating_point else torch.iinfo(dtype).max / 6
        return (spread * torch.randn(shape, device=device)).to(dtype)

    return new


def config_of(settings: dict[str, int]) -> triton.Config:
    own = {name: value for name, value in settings.items() if name not in OPTIONS}
    return triton.Config(own, **{name: settings[name] for name in OPTIONS if name in settings})


@dataclass(frozen=True)
class Subject:
    kernel: Any
    launch: Callable[..., Launch]
    shapes: Sequence[str]
    choices: dict[str, Sequence[int]]

    @property
    def settings(self) -> list[dict[str, int]]:
        return [
            dict(zip(self.choices, one, strict=True)) for one in product(*self.choices.values())
        ]

    def launch_on(self, device: str, shape: str) -> Launch:
        return self.launch(new_on(device), *map(int, shape.split("x")))


SUBJECTS: dict[str, Subject] = {}


def subject(kernel: Any, shapes: str, **choices: Sequence[int]) -> Callable[[Any], None]:
    def register(launch: Callable[..., Launch]) -> None:
        SUBJECTS[launch.__name__] = Subject(kernel, launch, shapes.split(), choices)

    return register


def doubling(first: int, last: int) -> list[int]:
    return [first << step for step in range((last // first).bit_length())]


def tiles(m: int, n: int, stem: str = "BLOCK_", batch: int = 1) -> Callable[..., tuple[int, int]]:
    return lambda c: (cdiv(m, c[f"{stem}M"]) * cdiv(n, c[f"{stem}N"]), c.get("SPLIT_K", batch))


MATMULS = "8x6144x4096 72x11008x4096 640x3072x3072 2048x2048x1024 4096x8192x2048"
WARPS = {"num_warps": (4, 8)}
USUAL = {"BLOCK_M": doubling(16, 128), "BLOCK_N": doubling(32, 256), "BLOCK_K": (64, 128), **WARPS}
LARGE = {"BLOCK_M": (64, 128, 256), "BLOCK_N": (64, 128, 256), **WARPS}


@subject(
    matmul_kernels.gelu, "48x8192x2048 512x3072x768 3000x4096x1024 8192x3072x768 4096x4096x4096",
    BLOCK_SIZE_M=(32, 64, 128), BLOCK_SIZE_N=doubling(32, 256), BLOCK_SIZE_K=(32, 64),
    GROUP_SIZE_M=(1, 8), **WARPS, num_stages=(3, 5),
)  # fmt: skip
def gelu(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n, "BLOCK_SIZE_"), (new(m, k), new(k, n), new(n), new(m, n), m, n, k)


@subject(matmul_kernels.int8_weights, MATMULS, **USUAL, num_stages=(2, 3, 4))
def int8_weights(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n), (new(m, k), new(n, k, dtype=INT8), new(n), new(m, n), m, n, k, 1, k)


@subject(matmul_kernels.int8_weights, MATMULS, **USUAL, num_stages=(3, 5))
def int8_weights_nn(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n), (new(m, k), new(k, n, dtype=INT8), new(n), new(m, n), m, n, k, n, 1)


@subject(
    matmul_kernels.int4_weights, "16x4096x4096 64x14336x4096 512x4096x4096 2048x5120x2048",
    **USUAL | {"BLOCK_K": (32, 64)}, num_stages=(2, 4),
)  # fmt: skip
def int4_weights(new: New, m: int, n: int, k: int) -> Launch:
    packed, scales = new(k // 8, n, dtype=INT32), new(k // 128, n)
    return tiles(m, n), (new(m, k), packed, scales, new(m, n), m, n, k)


@subject(
    matmul_kernels.int8_both, "32x8192x8192 256x4096x4096 1200x5120x5120 4096x4096x4096",
    BM=doubling(32, 256), BN=(64, 128, 256), BK=(64, 128, 256), **WARPS, num_stages=(3, 4),
)  # fmt: skip
def int8_both(new: New, m: int, n: int, k: int) -> Launch:
    operands = new(m, k, dtype=INT8), new(n, k, dtype=INT8)
    scales = new(m, dtype=FP32), new(n, dtype=FP32)
    return tiles(m, n, "B"), (*operands, *scales, new(m, n), m, n, k)


@subject(
    matmul_kernels.split_k, "16x4096x4096 64x1024x16384 128x4096x14336 512x512x8192 2048x2048x2048",
    BLOCK_M=(16, 64, 128), BLOCK_N=(32, 64, 128), BLOCK_K=(64, 128), SPLIT_K=doubling(1, 16),
    num_warps=(4,), num_stages=(2, 4),
)  # fmt: skip
def split_k(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n), (new(m, n, dtype=FP32), new(m, k), new(k, n), m, n, k)


@subject(
    matmul_kernels.weight_gradient, "256x256x65536 768x768x16384 1024x4096x8192 128x4096x4096",
    TILE_M=(64, 128), TILE_N=(64, 128, 256), TILE_K=(32, 64), SPLIT_K=(1, 2, 8, 32), **WARPS,
    num_stages=(3, 4),
)  # fmt: skip
def weight_gradient(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n, "TILE_"), (new(k, m), new(k, n), new(m, n, dtype=FP32), m, n, k)


@subject(
    matmul_kernels.gated, "32x5632x2048 208x8192x3072 1024x2816x1024 4096x5632x2048",
    BLOCK_M=(32, 64, 128), BLOCK_N=(32, 64, 128), BLOCK_K=(32, 64), GROUP_M=(4, 16), **WARPS,
    num_stages=(3, 5),
)  # fmt: skip
def gated(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n), (new(m, k), new(k, n), new(k, n), new(m, n), m, n, k)


@subject(matmul_kernels.gathered, MATMULS, **USUAL, num_stages=(3, 4))
def gathered(new: New, m: int, n: int, k: int) -> Launch:
    x = new(2 * m, k)
    order = torch.randperm(2 * m, device=x.device)[:m].to(INT32)
    return tiles(m, n), (order, x, new(n, k), new(m, n), m, n, k)


@subject(
    matmul_kernels.linear, "96x512x512x128 64x64x1024x1024 8x1024x1024x1024 256x128x256x256",
    **USUAL | {"BLOCK_K": (32, 64)}, num_stages=(2, 4),
)  # fmt: skip
def batched(new: New, batch: int, m: int, n: int, k: int) -> Launch:
    return tiles(m, n, batch=batch), (new(batch, m, k), new(batch, n, k), new(batch, m, n), m, n, k)


@subject(
    matmul_kernels.linear, "64x4096x4096 768x3072x768 2048x2048x2048 4096x4096x1024",
    **USUAL | {"BLOCK_K": (32, 64)}, num_stages=(3, 4),
)  # fmt: skip
def tf32(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n), (*(new(*shape, dtype=FP32) for shape in ((m, k), (n, k), (m, n))), m, n, k)


@subject(
    matmul_kernels.linear, "256x8192x4096 1024x1024x8192 2560x3072x3072 4096x4096x4096",
    **LARGE, BLOCK_K=(32, 64), num_stages=(3, 4), num_ctas=(1, 2),
)  # fmt: skip
def clusters(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n), (new(m, k), new(n, k), new(m, n), m, n, k)


@subject(
    matmul_kernels.persistent, "256x8192x4096 1536x1536x4096 8192x4096x512 4096x4096x4096",
    **LARGE, BLOCK_K=(32, 64, 128), num_stages=(3, 4, 6),
)  # fmt: skip
def persistent(new: New, m: int, n: int, k: int) -> Launch:
    x = new(m, k)
    triton.set_allocator(lambda size, *_: torch.empty(size, dtype=INT8, device=x.device))
    return lambda c: (min(CORES, tiles(m, n)(c)[0]),), (x, new(n, k), new(m, n), m, n, k)


ATTENTION = {"BLOCK_M": doubling(16, 128), "BLOCK_N": doubling(16, 128), **WARPS}


@subject(
    attention_kernels.causal, "16x1024x64 48x4096x64 128x512x128 32x4096x128",
    **ATTENTION, num_stages=(1, 2, 3, 4),
)  # fmt: skip
def causal(new: New, heads: int, length: int, width: int) -> Launch:
    q, k, v, out = (new(1, heads, length, width) for _ in range(4))
    arguments = (q, k, v, new(1, heads, length, dtype=FP32), out, length, width)
    return lambda c: (length // c["BLOCK_M"], heads), arguments


@subject(
    attention_kernels.key_gradients, "12x1024x64 32x2048x64 64x512x128 16x4096x128",
    **ATTENTION, num_stages=(1, 2, 3, 4),
)  # fmt: skip
def key_gradients(new: New, heads: int, length: int, width: int) -> Launch:
    *given, dk, dv = (new(heads, length, width) for _ in range(6))
    sums = (new(heads, length, dtype=FP32) for _ in range(2))
    return lambda c: (length // c["BLOCK_N"], heads), (*given, *sums, dk, dv, length, width)


@subject(
    attention_kernels.decode, "4x32768x128 32x8192x128 128x4096x128 256x4096x128",
    BLOCK_N=doubling(16, 128), NUM_SPLITS=(1, 4, 16, 32), num_warps=(2, 4, 8), num_stages=(1, 2, 4),
)  # fmt: skip
def decode(new: New, groups: int, context: int, width: int) -> Launch:
    caches = new(groups, context, width), new(groups, context, width)
    parts = new(groups, 32, 16, width, dtype=FP32), new(groups, 32, 16, dtype=FP32)
    arguments = (new(groups, 16, width), *caches, *parts, context, width)
    return lambda c: (groups, c["NUM_SPLITS"]), arguments


@subject(
    attention_kernels.chunk_states, "8x8192x128 32x4096x128 256x1024x128 512x512x128",
    BT=(32, 64, 128), BK=(32, 64, 128), BV=(32, 64, 128), num_warps=(2, 4, 8), num_stages=(2, 4),
)  # fmt: skip
def chunk_states(new: New, heads: int, length: int, width: int) -> Launch:
    tensors = new(heads, length, width), new(heads, length, width), new(heads, width, width)
    return lambda c: (width // c["BK"], width // c["BV"], heads), (*tensors, length, width, width)


@subject(
    other_kernels.rmsnorm, "256x8192 4096x4096 32768x768 16384x5120",
    ROWS=doubling(1, 16), BLOCK_SIZE=doubling(64, 4096), num_warps=doubling(2, 16),
)  # fmt: skip
def rmsnorm(new: New, rows: int, columns: int) -> Launch:
    arguments = (new(rows, columns), new(columns), new(rows, columns), columns)
    return lambda c: (rows // c["ROWS"],), arguments


@subject(
    other_kernels.transpose, "1024x1024 4096x4096 32768x768 2048x16384",
    BLOCK_M=doubling(8, 256), BLOCK_N=doubling(8, 256), num_warps=doubling(2, 16),
)  # fmt: skip
def transpose(new: New, m: int, n: int) -> Launch:
    return lambda c: (m // c["BLOCK_M"], n // c["BLOCK_N"]), (new(m, n), new(n, m), m, n)


@subject(
    other_kernels.column_sums, "65536x256 16384x1024 4096x4096 4096x32768",
    RBLOCK=(4, 16, 64, 128), XBLOCK=doubling(16, 256), PARTS=(1, 4, 32), num_warps=(2, 4, 8),
)  # fmt: skip
def column_sums(new: New, height: int, width: int) -> Launch:
    arguments = (new(height, width), new(width, dtype=FP32), height, width)
    return lambda c: (width // c["XBLOCK"], c["PARTS"]), arguments


@subject(
    other_kernels.matvec, "1024x8192 4096x4096 28672x4096 4096x14336",
    BLOCK_N=doubling(1, 64), BLOCK_K=doubling(128, 2048), num_warps=doubling(2, 16),
)  # fmt: skip
def matvec(new: New, n: int, k: int) -> Launch:
    return lambda c: (n // c["BLOCK_N"],), (new(n, k), new(k), new(n), n, k)


@subject(
    other_kernels.convolution, "4x16x512x512 32x28x128x256 64x14x256x256 8x64x256x512",
    BLOCK_M=doubling(32, 256), BLOCK_N=doubling(32, 256), BLOCK_K=(32, 64, 128), **WARPS,
    num_stages=(2, 4),
)  # fmt: skip
def convolution(new: New, batch: int, side: int, channels: int, features: int) -> Launch:
    pixels, filters = batch * side * side, new(features, 3, 3, channels)
    tensors = new(batch, side, side, channels), filters, new(batch, side, side, features)
    arguments = (*tensors, pixels, side, channels, features)
    return lambda c: (cdiv(pixels, c["BLOCK_M"]), features // c["BLOCK_N"]), arguments


@subject(
    other_kernels.blur, "512x512 2048x2048 1024x16384 8192x4096",
    TILE_Y=doubling(1, 32), TILE_X=doubling(16, 512), num_warps=doubling(2, 16),
)  # fmt: skip
def blur(new: New, height: int, width: int) -> Launch:
    images = new(height, width, dtype=FP32), new(height, width, dtype=FP32)
    return lambda c: (width // c["TILE_X"], height // c["TILE_Y"]), (*images, height, width)


@subject(
    other_kernels.log_sum_exp, "64x128256 512x50304 4096x32000 16384x4096",
    TOKENS=(1, 2, 4, 8), CHUNK=doubling(256, 8192), DEPTH=(1, 3), num_warps=doubling(2, 16),
)  # fmt: skip
def log_sum_exp(new: New, tokens: int, vocabulary: int) -> Launch:
    arguments = (new(tokens, vocabulary), new(tokens, dtype=FP32), vocabulary)
    return lambda c: (tokens // c["TOKENS"],), arguments


@subject(
    other_kernels.distances, "512x256 1024x64 2048x128 4096x32",
    TA=doubling(16, 128), TB=doubling(16, 128), TD=(1, 2, 8), num_warps=(2, 4, 8),
)  # fmt: skip
def distances(new: New, count: int, dim: int) -> Launch:
    points = new(dim, count, dtype=FP32), new(dim, count, dtype=FP32)
    arguments = (*points, new(count, count, dtype=FP32), count, dim)
    return lambda c: (count // c["TA"], count // c["TB"]), arguments
