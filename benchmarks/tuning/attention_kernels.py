"""Attention and its relatives. Blocks divide every length."""

import triton
import triton.language as tl
from triton.language import constexpr as Const
from triton.language import tensor as Ptr


@triton.jit
def softmax_step(
    scores: Ptr, values: Ptr, result: Ptr, largest: Ptr, total: Ptr
) -> tuple[Ptr, Ptr, Ptr]:
    new_largest = tl.maximum(largest, tl.max(scores, 1))
    weights, shrink = tl.exp2(scores - new_largest[:, None]), tl.exp2(largest - new_largest)
    result = tl.dot(weights.to(values.dtype), values, result * shrink[:, None])
    return result, new_largest, total * shrink + tl.sum(weights, 1)


@triton.jit
def causal(
    Q: Ptr, K: Ptr, V: Ptr, M: Ptr, Out: Ptr, N_CTX: int,
    HEAD_DIM: Const, BLOCK_M: Const, BLOCK_N: Const,
) -> None:  # fmt: skip
    """M gets each row's log-sum-exp."""
    head, width = tl.program_id(1) * N_CTX, tl.arange(0, HEAD_DIM)[None, :]
    rows = tl.program_id(0) * BLOCK_M + tl.arange(0, BLOCK_M)
    queries = tl.load(Q + (head + rows[:, None]) * HEAD_DIM + width)
    result = tl.zeros((BLOCK_M, HEAD_DIM), tl.float32)
    largest, total = tl.full((BLOCK_M,), -1e6, tl.float32), tl.zeros((BLOCK_M,), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * BLOCK_M, BLOCK_N):
        keys = start + tl.arange(0, BLOCK_N)
        at = (head + keys[:, None]) * HEAD_DIM + width
        scores = tl.dot(queries, tl.load(K + at).T) * 0.125
        scores = tl.where(keys[None, :] <= rows[:, None], scores, -1e6)
        result, largest, total = softmax_step(scores, tl.load(V + at), result, largest, total)
    tl.store(M + head + rows, largest + tl.log2(total))
    tl.store(Out + (head + rows[:, None]) * HEAD_DIM + width, result / total[:, None])


@triton.jit
def key_gradients(
    q: Ptr, k: Ptr, v: Ptr, dout: Ptr, lse: Ptr, delta: Ptr, dk: Ptr, dv: Ptr, seqlen: int,
    BLOCK_DMODEL: Const, BLOCK_M: Const, BLOCK_N: Const,
) -> None:  # fmt: skip
    """Half of the backward pass: a block holds BLOCK_N keys, and loops over the queries."""
    head, width = tl.program_id(1) * seqlen, tl.arange(0, BLOCK_DMODEL)[None, :]
    own = head + tl.program_id(0) * BLOCK_N + tl.arange(0, BLOCK_N)[:, None]
    own = own * BLOCK_DMODEL + width
    keys, values = tl.load(k + own), tl.load(v + own)
    of_keys = tl.zeros((BLOCK_N, BLOCK_DMODEL), tl.float32)
    of_values = tl.zeros((BLOCK_N, BLOCK_DMODEL), tl.float32)
    for start in range(0, seqlen, BLOCK_M):
        rows = head + start + tl.arange(0, BLOCK_M)
        at = rows[:, None] * BLOCK_DMODEL + width
        queries, of_results = tl.load(q + at), tl.load(dout + at)
        weights = tl.exp2(tl.dot(keys, queries.T) * 0.125 - tl.load(lse + rows)[None, :])
        of_values = tl.dot(weights.to(keys.dtype), of_results, of_values)
        of_scores = weights * (tl.dot(values, of_results.T) - tl.load(delta + rows)[None, :])
        of_keys = tl.dot(of_scores.to(keys.dtype), queries, of_keys)
    tl.store(dk + own, of_keys * 0.125)
    tl.store(dv + own, of_values)


@triton.jit
def decode(
    q: Ptr, k_cache: Ptr, v_cache: Ptr, parts: Ptr, totals: Ptr, context: int,
    HEAD_DIM: Const, BLOCK_N: Const, NUM_SPLITS: Const,
) -> None:  # fmt: skip
    """Sixteen heads share a cache, of which each block reads one part."""
    group, width, heads = tl.program_id(0), tl.arange(0, HEAD_DIM)[None, :], tl.arange(0, 16)
    queries = tl.load(q + (group * 16 + heads[:, None]) * HEAD_DIM + width)
    result = tl.zeros((16, HEAD_DIM), tl.float32)
    largest, total = tl.full((16,), -1e6, tl.float32), tl.zeros((16,), tl.float32)
    first = group * context + tl.program_id(1) * (context // NUM_SPLITS)
    for start in range(0, context // NUM_SPLITS, BLOCK_N):
        at = (first + start + tl.arange(0, BLOCK_N)[:, None]) * HEAD_DIM + width
        scores = tl.dot(queries, tl.load(k_cache + at).T) * 0.125
        result, largest, total = softmax_step(scores, tl.load(v_cache + at), result, largest, total)
    part = (group * NUM_SPLITS + tl.program_id(1)) * 16 + heads
    tl.store(parts + part[:, None] * HEAD_DIM + width, result / total[:, None])
    tl.store(totals + part, largest + tl.log2(total))


@triton.jit
def chunk_states(
    k: Ptr, v: Ptr, state: Ptr, T: int, K: Const, V: Const, BT: Const, BK: Const, BV: Const
) -> None:
    """Linear attention's state, which fades by a half for every 1,024 tokens."""
    head = tl.program_id(2)
    rows = tl.program_id(0) * BK + tl.arange(0, BK)[:, None]
    columns = tl.program_id(1) * BV + tl.arange(0, BV)[None, :]
    total = tl.zeros((BK, BV), tl.float32)
    for start in range(0, T, BT):
        tokens = head * T + start + tl.arange(0, BT)
        keys = tl.load(k + tokens[None, :] * K + rows)
        total = tl.dot(keys, tl.load(v + tokens[:, None] * V + columns), total * 0.5 ** (BT / 1024))
    tl.store(state + (head * K + rows) * V + columns, total)
