"""Programs that take different paths, or wait for each other, each get their own result."""

import pytest
import torch
from torch.testing import assert_close

from tests.interpreter import kernels
from tests.launches.stand_in import NPU, QUICK, integers, normal, right_launch


def collatz_steps(value):
    return 0 if value == 1 else 1 + collatz_steps(3 * value + 1 if value % 2 else value // 2)


@pytest.mark.parametrize("hw", ["H100", QUICK, NPU])
def test_returns_branches_loops_and_calls(hw):
    starts = [1, 27, 6, 2, 97, 3, 4, 19, 5, 128]
    out = torch.full((12, 4), -1, dtype=torch.int32)
    right_launch(kernels.divergent, (12,), torch.tensor(starts).int(), out, 10, hw=hw)
    digits = [0, 1, 21, 321, 4321]
    expected = [
        [collatz_steps(start), sum(range(pid, start, 3)), digits[start % 5], abs(start - pid)]
        for pid, start in enumerate(starts)
    ]
    assert out.tolist() == [*expected, [-1] * 4, [-1] * 4]  # the last two returned early


def test_a_pointer_that_depends_on_the_program():
    first, second, out = normal(4, 64), normal(4, 64, seed=1), torch.empty(4, 64)
    right_launch(kernels.either, (4,), first, second, out, 64)
    assert_close(out, torch.stack([first[0], second[1], first[2], second[3]]))


def test_each_axis_of_the_grid():
    out = torch.empty(2, 3, 4, dtype=torch.int32)
    right_launch(kernels.program_ids, (2, 3, 4), out)
    assert out.tolist() == [
        [[100 * x + 10 * y + z for z in range(4)] for y in range(3)] for x in range(2)
    ]


def test_a_spin_lock_lets_one_program_in_at_a_time():
    x, total, lock = normal(20, 64), torch.zeros(64), torch.zeros(1, dtype=torch.int32)
    right_launch(kernels.locked_sum, (20,), x, total, lock, 64)
    assert_close(total, x.sum(0))
    assert lock.item() == 0


def test_a_program_can_wait_for_the_one_before_it():
    x, totals = integers(0, 9, 12), torch.zeros(13, dtype=torch.int32)
    right_launch(kernels.running_total, (12,), x, totals, (torch.arange(13) == 0).int())
    assert totals[1:].tolist() == x.cumsum(0).tolist()
