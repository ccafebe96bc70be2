"""The Triton kernel for out = f(a, b). It works a block at a time, and masks the last block."""

import triton
import triton.language as tl


@triton.jit
def add_kernel(
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    n: tl.tensor,
    OP: tl.constexpr,
    BLOCK: tl.constexpr,
    WIDE: tl.constexpr,
    LOOP: tl.constexpr,
) -> None:
    """Computes one block in each program or, with LOOP, many blocks in each (Ascend)."""
    if LOOP:
        for index in range(tl.program_id(0), tl.cdiv(n, BLOCK), tl.num_programs(0)):
            one_block(index, a, b, out, n, OP=OP, BLOCK=BLOCK, WIDE=WIDE)
    else:
        one_block(tl.program_id(0), a, b, out, n, OP=OP, BLOCK=BLOCK, WIDE=WIDE)


@triton.jit
def one_block(
    index: tl.tensor,
    a: tl.tensor,
    b: tl.tensor,
    out: tl.tensor,
    n: tl.tensor,
    OP: tl.constexpr,
    BLOCK: tl.constexpr,
    WIDE: tl.constexpr,
) -> None:
    """Computes one block. OP is a name, since Triton 3.2 cannot take a function as an argument."""
    if WIDE:
        index = tl.cast(index, tl.int64)
    offsets = index * BLOCK + tl.arange(0, BLOCK)
    inside = offsets < n
    left, right = tl.load(a + offsets, mask=inside), tl.load(b + offsets, mask=inside)
    if OP == "add":
        result = left + right
    else:
        tl.static_assert(OP == "gate")
        result = left * tl.sigmoid(right.to(tl.float32))
    tl.store(out + offsets, result.to(out.dtype.element_ty), mask=inside)
