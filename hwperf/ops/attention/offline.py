"""Compiling the attention kernel for a GPU that is not there, to see what Triton allocates."""

from hwperf.calculators.tile.attention import AttentionTile
from hwperf.measure.offline import shared_bytes_on
from hwperf.ops.attention.kernels import attention_kernel


def compiled_shared_bytes(
    capability: int, tile: AttentionTile, head_dim: int, dtype: str, causal: bool = False
) -> int:
    """With pointer loads, on sm_<capability>."""
    constants = {
        "window": None,
        "D": head_dim,
        "BM": tile.bm,
        "BN": tile.bn,
        "CAUSAL": causal,
        "MASKED": "always" if causal else "never",
        "DESCRIPTORS": False,
        "IN_FP32": False,
    }
    types = dict.fromkeys(("q", "k", "v", "out"), f"*{dtype}") | {"scale": "fp32"}
    return shared_bytes_on(
        capability, attention_kernel, types, constants, warps=tile.warps, stages=tile.stages
    )
