"""Atomics, and the ways in which a kernel can be told where its tensors are."""

import operator

import numpy as np
import pytest
import torch
import triton
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import pad
from torch.testing import assert_close
from triton.tools.tensor_descriptor import TensorDescriptor

import hwperf
from hwperf.interpreter.memory import Buffer
from tests.interpreter import kernels
from tests.launches.stand_in import QUICK, integers, normal, right_launch

ATOMICS = {
    "add": operator.add,
    "max": max,
    "min": min,
    "umax": lambda a, b: max(a, b, key=lambda each: each % 2**32),
    "umin": lambda a, b: min(a, b, key=lambda each: each % 2**32),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "exch": lambda old, new: new,
}
UPDATES = st.lists(st.tuples(st.integers(0, 3), st.integers(-99, 99)), min_size=1, max_size=20)


@given(st.sampled_from(list(ATOMICS)), UPDATES)
def test_atomics_act_as_if_one_came_after_another(how, updates):
    cells, olds = [5, -6, 0, 70], []
    memory = np.array(cells, np.int32)
    for index, value in updates:
        olds.append(cells[index])
        cells[index] = ATOMICS[how](cells[index], value)
    indices, values = np.array(updates).T
    buffer = Buffer(4096, memory.nbytes, memory.view(np.uint8))
    found = buffer.update(4096 + 4 * indices, "i32", how, values.astype(np.int32))
    assert (found.tolist(), memory.tolist()) == (olds, cells)


def test_atomics_on_floats_of_both_signs():
    x, bins = normal(256), integers(0, 32, 256, dtype=torch.int64)
    totals, tops, bottoms = torch.zeros(32), torch.full((32,), -9.0), torch.full((32,), 9.0)
    flags, expected = torch.zeros(32, dtype=torch.int32), [0] * 32
    right_launch(kernels.atomics, (4,), x, bins, totals, tops, bottoms, flags, 64)
    assert_close(totals, torch.zeros(32).index_add(0, bins[::2], x[::2]))
    assert_close(tops, torch.full((32,), -9.0).scatter_reduce(0, bins, x, "amax"))
    assert_close(bottoms, torch.full((32,), 9.0).scatter_reduce(0, bins, x, "amin"))
    for at, where in enumerate(bins.tolist()):
        expected[where] |= 1 << at % 31
    assert flags.tolist() == expected


def test_an_atomic_counter_gives_each_element_a_place_of_its_own():
    x, count = normal(256), torch.zeros(1, dtype=torch.int32)
    out = torch.zeros(int((x > 0).sum()))
    right_launch(kernels.keep_positive, (4,), x, out, count, 64)
    assert count.item() == len(out)
    assert_close(out.sort().values, x[x > 0].sort().values)


def test_tuples_as_arguments():
    """Triton makes the 1 a constant, so the kernel has fewer parameters than the call."""
    a, b, c, out = normal(64), normal(64, seed=1), normal(64, seed=2), torch.empty(64)
    right_launch(kernels.weighted_sum, (1,), (a, b, c), (0.5, 1, -3), out, 64)
    assert_close(out, a / 2 + b - 3 * c)


def test_block_pointers_at_ragged_edges():
    x, out = normal(40, 50), torch.empty(40)
    right_launch(kernels.block_row_sums, (3,), x, out, 40, 50, 16)
    assert_close(out, x.sum(1))


@pytest.mark.parametrize("hw", ["H100", "A100", QUICK])
def test_descriptors_load_zeros_and_store_nothing_past_the_edges(hw):
    """An H100 has a copy engine. For the others, Triton turns descriptors into pointers."""
    x, out, sums = normal(40, 24), torch.empty(40, 24), torch.empty(3, 2)
    triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8))
    source = TensorDescriptor.from_tensor(x, [16, 16])
    right_launch(kernels.described_copy, (3, 2), source, out, sums, 40, 24, 16, hw=hw)
    assert_close(out, x + 1)
    assert_close(sums, pad(x, (0, 8, 0, 8)).view(3, 16, 2, 16).sum((1, 3)))


def test_a_table_of_pointers():
    tensors = [normal(64, seed=seed) for seed in range(3)]

    def call():
        table = torch.tensor([each.data_ptr() for each in tensors], device="cuda")
        kernels.double_each[(3,)](table, 64)

    (estimate,) = hwperf.kernels(call, hw=QUICK)
    assert not estimate.faults
    assert_close(tensors, [2 * normal(64, seed=seed) for seed in range(3)])
