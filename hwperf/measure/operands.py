"""The tensors of one kernel, and how far its result is from a reference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch

TORCH_DTYPES = {
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "fp32": torch.float32,
    "tf32": torch.float32,
}
# Of the largest error, over the reference's root mean square plus the element's own size.
TOLERANCES = {"fp16": 4e-3, "bf16": 3e-2, "fp32": 2e-4, "tf32": 1e-2}
_INT32_ROOM = 2**31 - 2**21  # leaves space for the largest block past the end


@dataclass(frozen=True)
class Operands:
    inputs: Sequence[torch.Tensor]
    out: torch.Tensor


def needs_wide_offsets(elements: int) -> bool:
    """Whether a kernel needs 64 bits to address an array of this size."""
    return elements > _INT32_ROOM


def spread(length: int, most: int, where: str) -> torch.Tensor:
    """Up to `most` indices from the first to the last: all of them, if they are few."""
    count = min(length, most)
    return (torch.arange(count) * (length - 1) // max(1, count - 1)).to(where)


def exact(tensor: torch.Tensor) -> torch.Tensor:
    """A copy that a reference can be computed from: in float64, on the CPU."""
    return tensor.cpu().double()


def relative_error(out: torch.Tensor, got: torch.Tensor, expected: torch.Tensor) -> float:
    """The largest in `got`, which is a part of `out`. NaN if any of `out` is."""
    if math.isnan(float(out.max())):  # a NaN anywhere survives max(), which needs no second buffer
        return math.nan
    scale = expected.abs() + expected.square().mean().sqrt()
    return float(((got - expected).abs() / scale).max())
