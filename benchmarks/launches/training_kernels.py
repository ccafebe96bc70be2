"""Gated activations, losses and an optimiser."""

import torch
import triton
import triton.language as tl
from cases import BF16, empty, indices, normal, registry

CALLS, SPACES, case = registry()
GATES = {
    "rows": [128, 1024, 4096, 8192],
    "cols": [2048, 3072, 8192, 11008, 14336],
    "kind": [0, 1, 2],
    "warps": [4, 8, 16, 32],
}


@triton.jit
def gate_and_slope(x, KIND: tl.constexpr):
    """Returns g(x) and its derivative, where the activation is x * g(x)."""
    if KIND == 0:
        gate = tl.sigmoid(x)
        slope = gate * (1.0 - gate)
    elif KIND == 1:
        tanh = 1.0 - 2.0 / (tl.exp(1.5957691 * (x + 0.044715 * x * x * x)) + 1.0)
        gate = 0.5 * (1.0 + tanh)
        slope = 0.3989423 * (1.0 - tanh * tanh) * (1.0 + 0.134145 * x * x)
    else:
        gate = 0.5 * (1.0 + tl.erf(x * 0.70710678))
        slope = 0.3989423 * tl.exp(-0.5 * x * x)
    return gate, slope


@triton.jit
def glu_forward_kernel(a, b, out, cols, KIND: tl.constexpr, BLOCK: tl.constexpr):
    col = tl.arange(0, BLOCK)
    at, ok = tl.program_id(0).to(tl.int64) * cols + col, col < cols
    x = tl.load(a + at, mask=ok, other=0.0).to(tl.float32)
    gate, _ = gate_and_slope(x, KIND)
    tl.store(out + at, x * gate * tl.load(b + at, mask=ok, other=0.0), mask=ok)


@case(**GATES)
def glu_forward(device, rows, cols, kind, warps):
    """A gated activation with a row to a program: SiLU (0), GELU by tanh (1) or by erf (2)."""
    a, b, out = (normal(device, rows, cols, dtype=BF16) for _ in range(3))
    block = triton.next_power_of_2(cols)
    glu_forward_kernel[(rows,)](a, b, out, cols, KIND=kind, BLOCK=block, num_warps=warps)


@triton.jit
def glu_backward_kernel(a, b, dout, cols, KIND: tl.constexpr, BLOCK: tl.constexpr):
    col = tl.arange(0, BLOCK)
    at, ok = tl.program_id(0).to(tl.int64) * cols + col, col < cols
    x = tl.load(a + at, mask=ok, other=0.0).to(tl.float32)
    up = tl.load(b + at, mask=ok, other=0.0).to(tl.float32)
    grad = tl.load(dout + at, mask=ok, other=0.0).to(tl.float32)
    gate, slope = gate_and_slope(x, KIND)
    tl.store(a + at, grad * up * (gate + x * slope), mask=ok)
    tl.store(b + at, grad * x * gate, mask=ok)


@case(**GATES)
def glu_backward(device, rows, cols, kind, warps):
    """The gradients of `glu_forward`, written over its two inputs."""
    a, b, dout = (normal(device, rows, cols, dtype=BF16) for _ in range(3))
    block = triton.next_power_of_2(cols)
    glu_backward_kernel[(rows,)](a, b, dout, cols, KIND=kind, BLOCK=block, num_warps=warps)


@triton.jit
def adam_kernel(weights, grads, firsts, seconds, n, rate, fix1, fix2, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    ok = at < n
    grad = tl.load(grads + at, mask=ok).to(tl.float32)
    first = 0.9 * tl.load(firsts + at, mask=ok) + 0.1 * grad
    second = 0.999 * tl.load(seconds + at, mask=ok) + 0.001 * grad * grad
    weight = tl.load(weights + at, mask=ok) * (1.0 - 0.01 * rate)
    tl.store(weights + at, weight - rate * (first / fix1) / (tl.sqrt(second / fix2) + 1e-8), ok)
    tl.store(firsts + at, first, mask=ok)
    tl.store(seconds + at, second, mask=ok)


@case(n=[2**18, 2_359_296, 5_000_011, 2**24, 58_720_256], block=[128, 1024, 4096], warps=[4, 8])
def adam(device, n, block, warps):
    """One AdamW step in place, on fp32 weights and moments with bf16 gradients."""
    weights, grads = normal(device, n), normal(device, n, dtype=BF16)
    firsts, seconds = normal(device, n), normal(device, n).abs_()
    adam_kernel[(triton.cdiv(n, block),)](
        weights, grads, firsts, seconds, n, 1e-3, 0.65, 0.01, BLOCK=block, num_warps=warps
    )


@triton.jit
def cross_entropy_gradient_kernel(logits, labels, losses, rows, cols, BLOCK: tl.constexpr):
    row = tl.program_id(0).to(tl.int64)
    logits += row * cols
    label = tl.load(labels + row)
    peak, total, chosen = float("-inf"), 0.0, tl.load(logits + label).to(tl.float32)
    for first in range(0, cols, BLOCK):
        at = first + tl.arange(0, BLOCK)
        value = tl.load(logits + at, mask=at < cols, other=float("-inf")).to(tl.float32)
        new_peak = tl.maximum(peak, tl.max(value))
        total = total * tl.exp(peak - new_peak) + tl.sum(tl.exp(value - new_peak))
        peak = new_peak
    tl.store(losses + row, peak + tl.log(total) - chosen)
    for first in range(0, cols, BLOCK):
        at = first + tl.arange(0, BLOCK)
        value = tl.load(logits + at, mask=at < cols, other=0.0).to(tl.float32)
        grad = tl.exp(value - peak) / total - tl.where(at == label, 1.0, 0.0)
        tl.store(logits + at, grad / rows, mask=at < cols)


@case(
    rows=[64, 512, 2048, 4096],
    cols=[32000, 50257, 128256],
    block=[4096, 32768, 32768],
    warps=[8, 32, 32],
)
def cross_entropy_gradient(device, rows, cols, block, warps):
    """Cross-entropy in two passes, of which the second writes the gradient over the logits."""
    logits, labels = normal(device, rows, cols, dtype=BF16), indices(device, cols, rows, torch.long)
    cross_entropy_gradient_kernel[(rows,)](
        logits, labels, empty(device, rows), rows, cols, BLOCK=block, num_warps=warps
    )


@triton.jit
def kl_divergence_kernel(log_q, p, losses, cols, BLOCK: tl.constexpr):
    row, terms = tl.program_id(0), tl.zeros((BLOCK,), tl.float32)
    for first in range(0, cols, BLOCK):
        at = first + tl.arange(0, BLOCK)
        target = tl.load(p + row * cols + at, mask=at < cols, other=0.0).to(tl.float32)
        guess = tl.load(log_q + row * cols + at, mask=at < cols, other=0.0).to(tl.float32)
        terms += target * (tl.log(tl.maximum(target, 1e-10)) - guess)
    tl.store(losses + row, tl.sum(terms))


@case(rows=[32, 256, 1024, 4096], cols=[4096, 32000, 50257], block=[512, 2048, 8192], warps=[4, 16])
def kl_divergence(device, rows, cols, block, warps):
    """The KL divergence of each row, with a logarithm for every element."""
    log_q = normal(device, rows, cols, dtype=BF16).log_softmax(1)
    p = normal(device, rows, cols, dtype=BF16).softmax(1)
    kl_divergence_kernel[(rows,)](log_q, p, empty(device, rows), cols, BLOCK=block, num_warps=warps)
