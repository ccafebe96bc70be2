"""These tests count by hand the blocks that an H100's core holds at once.

The core has 64 warps, 32 blocks, four partitions of 16,384 registers, and 233,472 B of shared
memory. A block loses 1,024 B of that, and takes the rest in granules of 128 B.
"""

import numpy as np
import pytest

import hwperf
from hwperf.model.occupancy import occupancy

H100 = hwperf.load("H100")
# Each case is a block's threads, registers a thread and shared bytes, and the blocks that fit.
CASES = [
    (256, 16, 0, 64 // 8),
    (32, 16, 0, 32),
    # A partition holds 12 warps of 1,280 registers. One undivided file would hold 17 blocks.
    (96, 40, 0, 4 * 12 // 3),
    # A warp's 33 x 32 registers are rounded up to 1,280, or else 7 blocks would fit.
    (256, 33, 0, 4 * 12 // 8),
    # Five blocks of 45,600 + 1,024 B would fit, but each is rounded up to 46,720 B.
    (128, 16, 45_600, 4),
]


@pytest.mark.parametrize(("threads", "registers", "shared_bytes", "blocks"), CASES)
def test_the_scarcest_resource_sets_the_blocks(threads, registers, shared_bytes, blocks):
    assert occupancy(H100.threads, H100.shared, threads, registers, shared_bytes).blocks == blocks


def test_each_resource_has_a_limit_of_its_own():
    """150 threads are 5 warps, and 1,000 + 1,024 B are rounded up to 2,048."""
    found = occupancy(H100.threads, H100.shared, 150, 40, 1000)
    assert found.limits == {"warps": 12, "blocks": 32, "registers": 48 // 5, "shared": 114}
    assert (found.limiter, found.fraction) == ("registers", 9 * 5 / 64)


def test_shared_memory_sets_no_limit_on_a_block_that_takes_none():
    shared = H100.shared.model_copy(update={"reserved": 0, "granule": 1})
    assert "shared" not in occupancy(H100.threads, shared, 32, 16, 0).limits
    assert occupancy(H100.threads, shared, 32, 16, 1).limits["shared"] == 233_472


def test_arrays_give_the_same_limits_as_single_numbers():
    """The autotuner asks about all its configurations at once, in arrays."""
    *sizes, _blocks = np.array(CASES).T
    together = occupancy(H100.threads, H100.shared, *sizes).limits
    for index, (*one, _blocks) in enumerate(CASES):
        alone = occupancy(H100.threads, H100.shared, *one).limits
        assert {r: np.broadcast_to(n, len(CASES))[index] for r, n in together.items()} == alone
