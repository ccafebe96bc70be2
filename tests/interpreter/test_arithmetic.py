"""The interpreter's arithmetic gives what torch, or Python's whole numbers, give."""

import math
from functools import cache

import pytest
import torch
from torch.testing import assert_close

from tests.interpreter import kernels
from tests.launches.stand_in import NPU, QUICK, integers, normal, right_launch

N, NAN, INF = 64, math.nan, math.inf
E4M3, E5M2 = torch.float8_e4m3fn, torch.float8_e5m2


def assert_same(found, expected):
    assert_close(found, expected, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
def test_floats_are_rounded_after_each_operation(dtype):
    a, b = normal(N, dtype=dtype) * 9, normal(N, dtype=dtype, seed=1)
    out = torch.empty(9, N, dtype=dtype)
    right_launch(kernels.float_arithmetic, (1,), a, b, out, N)
    rows = [a + b, a - b, a * b, a / b, a.fmod(b), -a, a.abs(), a.maximum(b), a.minimum(b)]
    assert_same(out, torch.stack(rows))


@pytest.mark.parametrize(
    "name", ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
)
def test_integers_wrap_around_and_divide_towards_zero(name):
    dtype = getattr(torch, name)
    low, high, bits = (getattr(torch.iinfo(dtype), each) for each in ("min", "max", "bits"))

    def wrapped(number):
        return (number - low) % 2**bits + low

    def results(a, b, by):
        quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)  # as in C
        return [
            a + b, a - b, a * b, quotient, a - quotient * b, a << by, a >> by, a & b, a | b,
            a ^ b, ~a, max(a, b), min(a, b), abs(a), a < b, a >= b, a == b,
        ]  # fmt: skip

    firsts = [wrapped(each) for each in (0, 7, -7, 100, -100, high, low + 1, high // 3)]
    seconds = [wrapped(each) for each in (1, 2, -2, 7, -7, high, low + 1, -1)]
    cases = [(a, b) for a in firsts for b in seconds]
    cases = [(a, b, 5 * index % bits) for index, (a, b) in enumerate(cases)]
    inputs = [torch.tensor(column, dtype=dtype) for column in zip(*cases, strict=True)]
    out = torch.empty(17, N, dtype=dtype)
    right_launch(kernels.integer_arithmetic, (1,), *inputs, out, N)
    assert out.T.tolist() == [[wrapped(each) for each in results(*case)] for case in cases]


@cache
def with_nan():
    specials = torch.tensor([NAN, -INF, -2, 0, 0.5, 2, INF, NAN])
    a, b = specials.repeat_interleave(8), specials.repeat(8)
    truths, out = torch.empty(6, N, dtype=torch.bool), torch.empty(4, N)
    right_launch(kernels.with_nan, (1,), a, b, truths, out, N)
    return a, b, truths, out


def test_only_not_equal_is_true_of_nan():
    a, b, truths, _out = with_nan()
    assert_same(truths, torch.stack([a == b, a != b, a < b, a <= b, a > b, a >= b]))


def test_the_larger_of_two_is_nan_only_if_that_is_asked_for():
    a, b, _truths, out = with_nan()
    assert_same(out[:3], torch.stack([a.fmax(b), a.maximum(b), a.fmin(b)]))


def test_a_clamp_passes_nan_on_if_that_is_asked_for():
    a, _b, _truths, out = with_nan()
    assert_same(out[3], a.clamp(-1, 1))


WIDE = normal(N) * 30
CASTS = {
    "fp32 to fp16": (WIDE * 2000, torch.float16),  # some become infinite
    "fp32 to bf16": (1 + torch.arange(N) / 256, torch.bfloat16),  # half are ties
    "fp32 to e4m3": (WIDE, E4M3),
    "fp32 to e5m2": (WIDE, E5M2),
    "e4m3 to fp32": (WIDE.to(E4M3), torch.float32),
    "e5m2 to fp16": (WIDE.to(E5M2), torch.float16),
    "bf16 to fp16": (WIDE.bfloat16(), torch.float16),
    "fp64 to fp32": (WIDE.double() / 7, torch.float32),
    "fp32 to int32": (WIDE, torch.int32),
    "fp16 to int8": (WIDE.half(), torch.int8),
    "fp32 to uint8": (torch.linspace(0, 255, N), torch.uint8),
    "fp32 to uint32": (torch.linspace(0, 4e9, N), torch.uint32),
    "fp32 to bool": (WIDE.round() % 2 / 4, torch.bool),
    "bool to fp32": (WIDE > 0, torch.float32),
    "bool to int32": (WIDE > 0, torch.int32),
    "int32 to bf16": (integers(-9999, 9999, N), torch.bfloat16),
    "int64 to fp32": (integers(-(2**60), 2**60, N, dtype=torch.int64), torch.float32),
    "uint32 to fp32": (integers(0, 2**32, N, dtype=torch.uint32), torch.float32),
    "uint8 to fp16": (integers(0, 256, N, dtype=torch.uint8), torch.float16),
    "uint8 to int32": (integers(0, 256, N, dtype=torch.uint8), torch.int32),
    "int8 to int64": (integers(-128, 128, N, dtype=torch.int8), torch.int64),
    "int32 to int8": (integers(-9999, 9999, N), torch.int8),
}
TOO_LARGE = torch.tensor([1e4, -1e4]).repeat(N // 2)


@cache
def converted():
    cases = CASTS | {"too large": (TOO_LARGE, E4M3)}
    sources = tuple(source for source, _dtype in cases.values())
    targets = tuple(torch.empty(N, dtype=dtype) for _source, dtype in cases.values())
    right_launch(kernels.convert, (1,), sources, targets, N, hw="H100")
    return dict(zip(cases, targets, strict=True))


@pytest.mark.parametrize("name", CASTS)
def test_casts(name):
    source, dtype = CASTS[name]
    assert converted()[name].tolist() == source.to(dtype).tolist()


def test_a_cast_to_fp8_saturates():
    """Triton emits cvt.rn.satfinite, and the largest e4m3 is 1.75 * 2^8."""
    assert converted()["too large"].tolist()[:2] == [448, -448]


@cache
def reinterpreted():
    x = torch.tensor([1, -1]).repeat(N // 2) * (1 + 3 * 2.0**-12)
    bits, towards_zero = torch.empty(N, dtype=torch.int32), torch.empty(N, dtype=torch.float16)
    right_launch(kernels.reinterpret, (1,), x, bits, towards_zero, N)
    return x, bits, towards_zero


def test_a_bitcast_keeps_the_bits():
    x, bits, _towards_zero = reinterpreted()
    assert_same(bits, x.view(torch.int32))


def test_a_cast_rounds_towards_zero_if_that_is_asked_for():
    """1 + 3 * 2^-12 lies three quarters of the way from 1 to the next fp16."""
    assert reinterpreted()[2].tolist()[:2] == [1, -1]


@pytest.mark.parametrize("hw", ["H100", QUICK, NPU])
def test_mathematical_functions(hw):
    a, out = torch.linspace(0.01, 0.99, N), torch.empty(19, N)
    right_launch(kernels.functions, (1,), a, out, N, hw=hw)
    rows = [
        a.exp(), a.exp2(), a.log(), a.log2(), a.sqrt(), a.rsqrt(), a.erf(), a.sigmoid(),
        (9 * a).floor(), (9 * a).ceil(), a.tanh(), a.asin(), a.log1p(), a.expm1(), a**a, a.erfc(),
        a.atan2(1 - a), a * a + a, a / (1 + a),
    ]  # fmt: skip
    assert_close(out, torch.stack(rows))


def test_libdevice_rounds_and_counts_bits():
    a, n = torch.tensor([-2.5, -1.5, -0.25, 0.5, 1.5, 2.5, 2.75, 3]), [0, 1, 2, 12, 255, -1, -8, 96]
    out, counts = torch.empty(5, 8), torch.empty(3, 8, dtype=torch.int32)
    right_launch(
        kernels.nvidia_functions, (1,), a, torch.tensor(n).int(), out, counts, 8, hw="H100"
    )
    away_from_zero = torch.tensor([-3.0, -2, 0, 1, 2, 3, 3, 3])
    assert_close(out[:4], torch.stack([a.round(), away_from_zero, a.exp(), a.floor()]))
    assert_same(out[4] != 0, a < 0)
    words = [each % 2**32 for each in n]
    assert counts.tolist() == [
        [word.bit_count() for word in words],
        [32 - word.bit_length() for word in words],
        [(word & -word).bit_length() for word in words],
    ]


def philox(seed, counter):
    """Returns the first word of Philox4x32-10 (Salmon and others, "Parallel random numbers")."""
    words, key = [counter, 0, 0, 0], [seed % 2**32, seed >> 32]
    for _round in range(10):
        first, second = divmod(0xD2511F53 * words[0], 2**32), divmod(0xCD9E8D57 * words[2], 2**32)
        words = [second[0] ^ words[1] ^ key[0], second[1], first[0] ^ words[3] ^ key[1], first[1]]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return words[0]


def test_random_numbers_are_those_of_philox():
    seed, n = 2**40 + 12345, 4096
    words, uniform, gaussian = torch.empty(n, dtype=torch.int64), torch.empty(n), torch.empty(n)
    right_launch(kernels.random_numbers, (n // 256,), words, uniform, gaussian, seed, 256)
    assert (words % 2**32).tolist() == [philox(seed, counter) for counter in range(n)]
    assert uniform.min() >= 0 and uniform.max() < 1
    moments = [uniform.mean().item(), gaussian.mean().item(), gaussian.std().item()]
    assert moments == pytest.approx([0.5, 0, 1], abs=0.05)  # three standard errors are 3 / 64
