"""`hwperf.profile` prices a model's own Triton kernels beside torch's operators."""

import pytest
import torch

import hwperf
from tests.workloads.scripts import kernels


class ScaledTwice(torch.nn.Module):
    def forward(self, x):
        return kernels.scaled(kernels.scaled(x, 2).relu(), 2)


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_a_models_own_kernel_has_a_row(device):
    """Each launch reads and writes 2^24 floats, which takes 40 us at the H100's 3.35 TB/s."""
    rows = hwperf.profile(ScaledTwice(), torch.empty(2**24, device=device), hw="H100").report().rows
    (own,) = (row for row in rows if row["name"] == "scale")
    assert own["calls"] == 2 and 2 * 40e-6 < own["time_s"] < 2 * 55e-6
    assert any(row["name"] == "relu" for row in rows)
