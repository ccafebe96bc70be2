"""What the files of kernels in this folder share.

Each file has `CALLS`, which maps a name to a function of a device and whole-number settings that
makes its tensors and launches one kernel, and `SPACES`, the values that settings are drawn from.
"""

import torch

BF16, F16, F32 = torch.bfloat16, torch.float16, torch.float32
SMS = 132  # of an H100 or H200; fixed, so that a call makes the same launch on every device


def registry():
    """Returns an empty CALLS and SPACES, and a decorator that adds a function to both."""
    calls, spaces = {}, {}

    def case(**space):
        def add(call):
            calls[call.__name__], spaces[call.__name__] = call, space
            return call

        return add

    return calls, spaces, case


def normal(device, *shape, dtype=F32):
    return torch.randn(shape, device=device, dtype=dtype)


def empty(device, *shape, dtype=F32):
    return torch.empty(shape, device=device, dtype=dtype)


def zeros(device, *shape, dtype=F32):
    return torch.zeros(shape, device=device, dtype=dtype)


def indices(device, below, count, dtype=torch.int32):
    """Returns uniform indices. They are drawn on the CPU, so that every device gets the same."""
    seeded = torch.Generator().manual_seed(0)
    return torch.randint(below, (count,), generator=seeded, dtype=dtype, device="cpu").to(device)


def permutation(device, count):
    """Returns a shuffle of the indices below `count`, the same on every device."""
    seeded = torch.Generator().manual_seed(0)
    return torch.randperm(count, generator=seeded, dtype=torch.int32, device="cpu").to(device)
