"""Advice follows from the numbers. Each piece is known by a word or two, and by its figures."""

import torch

from tests.launches import kernels
from tests.launches.stand_in import line_with, row_of, sampled, unfilled

N = 2**24


def advice_with(word, estimate):
    return [each for each in row_of(estimate)["advice"] if word in each.lower()]


def copy(load_stride=1, store_stride=1, block=128):
    x, out = unfilled(N * load_stride), unfilled(N * store_stride)
    grid = (N // block,)
    return sampled(kernels.strided_copy, grid, x, out, load_stride, store_stride, block, hw="H100")


def test_a_good_kernel_gets_none():
    x, y, out = (unfilled(4 * N) for _ in range(3))
    e = sampled(kernels.add, (4 * N // 1024,), x, y, out, 4 * N, 1024, hw="H100")
    assert row_of(e)["advice"] == []


def test_a_stride_is_named_with_its_line_and_the_share_that_it_uses():
    for e, text in ((copy(load_stride=4), "tl.load"), (copy(store_stride=4), "tl.store")):
        (sentence,) = advice_with("stride", e)
        assert f" {line_with(kernels.strided_copy, text)} " in sentence and "25%" in sentence
        assert text in max(e.lines, key=lambda line: line.share).source


def test_too_few_programs():
    few, many = (
        sampled(kernels.row_sums, (rows,), unfilled(N), unfilled(rows), N // rows, 256)
        for rows in (4, 4096)
    )
    assert advice_with("few programs", few) and not advice_with("few programs", many)
    assert few.limiter == "latency" and few.time_s > 10 * many.time_s


def test_a_block_that_is_too_small():
    e = copy(block=8)
    assert advice_with("too small", e) and e.limiter == "dispatch"


def test_a_contended_atomic():
    def counting(bins):
        counts, indices = torch.zeros(bins, dtype=torch.int32), torch.arange(2**18) % bins
        return sampled(kernels.count_into, (2**11,), counts, indices, 128, hw="H100")

    contended, spread = counting(1), counting(2**18)
    (sentence,) = advice_with("contended", contended)
    assert f" {line_with(kernels.count_into, 'atomic')} " in sentence
    assert contended.limiter == "atomics" and not advice_with("contended", spread)


def test_a_spill():
    """Each thread holds 2,048 / 32 = 64 elements, and may use only 32 registers."""
    x, out = unfilled(N), unfilled(N)
    e = sampled(kernels.centre, (N // 2048,), x, out, 2048, hw="H100", num_warps=1, maxnreg=32)
    assert e.registers <= 32 <= e.spills
    (sentence,) = advice_with("spill", e)
    assert f" {e.spills} " in sentence


def test_lanes_that_overwrite_each_others_counts():
    def counting(bins):
        counts, indices = torch.zeros(bins, dtype=torch.int32), torch.arange(128) % bins
        return sampled(kernels.count_plainly, (1,), counts, indices, 128)

    assert advice_with("atomic_add", counting(4)) and not advice_with("atomic_add", counting(128))


def test_a_dot_without_tensor_cores():
    """Tensor cores have no product that keeps all of fp32's bits."""
    x, out = unfilled(N), unfilled(N)
    exact, rounded = (
        sampled(kernels.square_tiles, (N // 1024,), x, out, precision, hw="H100")
        for precision in ("ieee", "tf32")
    )
    assert advice_with("tensor cores", exact) and not advice_with("tensor cores", rounded)
