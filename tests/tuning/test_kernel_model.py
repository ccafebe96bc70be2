"""The autotuner's model of a kernel counts resident blocks as the rest of hwperf does."""

import numpy as np
from pytest import approx

from hwperf.model.waves import Traffic
from hwperf.tuning.kernel_model import KernelKind, KernelModel, grid_of, times_s
from tests.model.test_occupancy import CASES
from tests.model.test_waves import CONSTANTS
from tests.round_numbers import CHIP, HZ


def test_the_autotuner_holds_as_many_blocks_as_occupancy_allows():
    """Each core has 96 blocks, and a wave takes 1,000 cycles however many of them it holds."""
    threads, registers, shared_bytes, resident = np.array(CASES, float).T
    only_waves = {"block_cycles": 1000, "load_latency_cycles": 0, "step_cycles": 0}
    model = KernelModel(
        kind=KernelKind.STREAM,
        hw=CHIP,
        constants=CONSTANTS | only_waves,
        grid=grid_of(blocks=960, resident=99, steps=1, flops_per_cycle=1, store_bytes=1e-9),
        traffic=Traffic(0, 0, 0),
        warps=threads / 32,
        shared_bytes=shared_bytes,
        registers=registers,
    )
    found_s = times_s(model, shared_bytes, registers, np.array(True))
    assert found_s == approx(5e-6 + 96 / resident * 1000 / HZ)
