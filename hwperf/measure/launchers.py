"""From a row that describes a kernel to operands, a launch, and a check of the result."""

import math
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import torch

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.errors import RunError
from hwperf.calculators.tile.config import TileConfig
from hwperf.evaluate.records import Record
from hwperf.measure.device import Device, Run
from hwperf.model.config import Matmul

TORCH_DTYPES = {
    "fp16": torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32, "tf32": torch.float32,
}  # fmt: skip
# Of the largest error, over the reference's root mean square plus the element's own size.
_TOLERANCES = {"fp16": 4e-3, "bf16": 3e-2, "fp32": 2e-4, "tf32": 1e-2}
_CHECKED_SIDE = 512
_INT32_ROOM = 2**31 - 2**21  # leaves space for the largest block past the end


@dataclass(frozen=True)
class Operands:
    a: torch.Tensor
    b: torch.Tensor
    out: torch.Tensor


def op_module(name: str) -> Any:
    return import_module(f"hwperf.measure.kernels.ops.{name}")


def _shapes(row: Record) -> list[tuple[int, ...]]:
    if row.kind != "matmul":
        return [(row.stream().n,)] * 3
    p = row.matmul()
    return [(p.m, p.k), (p.n, p.k) if p.layout == "nt" else (p.k, p.n), (p.m, p.n)]


def footprint_bytes(row: Record) -> float:
    return sum(map(math.prod, _shapes(row))) * DTYPE_BYTES[str(row.dtype)]


def operands_for(device: Device, row: Record) -> Operands:
    """Normal random inputs: zeros draw less power, and so run faster than real data."""
    dtype = TORCH_DTYPES[str(row.dtype)]
    a, b, out = (torch.randn(shape, dtype=dtype, device=device.where) for shape in _shapes(row))
    return Operands(a, b.T if row.layout == "nt" else b, out)


def _grid(device: Device, blocks: int, unit: str) -> tuple[int]:
    return (min(blocks, device.cores(unit)) if device.loops else blocks,)


def _elementwise(device: Device, row: Record, x: Operands) -> Run:
    from hwperf.measure.kernels.elementwise import elementwise_kernel

    module, n = op_module(row.kernel), x.out.numel()
    if row.block is None:
        return lambda: module.with_torch(x.a, x.b, x.out)
    kernel = elementwise_kernel[_grid(device, ceil_div(n, row.block), "vector")]
    settings = (module.op, row.block, n > _INT32_ROOM, device.loops)
    options = device.launch_options(warps=4)
    return lambda: kernel(x.a, x.b, x.out, n, *settings, **options)


def _tiles(p: Matmul, tile: TileConfig) -> int:
    return ceil_div(p.m, tile.bm) * ceil_div(p.n, tile.bn)


def _plain(device: Device, p: Matmul, tile: TileConfig, x: Operands) -> Run:
    from hwperf.measure.kernels.matmul import matmul_kernel

    kernel = matmul_kernel[_grid(device, _tiles(p, tile), "matrix")]
    m, n, k = p.m + tile.bm, p.n + tile.bn, p.k + tile.bk
    wide = max(m * k, k * n, m * n) > _INT32_ROOM
    strides = (1, p.k) if p.layout == "nt" else (p.n, 1)
    settings = (tile.bm, tile.bn, tile.bk, tile.group_m, device.dot_precision(p.dtype), wide)
    options = device.launch_options(tile.warps, tile.stages)
    return lambda: kernel(
        x.a, x.b, x.out, p.m, p.n, p.k, *strides, *settings, device.loops, **options
    )


def _tuned(device: Device, p: Matmul, tile: TileConfig, x: Operands) -> Run:
    from triton.tools.tensor_descriptor import TensorDescriptor

    from hwperf.measure.kernels.hopper import persistent_kernel, side_by_side_kernel, split_kernel

    nt, tiles = p.layout == "nt", _tiles(p, tile)

    def descriptors(bm: int, bn: int, bk: int, stored: int) -> list[Any]:
        b = (x.b.T, [bn, bk]) if nt else (x.b, [bk, bn])
        blocks = ((x.a, [bm, bk]), b, (x.out, [bm, stored]))
        return [TensorDescriptor.from_tensor(*block) for block in blocks]

    sides = (tile.bm, tile.bn, tile.bk)
    common = (p.m, p.n, p.k, *sides, tile.group_m, nt)
    options = device.launch_options(tile.warps, tile.stages)
    # Smaller pieces take deeper steps, in the same shared memory.
    piece = (*tile.piece, tile.bk * (2 if 2 * sum(tile.piece) <= tile.bm + tile.bn else 1))
    programs = min(tiles, device.cores())
    left = tiles % programs
    if tile.persistent:
        if left * tile.tail_cut > programs:
            raise RunError(f"{device.name} has too few SMs for this launch; is --hw right?")
        operands = descriptors(*sides, tile.bn // 2) + descriptors(*piece, piece[1])
        kernel = persistent_kernel[(programs,)]
        return lambda: kernel(*operands, *common, *piece, **options)
    if tile.tail_cut > 1:
        operands = descriptors(*sides, tile.bn) + descriptors(*piece, piece[1])
        kernel = side_by_side_kernel[(tiles - left + left * tile.tail_cut,)]
        return lambda: kernel(*operands, tiles - left, *common, *piece, **options)
    slots = tiles * tile.split_k * tile.bm * tile.bn if tile.split_k > 1 else 1
    partials = torch.empty(slots, dtype=torch.float32, device=device.where)
    arrivals = torch.zeros(tiles, dtype=torch.int32, device=device.where)
    operands = [*descriptors(*sides, tile.bn), x.out, partials, arrivals]
    kernel = split_kernel[(tiles, tile.split_k)]
    return lambda: kernel(*operands, *common, tile.split_k, **options)


def launcher(device: Device, row: Record, x: Operands) -> Run:
    """A function that runs the row's kernel once, into `x.out`."""
    if row.kind != "matmul":
        return _elementwise(device, row, x)
    problem = row.matmul()
    if problem.tile is None:
        device.dot_precision(problem.dtype)
        return lambda: torch.mm(x.a, x.b, out=x.out)
    return (_tuned if problem.tile.tuned else _plain)(device, problem, problem.tile, x)


def _spread(length: int, most: int, where: str) -> torch.Tensor:
    """Up to `most` indices from the first to the last: all of them, if they are few."""
    count = min(length, most)
    return (torch.arange(count) * (length - 1) // max(1, count - 1)).to(where)


def check(device: Device, row: Record, x: Operands, run: Run) -> None:
    """Stop unless every output is written, and a spread of them agrees with torch in float64."""
    x.out.fill_(math.nan)
    run()
    if row.kind == "matmul":
        rows, columns = (_spread(side, _CHECKED_SIDE, device.where) for side in x.out.shape)
        expected = x.a[rows].cpu().double() @ x.b[:, columns].cpu().double()
        got = x.out[rows][:, columns].cpu().double()
    else:
        picked = _spread(x.out.numel(), _CHECKED_SIDE**2, device.where)
        a, b, got = (tensor[picked].cpu().double() for tensor in (x.a, x.b, x.out))
        op_module(row.kernel).with_torch(a, b, expected := torch.empty_like(a))
    scale = expected.abs() + expected.square().mean().sqrt()
    error = float(((got - expected).abs() / scale).max())
    # A NaN anywhere survives max(), which needs no second buffer.
    if math.isnan(float(x.out.max())) or not error <= _TOLERANCES[str(row.dtype)]:
        raise RunError(
            f"Wrong result from the {row.provider} {row.kernel} at {row.size} in {row.dtype}: "
            f"relative error {error:.2g}, or outputs left unwritten. The run was stopped."
        )
