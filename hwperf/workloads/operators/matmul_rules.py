"""Rules for operators that use the matrix unit: matmuls, convolutions and attention."""

import math
from collections.abc import Sequence
from typing import Any

from hwperf.ops.attention.problem import Attention
from hwperf.ops.conv.problem import Conv, ImageLayout
from hwperf.ops.elementwise.problem import AccessPattern
from hwperf.ops.matmul.problem import Matmul
from hwperf.workloads.operators.call import Call, Kernels, TensorMeta, dense, rule
from hwperf.workloads.operators.elementwise_rules import elementwise, reduction

# For each operator: the argument index of the queries and of `is_causal`, and the heads' dimension.
_ATTENTIONS = {
    "_scaled_dot_product_cudnn_attention": (0, 6, 1),
    "_scaled_dot_product_cudnn_attention_backward": (1, 14, 1),
    # `hwperf run` meets the CPU's operator where a GPU would run its own.
    "_scaled_dot_product_flash_attention_for_cpu": (0, 4, 1),
    "_scaled_dot_product_flash_attention_for_cpu_backward": (1, 7, 1),
    "_cudnn_attention_forward": (0, 10, 1),
    "_cudnn_attention_backward": (1, 14, 1),
    "_flash_attention_forward": (0, 8, 2),
    "_flash_attention_backward": (1, 11, 2),
    "_efficient_attention_forward": (0, 9, 2),
    "_efficient_attention_backward": (1, 14, 2),
}


def _dtype(call: Call, x: TensorMeta) -> str:
    return "tf32" if call.tf32 and x.dtype == "fp32" else x.dtype


def _matmul(call: Call, a: TensorMeta, b: TensorMeta, **settings: Any) -> Matmul:
    """Builds a matmul. An operand whose columns are contiguous counts as transposed ("t")."""
    layout = "".join("t" if x.strides[-2] == 1 and x.strides[-1] != 1 else "n" for x in (a, b))
    sizes = (a.shape[-2], b.shape[-1], a.shape[-1])
    return Matmul.of("matmul", sizes, _dtype(call, a), layout=layout, **settings)


@rule("mm", "bmm", "_int_mm", "_scaled_mm")
def _mm(call: Call) -> Kernels:
    a, b = call.args[:2]
    yield _matmul(call, a, b, batch=a.shape[0] if len(a.shape) == 3 else None)


@rule("addmm", "baddbmm", "_addmm_activation")
def _addmm(call: Call) -> Kernels:
    """Fuses a bias vector into the matmul. Any other addend is first copied to the result."""
    added, a, b = call.args[:3]
    if len(added.shape) == 1:
        yield _matmul(call, a, b, bias=True)
    else:
        yield elementwise(a.n // a.shape[-1] * b.shape[-1], a.dtype)
        yield from _mm(call._replace(args=(a, b)))


@rule("mv", "dot")
def _mv(call: Call) -> Kernels:
    a = call.args[0]
    yield Matmul.of("matmul", (1, a.n // a.shape[-1], a.shape[-1]), a.dtype, layout="nt")


@rule("_grouped_mm")
def _grouped_mm(call: Call) -> Kernels:
    """Splits A's rows among the groups, or splits K when computing the weights' gradient."""
    a, b, offsets = call.args[:3]
    if len(a.shape) == 3:
        yield from _mm(call)
    elif len(b.shape) == 3:
        yield _matmul(call, a, b, groups=b.shape[0])
    else:
        sizes = (a.shape[0], b.shape[1], math.ceil(a.shape[1] / offsets.n))
        yield Matmul.of("matmul", sizes, a.dtype, layout="tn", batch=offsets.n)


def _convolve(call: Call, x: TensorMeta, filters: TensorMeta, settings: Sequence[Any]) -> Kernels:
    """Takes `settings` as stride, padding, dilation, transposed, output padding and groups."""
    (batch, _channels, *sides), (outputs, inputs, *window) = x.shape, filters.shape
    stride, padding, dilation = ((tuple(s) * len(sides))[: len(sides)] for s in settings[:3])
    transposed, groups, dtype = settings[3], settings[5], _dtype(call, x)
    extent = [d * (w - 1) + 1 for d, w in zip(dilation, window, strict=True)]
    per_side = list(zip(sides, stride, padding, extent, strict=True))
    if transposed:  # this costs as much as the ordinary convolution that it is the reverse of
        larger = ((side - 1) * step - 2 * pad + span for side, step, pad, span in per_side)
        forward_input = dense((batch, inputs * groups, *larger), x.dtype)
        yield from _convolve(call, forward_input, filters, (*settings[:3], False, None, groups))
    elif len(sides) == 2 and all(s[0] == s[1] for s in (window, stride, padding, extent)):
        layout = ImageLayout.NHWC if x.is_channels_last else ImageLayout.NCHW
        margin = max(0, padding[0] - (extent[0] - window[0]) // 2)
        sizes = (batch, inputs * groups, outputs, sides[0], window[0])
        more = {"width": sides[1], "stride": stride[0], "padding": margin, "groups": groups}
        yield Conv.of("conv", sizes, dtype, layout=layout, **more)
    else:  # `Conv` covers only square 2-d filters, so the others count as their implicit matmul
        out = ((side + 2 * pad - span) // step + 1 for side, step, pad, span in per_side)
        pixels, taps = batch * math.prod(out), inputs * math.prod(window)
        if inputs == 1 and groups > 1:
            yield elementwise(pixels * outputs, x.dtype, pattern=AccessPattern.STRIDED)
        else:
            yield Matmul.of("matmul", (pixels, outputs // groups, taps), dtype, batch=groups)


@rule("convolution", "_convolution")
def _convolution(call: Call) -> Kernels:
    x, filters, bias = call.args[:3]
    yield from _convolve(call, x, filters, call.args[3:9])
    if bias and call.results:
        yield elementwise(call.results[0].n, x.dtype, pattern=AccessPattern.BROADCAST)


@rule("cudnn_convolution")
def _cudnn_convolution(call: Call) -> Kernels:
    x, filters, padding, stride, dilation, groups = call.args[:6]
    yield from _convolve(call, x, filters, (stride, padding, dilation, False, None, groups))


@rule("cudnn_convolution_transpose")
def _cudnn_transposed(call: Call) -> Kernels:
    x, filters, padding, _extra, stride, dilation, groups = call.args[:7]
    yield from _convolve(call, x, filters, (stride, padding, dilation, True, None, groups))


@rule("_conv_depthwise2d")
def _depthwise(call: Call) -> Kernels:
    x, filters = call.args[:2]
    yield from _convolve(call, x, filters, (*call.args[4:7], False, None, x.shape[1]))


@rule("convolution_backward")
def _convolution_backward(call: Call) -> Kernels:
    """Counts one forward convolution each for the images' and the filters' gradient."""
    gradient, x, filters = call.args[:3]
    *wanted, wants_bias = call.args[10]
    for _gradient in filter(None, wanted):
        yield from _convolve(call, x, filters, call.args[4:10])
    if wants_bias and call.results:  # a trace lists this sum as a separate operator
        yield reduction(gradient.shape[1], gradient.n // gradient.shape[1], x.dtype)


@rule(*_ATTENTIONS)
def _attention(call: Call) -> Kernels:
    """Builds a fused attention. With a mask tensor it is not causal, and skips no scores."""
    first, causal, heads = _ATTENTIONS[call.name]
    q, k, v = call.args[first : first + 3]
    q_len, kv_len = q.shape[3 - heads], k.shape[3 - heads]
    yield Attention.of(
        "attention",
        (q.shape[0], q.shape[heads], q_len, q.shape[3]),
        q.dtype,
        kv_heads=k.shape[heads],
        kv_len=kv_len,
        value_dim=v.shape[3],
        causal=bool(call.arg(causal)) and kv_len >= q_len,
        backward=call.name.endswith("backward"),
    )
