"""Fused attention: a program holds BM queries, and walks through their keys BN at a time.

Softmax needs each row's maximum and sum before it can give a weight. The program keeps a running
maximum and sum, and rescales its total whenever the maximum rises, so no score is ever stored.
"""

import triton
import triton.language as tl


@triton.jit
def load_rows(
    x: tl.tensor,
    head: tl.tensor,
    first: tl.tensor,
    length: tl.tensor,
    ROWS: tl.constexpr,
    D: tl.constexpr,
    DESCRIPTORS: tl.constexpr,
) -> tl.tensor:
    """Loads ROWS tokens of one head, with zeros past the head's end."""
    if DESCRIPTORS:
        block = x.load([head, first, 0]).reshape(ROWS, D)
    else:
        rows = first + tl.arange(0, ROWS)[:, None]
        start = x + tl.cast(head, tl.int64) * length * D
        block = tl.load(start + rows * D + tl.arange(0, D)[None, :], mask=rows < length, other=0.0)
    return block


@triton.jit
def multiply(a: tl.tensor, b: tl.tensor, total: tl.tensor, IN_FP32: tl.constexpr) -> tl.tensor:
    if IN_FP32:  # for chips without a matrix unit: Triton 3.3 fails to widen by itself
        result = tl.dot(a.to(tl.float32), b.to(tl.float32), total, input_precision="ieee")
    else:
        result = tl.dot(a, b, total)
    return result


@triton.jit
def masked(
    scores: tl.tensor,
    place: tl.tensor,
    start: tl.tensor,
    kv_len: tl.tensor,
    window: tl.tensor,
    CAUSAL: tl.constexpr,
) -> tl.tensor:
    own = place + tl.arange(0, scores.shape[0])[:, None]
    keys = start + tl.arange(0, scores.shape[1])[None, :]
    visible = keys < kv_len
    if CAUSAL:
        visible = keys <= own
    if window is not None:
        visible = visible & (keys > own - window)
    return tl.where(visible, scores, -float("inf"))


@triton.jit(do_not_specialize=["q_len", "kv_len", "group"])
def attention_kernel(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    q_len: tl.tensor,
    kv_len: tl.tensor,
    group: tl.tensor,
    window: tl.tensor,
    scale: tl.tensor,
    D: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    CAUSAL: tl.constexpr,
    MASKED: tl.constexpr,
    DESCRIPTORS: tl.constexpr,
    IN_FP32: tl.constexpr,
) -> None:
    """Computes one tile of queries. `scale` includes log2(e); MASKED says which steps mask."""
    tiles = tl.cdiv(q_len, BM)
    head = tl.program_id(0) // tiles
    first = (tiles - 1 - tl.program_id(0) % tiles) * BM  # a causal head's longest tile goes first
    place = kv_len - q_len + first  # the first query's position among the keys
    begin, end, unmasked = 0, kv_len, kv_len
    if CAUSAL:
        end, unmasked = tl.minimum(kv_len, place + BM), place + 1
    if window is not None:
        begin = tl.maximum(0, place + 1 - window) // BN * BN

    queries = load_rows(q, head, first, q_len, BM, D, DESCRIPTORS)
    total = tl.zeros((BM, D), tl.float32)
    largest, weight_sum = tl.full((BM,), -1e30, tl.float32), tl.zeros((BM,), tl.float32)
    for start in range(begin, end, BN):
        keys = load_rows(k, head // group, start, kv_len, BN, D, DESCRIPTORS)
        scores = multiply(queries, tl.trans(keys), tl.zeros((BM, BN), tl.float32), IN_FP32)
        if MASKED == "always":
            scores = masked(scores, place, start, kv_len, window, CAUSAL)
        if MASKED == "at edges":
            at_edge = start + BN > unmasked
            if window is not None:
                at_edge = at_edge | (start < place + BM - window)
            if at_edge:
                scores = masked(scores, place, start, kv_len, window, CAUSAL)
        new_largest = tl.maximum(largest, tl.max(scores, 1) * scale)
        weights = tl.exp2(scores * scale - new_largest[:, None])
        fade = tl.exp2(largest - new_largest)
        largest, weight_sum = new_largest, weight_sum * fade + tl.sum(weights, 1)
        weights = weights.to(queries.dtype)  # converting before V's load is 7% faster on Hopper
        values = load_rows(v, head // group, start, kv_len, BN, D, DESCRIPTORS)
        total = multiply(weights, values, total * fade[:, None], IN_FP32)

    result = (total * (1 / weight_sum)[:, None]).to(queries.dtype)
    if DESCRIPTORS:
        out.store([head, first, 0], result.reshape(1, BM, D))
    else:
        rows = first + tl.arange(0, BM)[:, None]
        start_of_head = out + tl.cast(head, tl.int64) * q_len * D
        tl.store(start_of_head + rows * D + tl.arange(0, D)[None, :], result, mask=rows < q_len)
