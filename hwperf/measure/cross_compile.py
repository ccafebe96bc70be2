"""Compiles a Triton kernel for a GPU that need not be present."""

from collections.abc import Mapping
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


def shared_bytes_on(
    capability: int,
    kernel: Any,
    types: Mapping[str, str],
    constants: Mapping[str, object],
    *,
    warps: int,
    stages: int,
) -> int:
    """Compiles a kernel for sm_<capability>, and returns the shared memory that it allocates."""
    names = kernel.arg_names
    signature = {
        name: "constexpr" if name in constants else types.get(name, "i32") for name in names
    }
    # An untyped argument is taken to be a size that 16 divides. Without that promise of
    # alignment, Triton vectorises no load, and so pipelines none.
    aligned = {
        (index,): [["tt.divisibility", 16]]
        for index, name in enumerate(names)
        if signature[name] not in ("constexpr", "fp32")
    }
    compiled = triton.compile(
        ASTSource(kernel, signature, constants, aligned),
        target=GPUTarget("cuda", capability, 32),
        options={"num_warps": warps, "num_stages": stages},
    )
    return int(compiled.metadata.shared)
