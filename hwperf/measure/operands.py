"""A kernel's input and output tensors, and the check of its result against a reference."""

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
# The largest `relative_error` that still counts as a correct result.
TOLERANCES = {"fp16": 4e-3, "bf16": 3e-2, "fp32": 2e-4, "tf32": 1e-2}
_INT32_ROOM = 2**31 - 2**21  # leaves room for the largest block to run past the array's end


@dataclass(frozen=True)
class Operands:
    inputs: Sequence[torch.Tensor]
    out: torch.Tensor


def needs_wide_offsets(elements: int) -> bool:
    """Checks whether a kernel needs 64-bit offsets to address an array of this size."""
    return elements > _INT32_ROOM


def sample_indices(length: int, most: int, where: str) -> torch.Tensor:
    """Returns up to `most` evenly spaced indices, from the first element to the last."""
    count = min(length, most)
    return (torch.arange(count) * (length - 1) // max(1, count - 1)).to(where)


def to_float64(tensor: torch.Tensor) -> torch.Tensor:
    """Copies a tensor to the CPU in float64, so that a reference can be computed from it."""
    return tensor.cpu().double()


def relative_error(out: torch.Tensor, got: torch.Tensor, expected: torch.Tensor) -> float:
    """Returns the largest error in `got`, a sample of `out`, or NaN if `out` holds any NaN."""
    if math.isnan(float(out.max())):  # max() propagates a NaN, and needs no second buffer
        return math.nan
    # Adding the root mean square keeps the elements near zero from dominating the error.
    scale = expected.abs() + expected.square().mean().sqrt()
    return float(((got - expected).abs() / scale).max())
