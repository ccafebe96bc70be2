"""Kernels that use much of Triton's language. Most store one row of results for each operation."""

import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def store_rows(out, rows, N: tl.constexpr):
    for row in tl.static_range(len(rows)):
        tl.store(out + row * N + tl.arange(0, N), rows[row])


@triton.jit
def float_arithmetic(x, y, out, N: tl.constexpr):
    a, b = tl.load(x + tl.arange(0, N)), tl.load(y + tl.arange(0, N))
    rows = (a + b, a - b, a * b, a / b, a % b, -a, tl.abs(a), tl.maximum(a, b), tl.minimum(a, b))
    store_rows(out, rows, N)


@triton.jit
def integer_arithmetic(x, y, shifts, out, N: tl.constexpr):
    at = tl.arange(0, N)
    a, b, by = tl.load(x + at), tl.load(y + at), tl.load(shifts + at)
    store_rows(out, (a + b, a - b, a * b, a // b, a % b, a << by, a >> by, a & b, a | b), N)
    store_rows(out + 9 * N, (a ^ b, ~a, tl.maximum(a, b), tl.minimum(a, b), tl.abs(a)), N)
    store_rows(out + 14 * N, (a < b, a >= b, a == b), N)


@triton.jit
def with_nan(x, y, truths, out, N: tl.constexpr):
    a, b = tl.load(x + tl.arange(0, N)), tl.load(y + tl.arange(0, N))
    store_rows(truths, (a == b, a != b, a < b, a <= b, a > b, a >= b), N)
    store_rows(out, (tl.maximum(a, b), tl.maximum(a, b, tl.PropagateNan.ALL)), N)
    store_rows(out + 2 * N, (tl.minimum(a, b), tl.clamp(a, -1.0, 1.0, tl.PropagateNan.ALL)), N)


@triton.jit
def convert(sources, targets, N: tl.constexpr):
    for pair in tl.static_range(len(sources)):
        values = tl.load(sources[pair] + tl.arange(0, N))
        tl.store(targets[pair] + tl.arange(0, N), values.to(targets[pair].dtype.element_ty))


@triton.jit
def reinterpret(x, bits, towards_zero, N: tl.constexpr):
    at = tl.arange(0, N)
    a = tl.load(x + at)
    tl.store(bits + at, a.to(tl.int32, bitcast=True))
    tl.store(towards_zero + at, a.to(tl.float16, fp_downcast_rounding="rtz"))


@triton.jit
def functions(x, out, N: tl.constexpr):
    a = tl.load(x + tl.arange(0, N))
    store_rows(out, (tl.exp(a), tl.exp2(a), tl.log(a), tl.log2(a), tl.sqrt(a), tl.rsqrt(a)), N)
    store_rows(out + 6 * N, (tl.erf(a), tl.sigmoid(a), tl.floor(9 * a), tl.ceil(9 * a)), N)
    store_rows(out + 10 * N, (libdevice.tanh(a), libdevice.asin(a), libdevice.log1p(a)), N)
    store_rows(out + 13 * N, (libdevice.expm1(a), libdevice.pow(a, a), libdevice.erfc(a)), N)
    store_rows(out + 16 * N, (libdevice.atan2(a, 1 - a), tl.fma(a, a, a), tl.div_rn(a, 1 + a)), N)


@triton.jit
def nvidia_functions(x, k, out, counts, N: tl.constexpr):
    a, n = tl.load(x + tl.arange(0, N)), tl.load(k + tl.arange(0, N))
    store_rows(out, (libdevice.rint(a), libdevice.round(a), libdevice.fast_expf(a)), N)
    store_rows(out + 3 * N, (libdevice.float2int_rd(a), libdevice.signbit(a)), N)
    store_rows(counts, (libdevice.popc(n), libdevice.clz(n), libdevice.ffs(n)), N)


@triton.jit
def square_product(a, b, out, N: tl.constexpr):
    at = tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    tl.store(out + at, tl.dot(tl.load(a + at), tl.load(b + at)))


@triton.jit
def batched_product(a, b, out, B: tl.constexpr, N: tl.constexpr):
    at = tl.reshape(tl.arange(0, B * N * N), (B, N, N))
    tl.store(out + at, tl.dot(tl.load(a + at), tl.load(b + at), tl.load(out + at)))


@triton.jit
def _sum_and_largest(sum_a, top_a, sum_b, top_b):
    return sum_a + sum_b, tl.maximum(top_a, top_b)


@triton.jit
def reductions(x, out, N: tl.constexpr):
    at = tl.program_id(0) * N * N + tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    a, out = tl.load(x + at), out + tl.program_id(0) * 9 * N
    store_rows(out, (tl.sum(a, 0), tl.sum(a, 1), tl.max(a, 0), tl.min(a, 1)), N)
    store_rows(out + 4 * N, (tl.argmax(a, 1), tl.argmin(a, 0), tl.sum(a) + 0 * tl.arange(0, N)), N)
    store_rows(out + 7 * N, tl.reduce((a, a), 1, _sum_and_largest), N)


@triton.jit
def _chain(gain_a, bias_a, gain_b, bias_b):
    return gain_a * gain_b, bias_a * gain_b + bias_b


@triton.jit
def scans(x, gains, out, N: tl.constexpr):
    a, gain = tl.load(x + tl.arange(0, N)), tl.load(gains + tl.arange(0, N))
    _, forwards = tl.associative_scan((gain, a), 0, _chain)
    _, backwards = tl.associative_scan((gain, a), 0, _chain, reverse=True)
    store_rows(out, (tl.cumsum(a, 0), tl.cumsum(a, 0, reverse=True), tl.cumprod(gain, 0)), N)
    store_rows(out + 3 * N, (forwards, backwards), N)


@triton.jit
def orderings(x, out, N: tl.constexpr):
    at = tl.arange(0, N)
    a = tl.load(x + at)
    store_rows(out, (tl.sort(a), tl.sort(a, descending=True), tl.flip(a, 0)), N)
    counts = tl.histogram(a, N), tl.histogram(a, N, mask=at < 5)
    store_rows(out + 3 * N, (tl.gather(100 + at * at, a, 0), counts[0], counts[1]), N)


@triton.jit
def shapes(x, out, N: tl.constexpr):
    a = tl.load(x + tl.arange(0, N))
    even, odd = tl.split(tl.reshape(a, (N // 2, 2)))
    swapped, woven = tl.reshape(tl.join(odd, even), (N,)), tl.interleave(even, -even)
    turned = tl.reshape(tl.trans(tl.reshape(a, (4, N // 4))), (N,))
    permuted = tl.reshape(tl.permute(tl.reshape(a, (2, 4, N // 8)), (2, 0, 1)), (N,))
    repeated = tl.reshape(tl.broadcast_to(even[None, :], (2, N // 2)), (N,))
    store_rows(out, (swapped, woven, turned, permuted, repeated), N)


@triton.jit
def random_numbers(words, uniform, gaussian, seed, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(words + at, tl.randint(seed, at))
    tl.store(uniform + at, tl.rand(seed, at))
    tl.store(gaussian + at, tl.randn(seed, at))


@triton.jit
def atomics(x, bins, totals, tops, bottoms, flags, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value, where = tl.load(x + at), tl.load(bins + at)
    tl.atomic_add(totals + where, value, mask=at % 2 == 0)
    tl.atomic_max(tops + where, value)
    tl.atomic_min(bottoms + where, value)
    tl.atomic_or(flags + where, 1 << at % 31)


@triton.jit
def keep_positive(x, out, count, BLOCK: tl.constexpr):
    value = tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))
    place = tl.atomic_add(count + tl.zeros((BLOCK,), tl.int32), 1, mask=value > 0)
    tl.store(out + place, value, mask=value > 0)


@triton.jit
def locked_sum(x, total, lock, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    own = tl.load(x + tl.program_id(0) * BLOCK + at)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(total + at, tl.load(total + at) + own)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@triton.jit
def running_total(x, totals, ready):
    """Each program waits for the one before it."""
    program = tl.program_id(0)
    while tl.atomic_add(ready + program, 0) == 0:
        pass
    tl.store(totals + program + 1, tl.load(totals + program) + tl.load(x + program))
    tl.atomic_xchg(ready + program + 1, 1)


@triton.jit(noinline=True)
def _distance(a, b):
    if a > b:
        return a - b
    return b - a


@triton.jit
def divergent(x, out, n):
    program = tl.program_id(0)
    if program >= n:
        return
    start = tl.load(x + program)
    value, steps = start, 0
    while value != 1:
        if value % 2 == 0:
            value //= 2
        else:
            value = 3 * value + 1
        steps += 1
    up, down = 0, 0
    for term in range(program, start, 3):
        up += term
    for digit in range(start % 5, 0, -1):
        down = 10 * down + digit
    tl.store(out + 4 * program, steps)
    tl.store(out + 4 * program + 1, up)
    tl.store(out + 4 * program + 2, down)
    tl.store(out + 4 * program + 3, _distance(start, program))


@triton.jit
def either(first, second, out, BLOCK: tl.constexpr):
    """Odd programs read one tensor, and even programs another."""
    source = first if tl.program_id(0) % 2 == 0 else second
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(source + at))


@triton.jit
def program_ids(out):
    x, y, z = tl.program_id(0), tl.program_id(1), tl.program_id(2)
    tl.store(out + (x * tl.num_programs(1) + y) * tl.num_programs(2) + z, 100 * x + 10 * y + z)


@triton.jit
def weighted_sum(tensors, weights, out, N: tl.constexpr):
    total = tl.zeros((N,), tl.float32)
    for term in tl.static_range(len(tensors)):
        total += weights[term] * tl.load(tensors[term] + tl.arange(0, N))
    tl.store(out + tl.arange(0, N), total)


@triton.jit
def block_row_sums(x, out, rows, cols, BLOCK: tl.constexpr):
    first = tl.program_id(0) * BLOCK
    tile = tl.make_block_ptr(x, (rows, cols), (cols, 1), (first, 0), (BLOCK, BLOCK), (1, 0))
    total = tl.zeros((BLOCK,), tl.float32)
    for _ in range(tl.cdiv(cols, BLOCK)):
        total += tl.sum(tl.load(tile, boundary_check=(0, 1), padding_option="zero"), 1)
        tile = tl.advance(tile, (0, BLOCK))
    sums = tl.make_block_ptr(out, (rows,), (1,), (first,), (BLOCK,), (0,))
    tl.store(sums, total, boundary_check=(0,))


@triton.jit
def described_copy(source, target, sums, rows, cols, BLOCK: tl.constexpr):
    """`source` is a descriptor from the host, and the kernel makes the one for `target`."""
    down, across = tl.program_id(0), tl.program_id(1)
    tile = source.load([down * BLOCK, across * BLOCK])
    described = tl.make_tensor_descriptor(target, [rows, cols], [cols, 1], [BLOCK, BLOCK])
    described.store([down * BLOCK, across * BLOCK], tile + 1)
    tl.store(sums + down * tl.num_programs(1) + across, tl.sum(tile))


@triton.jit
def double_each(table, N: tl.constexpr):
    tensor = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    tl.store(tensor + tl.arange(0, N), 2 * tl.load(tensor + tl.arange(0, N)))
