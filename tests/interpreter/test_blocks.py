"""Products, reductions, scans and changes of shape give what torch gives."""

import pytest
import torch
from torch.testing import assert_close

from tests.interpreter import kernels
from tests.launches.stand_in import QUICK, integers, normal, right_launch


@pytest.mark.parametrize(
    ("dtype", "hw"),
    [(torch.bfloat16, QUICK), (torch.float32, QUICK), (torch.float8_e4m3fn, "H100")],
)
def test_a_dot_of_floats_sums_in_fp32(dtype, hw):
    a, b, out = normal(32, 32, dtype=dtype), normal(32, 32, dtype=dtype, seed=1), normal(32, 32)
    right_launch(kernels.square_product, (1,), a, b, out, 32, hw=hw)
    assert_close(out, a.float() @ b.float())


def test_a_dot_of_int8_is_exact():
    a, b = (integers(-128, 128, 32, 32, dtype=torch.int8, seed=seed) for seed in (0, 1))
    out = torch.empty(32, 32, dtype=torch.int32)
    right_launch(kernels.square_product, (1,), a, b, out, 32)
    assert_close(out, a.int() @ b.int())


def test_a_batch_of_dots_adds_to_its_accumulator():
    a, b = (normal(2, 16, 16, dtype=torch.float16, seed=seed) for seed in (0, 1))
    out = torch.ones(2, 16, 16)
    estimate = right_launch(kernels.batched_product, (1,), a, b, out, 2, 16)
    assert_close(out, 1 + a.float() @ b.float())
    assert estimate.flops == 2 * 2 * 16**3


def test_reductions_of_several_programs():
    """There are few different values, so argmax has ties, and must give the first of them."""
    x, out = integers(-3, 4, 3, 16, 16), torch.empty(3, 9, 16, dtype=torch.int64)
    right_launch(kernels.reductions, (3,), x, out, 16)
    for a, found in zip(x.long(), out, strict=True):
        rows = [a.sum(0), a.sum(1), a.amax(0), a.amin(1), a.argmax(1), a.argmin(0)]
        assert_close(found, torch.stack([*rows, a.sum().expand(16), a.sum(1), a.amax(1)]))


def test_scans_keep_the_order_of_their_operands():
    def recurrence(gains, inputs):
        states = [0]
        for gain, each in zip(gains, inputs, strict=True):
            states.append(gain * states[-1] + each)
        return torch.stack(states[1:])

    x, gains, out = normal(32), 1 + normal(32, seed=1) / 9, torch.empty(5, 32)
    right_launch(kernels.scans, (1,), x, gains, out, 32)
    rows = [x.cumsum(0), x.flip(0).cumsum(0).flip(0), gains.cumprod(0), recurrence(gains, x)]
    assert_close(out, torch.stack([*rows, recurrence(gains.flip(0), x.flip(0)).flip(0)]))


def test_sort_flip_gather_and_histogram():
    x, out = integers(0, 64, 64, dtype=torch.int64), torch.empty(6, 64, dtype=torch.int64)
    right_launch(kernels.orderings, (1,), x.int(), out, 64, num_warps=1)
    rows = [x.sort().values, x.sort(descending=True).values, x.flip(0), 100 + x * x]
    assert_close(out, torch.stack([*rows, x.bincount(minlength=64), x[:5].bincount(minlength=64)]))


def test_join_split_transpose_and_reshape():
    x, out = normal(64), torch.empty(5, 64)
    right_launch(kernels.shapes, (1,), x, out, 64)
    rows = [
        x.view(32, 2).flip(1),
        torch.stack([x[::2], -x[::2]], 1),
        x.view(4, 16).T,
        x.view(2, 4, 8).permute(2, 0, 1),
        x[::2].repeat(2),
    ]
    assert_close(out, torch.stack([row.flatten() for row in rows]))
