"""Times as one kernel the operators that CUDA fuses, and that the CPU splits into many."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from torch.nn import functional

from hwperf.workloads.operators.call import Call
from hwperf.workloads.pytorch.calls import describe
from hwperf.workloads.scripts.clock import Clock

_ATTENTION = "_scaled_dot_product_flash_attention_for_cpu"


class _OneKernel(torch.autograd.Function):  # type: ignore[misc]
    """Computes a function with the clock stopped, and puts one call on the clock for each pass."""

    @staticmethod
    def forward(
        ctx: Any, clock: Clock, passes: tuple[Call, Call], compute: Callable[..., Any], *given: Any
    ) -> Any:
        ctx.clock, ctx.backward_call = clock, passes[1]
        with clock.stopped(), torch.set_grad_enabled(any(ctx.needs_input_grad)):
            ctx.inputs = [t.detach().requires_grad_(t.requires_grad) for t in given]
            ctx.result = compute(*ctx.inputs)
        clock.work.append(passes[0])
        return ctx.result.detach()

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> Any:
        wanted = [t for t in ctx.inputs if t.requires_grad]
        with ctx.clock.stopped():
            found = iter(torch.autograd.grad(ctx.result, wanted, gradient, retain_graph=True))
        ctx.clock.work.append(ctx.backward_call)
        return None, None, None, *(next(found) if t.requires_grad else None for t in ctx.inputs)


@contextmanager
def fusing(clock: Clock, is_on_chip: Callable[[Any], bool]) -> Iterator[None]:
    """Replaces RMS norm, and attention with dropout, inside a `with` block."""
    split_norm, split_attention = torch.rms_norm, functional.scaled_dot_product_attention

    def rms_norm(input: Any, normalized_shape: Any, weight: Any = None, eps: Any = None) -> Any:
        def compute(x: torch.Tensor, weight: Any = None) -> Any:
            return split_norm(x, normalized_shape, weight, eps)

        if not is_on_chip(input):
            return compute(input, weight)
        x, shape = describe((input, normalized_shape))
        passes = (
            Call("_fused_rms_norm", (x, shape)),
            Call("_fused_rms_norm_backward", (x, x, shape)),
        )
        return _OneKernel.apply(clock, passes, compute, input, *[weight] * (weight is not None))

    def attention(  # noqa: PLR0917  (torch fixes the signature)
        query: Any,
        key: Any,
        value: Any,
        attn_mask: Any = None,
        dropout_p: float = 0.0,
        is_causal: bool = False,
        **options: Any,
    ) -> Any:
        compute: Callable[..., Any] = partial(
            split_attention,
            attn_mask=attn_mask,
            dropout_p=dropout_p,
            is_causal=is_causal,
            **options,
        )
        learns_mask = attn_mask is not None and attn_mask.requires_grad
        if not (dropout_p and is_on_chip(query) and query.dim() == 4) or learns_mask:
            return compute(query, key, value)
        q, k, v = describe((query, key, value))
        forward = Call(_ATTENTION, (q, k, v, None, is_causal))
        backward = Call(f"{_ATTENTION}_backward", (q, q, k, v, q, None, None, is_causal))
        return _OneKernel.apply(clock, (forward, backward), compute, query, key, value)

    with (
        patch.object(torch, "rms_norm", rms_norm),
        patch.object(functional, "scaled_dot_product_attention", attention),
    ):
        yield
