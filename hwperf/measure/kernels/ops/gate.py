"""a * sigmoid(b)"""

import torch
import triton
import triton.language as tl

TORCH_ARRAYS, TORCH_LAUNCHES = 5, 2


@triton.jit
def op(a: tl.tensor, b: tl.tensor) -> tl.tensor:
    return a * tl.sigmoid(b.to(tl.float32))


def with_torch(a: torch.Tensor, b: torch.Tensor, out: torch.Tensor) -> None:
    torch.sigmoid(b, out=out)
    out.mul_(a)
