"""Compiling a Triton kernel for a GPU that is not there."""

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
    """What it allocates on sm_<capability>. Arguments without a type are sizes that 16 divides."""
    names = kernel.arg_names
    signature = {
        name: "constexpr" if name in constants else types.get(name, "i32") for name in names
    }
    # Without these attributes nothing is vectorised, and so nothing is pipelined.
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
