"""Makes torch treat meta tensors as it treats CUDA tensors: fused operators, layouts, autocast."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any
from unittest.mock import patch

import torch
from torch._prims_common import suggest_memory_format
from torch.utils._pytree import tree_map_only

aten = torch.ops.aten
# Autocast runs these functions in 16 or in 32 bits, by the CUDA lists in torch.amp's documentation.
_IN_16_BITS = (
    "linear", "matmul", "__matmul__", "mm", "bmm", "addmm", "baddbmm", "einsum", "conv1d", "conv2d",
    "conv3d", "conv_transpose2d", "scaled_dot_product_attention", "multi_head_attention_forward",
)  # fmt: skip
_IN_32_BITS = (
    "softmax", "log_softmax", "layer_norm", "group_norm", "cross_entropy", "nll_loss", "mse_loss",
    "sum", "cumsum", "pow", "__pow__", "exp", "log", "rsqrt", "norm",
)  # fmt: skip


def _attention(  # noqa: PLR0917  (torch fixes the signature)
    q: torch.Tensor,
    k: torch.Tensor,
    v: torch.Tensor,
    attn_mask: torch.Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    **ignored: Any,
) -> Any:
    in_4d = [x if x.dim() == 4 else x.reshape(-1, 1, *x.shape[-2:]) for x in (q, k, v)]
    fused = aten._scaled_dot_product_cudnn_attention
    result = fused(*in_4d, None, True, dropout_p, is_causal)[0]
    return result if q.dim() == 4 else result.reshape(*q.shape[:-1], -1)


def _dropout(x: torch.Tensor, p: float, train: bool) -> Any:
    return aten.native_dropout(x, p, train)[0] if train and p else x


@torch.library.custom_op("hwperf::_fused_rms_norm", mutates_args=())  # type: ignore[untyped-decorator]
def _fused_rms_norm(x: torch.Tensor, shape: list[int], weight: torch.Tensor | None) -> torch.Tensor:
    return torch.empty_like(x)


@torch.library.custom_op("hwperf::_fused_rms_norm_backward", mutates_args=())  # type: ignore[untyped-decorator]
def _fused_rms_norm_backward(
    gradient: torch.Tensor, x: torch.Tensor, shape: list[int]
) -> torch.Tensor:
    return torch.empty_like(x)


def _keep_for_backward(ctx: Any, inputs: Any, output: Any) -> None:
    x, ctx.shape, weight = inputs
    ctx.save_for_backward(x, weight)


def _rms_norm_gradients(ctx: Any, gradient: torch.Tensor) -> Any:
    x, weight = ctx.saved_tensors
    weight_gradient = None if weight is None else torch.empty_like(weight)
    return _fused_rms_norm_backward(gradient, x, ctx.shape), None, weight_gradient


_fused_rms_norm.register_fake(lambda x, shape, weight: torch.empty_like(x))
_fused_rms_norm_backward.register_fake(lambda gradient, x, shape: torch.empty_like(x))
_fused_rms_norm.register_autograd(_rms_norm_gradients, setup_context=_keep_for_backward)

# CUDA runs each of these as one kernel. On the meta device, torch would split it into many.
FUSED: dict[str, Callable[..., Any]] = {
    "scaled_dot_product_attention": _attention,
    "dropout": _dropout,
    "rms_norm": lambda x, shape, weight=None, eps=None: _fused_rms_norm(x, shape, weight),
}


def in_cudnn_layout(func: Any, args: Any, result: Any) -> Any:
    """Makes a convolution's result channels-last if an operand is, as cuDNN does."""
    if func not in (aten.convolution.default, aten.convolution_backward.default):
        return result
    operands = args[:2] if func is aten.convolution.default else args[1:3]
    if all(suggest_memory_format(x) != torch.channels_last for x in operands):
        return result
    images, *others = result if isinstance(result, tuple) else (result,)
    if images is not None:
        images = images.contiguous(memory_format=torch.channels_last)
    return (images, *others) if others else images


def _allow_foreach_on_meta(module: str) -> Any:
    """Lets optimisers and gradient clipping handle all tensors in one launch, as on CUDA."""
    names = ("_get_foreach_kernels_supported_devices", "_get_fused_kernels_supported_devices")
    return patch.dict(vars(import_module(module)), dict.fromkeys(names, lambda: ["cuda", "meta"]))


@contextmanager
def as_on_cuda() -> Iterator[None]:
    """Installs the `FUSED` operators and the multi-tensor optimisers inside a `with` block."""
    library = torch.library.Library("aten", "IMPL")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # torch warns that an operator is overridden
            for name, function in FUSED.items():
                library.impl(name, function, "AutogradMeta")
        with (
            _allow_foreach_on_meta("torch.optim.optimizer"),
            _allow_foreach_on_meta("torch.utils._foreach_utils"),
        ):
            yield
    finally:
        library._destroy()


def cast_for(name: str, arguments: Any) -> Any:
    """Casts a function's float arguments as CUDA's autocast would, if autocast is on."""
    if not torch.is_autocast_enabled("cpu") or name not in (*_IN_16_BITS, *_IN_32_BITS):
        return arguments
    dtype = torch.get_autocast_dtype("cpu") if name in _IN_16_BITS else torch.float32
    return tree_map_only(
        torch.Tensor, lambda t: t.to(dtype) if t.is_floating_point() else t, arguments
    )


@contextmanager
def autocast_on_any_device() -> Iterator[None]:
    """Redirects autocast for any device to the CPU's switch, which every machine has."""
    original = torch.autocast.__init__

    def on_cpu(self: Any, device_type: str, *args: Any, **kwargs: Any) -> None:
        original(self, "cpu", *args, **kwargs)

    with patch.object(torch.autocast, "__init__", on_cpu):
        yield
