"""Calls into Liger-Kernel, as a test set of kernels that others wrote.

Measured with linkedin/Liger-Kernel at ead96b618e5c67bddc6a6e9bcb99bfe6b5ab661c, whose `src` must be
on the path. A call may launch several kernels, such as a forward and a backward one. The backward
passes of the norms and of DyT size their grids by asking torch for the device's SMs.
"""

import torch
import triton
from cases import BF16, indices, normal, registry
from liger_kernel.ops import cross_entropy as cross_entropy_ops
from liger_kernel.ops import dyt as dyt_ops
from liger_kernel.ops import geglu as geglu_ops
from liger_kernel.ops import group_norm as group_norm_ops
from liger_kernel.ops import jsd as jsd_ops
from liger_kernel.ops import kl_div as kl_div_ops
from liger_kernel.ops import layer_norm as layer_norm_ops
from liger_kernel.ops import rms_norm as rms_norm_ops
from liger_kernel.ops import rope as rope_ops
from liger_kernel.ops import softmax as softmax_ops
from liger_kernel.ops import swiglu as swiglu_ops
from liger_kernel.ops import tvd as tvd_ops
from liger_kernel.ops.experimental.embedding import LigerEmbeddingFunction

CALLS, SPACES, case = registry()
TOKENS, HIDDEN = [512, 2048, 4096, 8192, 16384], [2048, 3584, 4096, 5120, 8192]
MLP = {"tokens": TOKENS[:4], "width": [5632, 8192, 11008, 14336, 18944, 28672]}
LOGITS = {"tokens": [256, 1024, 2048], "vocabulary": [32000, 50257, 128256, 151936]}
HEADS = {"tokens": TOKENS, "heads": [16, 28, 32, 64], "kv_heads": [4, 8], "d": [64, 128]}
IGNORED_LABEL = -100


def bf16(device, *shape):
    return normal(device, *shape, dtype=BF16)


@case(tokens=TOKENS, hidden=HIDDEN)
def rms_norm(device, tokens, hidden):
    """RMS norm with Llama's casts, forward and backward."""
    x, dy, w = bf16(device, tokens, hidden), bf16(device, tokens, hidden), bf16(device, hidden)
    _, x, rstd, block, warps, mode = rms_norm_ops.rms_norm_forward(x, w, 1e-6, 0.0, "llama", None)
    rms_norm_ops.rms_norm_backward(dy, x, w, rstd, 0.0, mode, block, warps, True, None)


@case(tokens=TOKENS[1:], heads=[16, 32])
def head_rms_norm(device, tokens, heads):
    """RMS norm of each head's 128 values, for which Liger has kernels that take 16 rows at once."""
    rms_norm(device, tokens * heads, 128)


@case(tokens=TOKENS, hidden=[768, 1024, *HIDDEN])
def layer_norm(device, tokens, hidden):
    """Layer norm, forward and backward."""
    x, w, b = bf16(device, tokens, hidden), bf16(device, hidden), bf16(device, hidden)
    _, x, mean, rstd, _, _ = layer_norm_ops.layer_norm_forward(x, w, b, 1e-5)
    layer_norm_ops.layer_norm_backward(bf16(device, tokens, hidden), x, w, b, mean, rstd)


def rope_inputs(device, tokens, heads, kv_heads, d):
    q, k = (bf16(device, 1, tokens, count, d).transpose(1, 2) for count in (heads, kv_heads))
    angles = bf16(device, 1, tokens, d)
    return q, k, angles.cos(), angles.sin()


@case(**HEADS)
def rope_forward(device, tokens, heads, kv_heads, d):
    """Rotary embedding of queries and keys, in place."""
    rope_ops.rope_forward(*rope_inputs(device, tokens, heads, kv_heads, d))


@case(**HEADS)
def rope_backward(device, tokens, heads, kv_heads, d):
    """Its backward pass, which is the same Triton function with another constant."""
    rope_ops.rope_backward(*rope_inputs(device, tokens, heads, kv_heads, d))


@case(**MLP)
def swiglu(device, tokens, width):
    """SwiGLU, forward and backward."""
    a, b, _ = swiglu_ops.swiglu_forward(bf16(device, tokens, width), bf16(device, tokens, width))
    swiglu_ops.swiglu_backward(a, b, bf16(device, tokens, width))


@case(**MLP)
def geglu(device, tokens, width):
    """GeGLU, forward and backward."""
    a, b, _ = geglu_ops.geglu_forward(bf16(device, tokens, width), bf16(device, tokens, width))
    geglu_ops.geglu_backward(a, b, bf16(device, tokens, width))


@case(**LOGITS)
def cross_entropy(device, tokens, vocabulary):
    """Cross-entropy with its gradient in place, and the backward pass that scales the gradient."""
    logits = bf16(device, tokens, vocabulary).requires_grad_()
    labels = indices(device, vocabulary, tokens, torch.long)
    cross_entropy_ops.cross_entropy_forward(
        logits, labels, None, IGNORED_LABEL, 0.0, 0.0, "mean", None, False
    )
    cross_entropy_ops.cross_entropy_backward(logits.detach(), torch.tensor(0.5, device=device))


@case(**LOGITS)
def kl_div(device, tokens, vocabulary):
    """KL divergence in fp32, forward and backward."""
    log_q = normal(device, tokens, vocabulary).log_softmax(1)
    p = normal(device, tokens, vocabulary).softmax(1)
    kl_div_ops.kldiv_forward_triton(log_q, p, False, "batchmean", 1e-10)
    one = torch.tensor(1.0, device=device)
    kl_div_ops.kldiv_backward_triton(p, one, torch.empty_like(p), False)


@case(**LOGITS)
def jsd(device, tokens, vocabulary):
    """Jensen-Shannon divergence in fp32. One kernel gives the loss and its gradient."""
    log_q, log_p = (normal(device, tokens, vocabulary).log_softmax(1) for _ in range(2))
    jsd_ops.jsd_forward(log_q, log_p, None, 0.5, IGNORED_LABEL, False)


@case(**LOGITS)
def tvd(device, tokens, vocabulary):
    """Total variation distance in fp32. One kernel gives the loss and its gradient."""
    p, q = (normal(device, tokens, vocabulary).softmax(1) for _ in range(2))
    tvd_ops.tv_distance_forward_triton(p, q, None, "batchmean", IGNORED_LABEL, False)


@case(batch=[8, 32, 128], channels=[128, 256, 512], pixels=[256, 1024])
def group_norm(device, batch, channels, pixels):
    """Group norm in fp32 over 32 groups, forward and backward."""
    x, dy = normal(device, batch, channels, pixels), normal(device, batch, channels, pixels)
    w, b = normal(device, channels), normal(device, channels)
    _, x, mean, rstd, _ = group_norm_ops.group_norm_forward(x, channels, 32, w, b, 1e-5)
    group_norm_ops.group_norm_backward(dy, x, w, b, mean, rstd, channels, 32)


@case(rows=TOKENS, cols=[128, 1024, 4096, 8192, 32000])
def softmax(device, rows, cols):
    """Softmax, forward and backward."""
    y, *launch = softmax_ops._softmax_forward(bf16(device, rows, cols))
    softmax_ops._softmax_backward(bf16(device, rows, cols), y, *launch)


@case(tokens=TOKENS, hidden=HIDDEN, block=[1024, 2048], warps=[4, 8])
def dyt(device, tokens, hidden, block, warps):
    """Dynamic tanh, forward and backward, with its autotuners held to one of their choices."""
    for tuner in (dyt_ops._dyt_fwd_kernel, dyt_ops._dyt_bwd_kernel):
        tuner.configs = [triton.Config({"BLOCK_N": block}, num_warps=warps, num_stages=2)]
    x, alpha = bf16(device, tokens, hidden), torch.full((1,), 0.5, device=device, dtype=BF16)
    gamma, beta = bf16(device, hidden), bf16(device, hidden)
    dyt_ops.liger_dyt_fwd(x, alpha, gamma, beta)
    dyt_ops.liger_dyt_bwd(bf16(device, tokens, hidden), x, alpha, gamma, beta)


@case(tokens=TOKENS, hidden=[768, 2048, 4096], vocabulary=[32000, 128256])
def embedding(device, tokens, hidden, vocabulary):
    """An embedding's lookup, and its backward pass by bf16 atomics."""
    table = bf16(device, vocabulary, hidden).requires_grad_()
    out = LigerEmbeddingFunction.apply(table, indices(device, vocabulary, tokens, torch.long))
    out.backward(bf16(device, tokens, hidden))
