"""torch.autocast passes over the meta device, so its commonest casts are made here."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch.utils._pytree import tree_map_only

# From the lists for CUDA in the documentation of torch.amp.
_IN_16_BITS = (
    "linear", "matmul", "__matmul__", "mm", "bmm", "addmm", "baddbmm", "einsum", "conv1d", "conv2d",
    "conv3d", "conv_transpose2d", "scaled_dot_product_attention", "multi_head_attention_forward",
)  # fmt: skip
_IN_32_BITS = (
    "softmax", "log_softmax", "layer_norm", "group_norm", "cross_entropy", "nll_loss", "mse_loss",
    "sum", "cumsum", "pow", "__pow__", "exp", "log", "rsqrt", "norm",
)  # fmt: skip


def cast_for(name: str, arguments: Any) -> Any:
    if not torch.is_autocast_enabled("cpu") or name not in (*_IN_16_BITS, *_IN_32_BITS):
        return arguments
    dtype = torch.get_autocast_dtype("cpu") if name in _IN_16_BITS else torch.float32
    return tree_map_only(
        torch.Tensor, lambda t: t.to(dtype) if t.is_floating_point() else t, arguments
    )


@contextmanager
def autocast_on_any_device() -> Iterator[None]:
    """Whatever device the user names, the CPU's switch is set: every machine has that."""
    original = torch.autocast.__init__

    def on_cpu(self: Any, device_type: str, *args: Any, **kwargs: Any) -> None:
        original(self, "cpu", *args, **kwargs)

    with patch.object(torch.autocast, "__init__", on_cpu):
        yield
