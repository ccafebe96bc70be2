"""Compiling the matmul kernel for a GPU that is not there, to see what Triton allocates."""

from hwperf.calculators.tile.config import TileConfig
from hwperf.measure.offline import shared_bytes_on
from hwperf.ops.matmul.kernels import matmul_kernel

_TRITON_TYPES = {"tf32": "fp32", "fp8": "fp8e4nv"}


def compiled_shared_bytes(capability: int, tile: TileConfig, dtype: str, layout: str = "nn") -> int:
    """Shared memory of the plain kernel on sm_<capability>, for sizes that 16 divides."""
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
