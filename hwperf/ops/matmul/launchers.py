"""Builds the launch of one of our Triton matmul kernels from a tile and its operands."""

from typing import Any

import torch

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.errors import RunError
from hwperf.basics.messages import _
from hwperf.calculators.tile.config import Layout, TileConfig
from hwperf.hardware.parts import UnitKind
from hwperf.measure.cross_compile import shared_bytes_on
from hwperf.measure.device import Device, Run
from hwperf.measure.operands import Operands, needs_wide_offsets
from hwperf.ops.matmul import hopper_kernels
from hwperf.ops.matmul.kernels import matmul_kernel
from hwperf.ops.matmul.problem import Matmul


def _tiles(p: Matmul, tile: TileConfig) -> int:
    return ceil_div(p.m, tile.bm) * ceil_div(p.n, tile.bn)


def _settings(device: Device, p: Matmul, tile: TileConfig) -> dict[str, Any]:
    """Returns the arguments that all the kernels take."""
    sizes = {"M": p.m, "N": p.n, "K": p.k, "BM": tile.bm, "BN": tile.bn, "BK": tile.bk}
    return sizes | {"GROUP_M": tile.group_m} | device.launch_options(tile.warps, tile.stages)


def _plain(device: Device, p: Matmul, tile: TileConfig, x: Operands, in_fp32: bool) -> Run:
    m, n, k = p.m + tile.bm, p.n + tile.bn, p.k + tile.bk
    transposed = p.layout is Layout.NT
    return device.launch(
        matmul_kernel,
        (device.programs(_tiles(p, tile), UnitKind.MATRIX),),
        *x.inputs,
        x.out,
        b_k_stride=1 if transposed else p.n,
        b_n_stride=p.k if transposed else 1,
        PRECISION=device.dot_precision(p.dtype),
        IN_FP32=in_fp32,
        WIDE=needs_wide_offsets(max(m * k, k * n, m * n)),
        LOOP=device.loops,
        **_settings(device, p, tile),
    )


def _descriptors(p: Matmul, x: Operands, sides: tuple[int, ...], stored_columns: int) -> list[Any]:
    """Makes the tensor descriptors of A, B and C, each with the block that one access moves."""
    from triton.tools.tensor_descriptor import TensorDescriptor

    (a, b), (bm, bn, bk) = x.inputs, sides
    stored_b = (b.T, [bn, bk]) if p.layout is Layout.NT else (b, [bk, bn])
    blocks = ((a, [bm, bk]), stored_b, (x.out, [bm, stored_columns]))
    return [TensorDescriptor.from_tensor(tensor, block) for tensor, block in blocks]


def _split(device: Device, p: Matmul, tile: TileConfig, x: Operands) -> Run:
    tiles = _tiles(p, tile)
    slots = tiles * tile.split_k * tile.bm * tile.bn if tile.split_k > 1 else 1
    return device.launch(
        hopper_kernels.split_kernel,
        (tiles, tile.split_k),
        *_descriptors(p, x, (tile.bm, tile.bn, tile.bk), tile.bn),
        out=x.out,
        partials=torch.empty(slots, dtype=torch.float32, device=device.where),
        arrivals=torch.zeros(tiles, dtype=torch.int32, device=device.where),
        NT=p.layout is Layout.NT,
        SPLIT=tile.split_k,
        **_settings(device, p, tile),
    )


def _with_pieces(device: Device, p: Matmul, tile: TileConfig, x: Operands) -> Run:
    """Launches a kernel that cuts up the tiles which are left once every SM has an equal share."""
    tiles, sides, (pm, pn) = _tiles(p, tile), (tile.bm, tile.bn, tile.bk), tile.piece
    # A smaller piece takes deeper k steps, which fit in the same shared memory.
    pk = 2 * tile.bk if 2 * (pm + pn) <= tile.bm + tile.bn else tile.bk
    pieces = _descriptors(p, x, (pm, pn, pk), pn)
    settings = _settings(device, p, tile) | {
        "NT": p.layout is Layout.NT,
        "PM": pm,
        "PN": pn,
        "PK": pk,
    }
    programs = min(tiles, device.cores())
    left = tiles % programs
    if not tile.persistent:
        grid, whole = (tiles - left + left * tile.tail_cut,), _descriptors(p, x, sides, tile.bn)
        kernel = hopper_kernels.side_by_side_kernel
        return device.launch(kernel, grid, *whole, *pieces, whole=tiles - left, **settings)
    if left * tile.tail_cut > programs:
        raise RunError(
            _("{device} has too few SMs for this launch; is --hw right?", device=device.name)
        )
    whole = _descriptors(p, x, sides, tile.bn // 2)
    return device.launch(hopper_kernels.persistent_kernel, (programs,), *whole, *pieces, **settings)


def launcher(
    device: Device, p: Matmul, tile: TileConfig, x: Operands, *, in_fp32: bool = False
) -> Run:
    if not tile.tuned:
        return _plain(device, p, tile, x, in_fp32)
    if tile.persistent or tile.tail_cut > 1:
        return _with_pieces(device, p, tile, x)
    return _split(device, p, tile, x)


_TRITON_TYPES = {"tf32": "fp32", "fp8": "fp8e4nv"}


def compiled_shared_bytes(capability: int, tile: TileConfig, dtype: str, layout: str = "nn") -> int:
    """Compiles the plain kernel for sizes that 16 divides, and returns its shared memory."""
    pointer = "*" + _TRITON_TYPES.get(dtype, dtype)
    constants = {
        "b_k_stride" if layout == "nt" else "b_n_stride": 1,
        "BM": tile.bm,
        "BN": tile.bn,
        "BK": tile.bk,
        "GROUP_M": tile.group_m,
        "PRECISION": "tf32" if dtype == "tf32" else "ieee",
        "IN_FP32": False,
        "WIDE": False,
        "LOOP": False,
    }
    pointers = {"a": pointer, "b": pointer, "c": "*bf16" if dtype == "fp8" else pointer}
    return shared_bytes_on(
        capability, matmul_kernel, pointers, constants, warps=tile.warps, stages=tile.stages
    )
