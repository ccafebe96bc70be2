"""Launches kernels on a stand-in chip, in the tests' own process.

Triton chooses between its compiler and its interpreter as it is imported. The files of kernels
import it while pytest collects, before any test runs, and tests that need the interpreter spawn a
process. Reading NVIDIA's machine code takes about a second for each kernel, so tests that hold on
any GPU use QUICK.
"""

import inspect

import torch

import hwperf

QUICK, NPU = "MI300X", "Atlas-A2"


def launch(kernel, grid, *args, hw=QUICK, full=True, **options):
    """Makes one launch, and returns its estimate. With `full`, its tensors get their values."""
    (estimate,) = hwperf.kernels(lambda: kernel[grid](*args, **options), hw=hw, full=full)
    return estimate


def right_launch(kernel, grid, *args, **options):
    """Makes a launch that must have no fault."""
    estimate = launch(kernel, grid, *args, **options)
    assert list(estimate.faults) == []
    return estimate


def sampled(kernel, grid, *args, **options):
    """Makes a launch that is only counted. Its tensors may be `unfilled`."""
    return launch(kernel, grid, *args, full=False, **options)


def unfilled(*shape, dtype=torch.float32):
    """Returns a tensor that takes no memory."""
    return torch.empty(shape, dtype=dtype, device="meta")


def normal(*shape, dtype=torch.float32, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(dtype)


def integers(low, high, *shape, dtype=torch.int32, seed=0):
    return torch.randint(low, high, shape, generator=torch.Generator().manual_seed(seed)).to(dtype)


def row_of(estimate):
    """Returns the estimate's row, as `--format json` has it."""
    return estimate.report().rows[0]


def line_with(kernel, text):
    """Returns the number of the one line of a kernel that holds this text."""
    lines, first = inspect.getsourcelines(kernel.fn)
    (number,) = (number for number, line in enumerate(lines, first) if text in line)
    return number
