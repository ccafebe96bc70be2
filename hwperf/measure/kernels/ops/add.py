"""a + b"""

import torch
import triton
import triton.language as tl

TORCH_ARRAYS, TORCH_LAUNCHES = 3, 1


@triton.jit
def op(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    return a + b


def with_torch(a: torch.Tensor, b: torch.Tensor, out: torch.Tensor) -> None:
    torch.add(a, b, out=out)
