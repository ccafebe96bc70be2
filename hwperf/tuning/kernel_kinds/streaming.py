"""Models a kernel as one pass over its tensors, a tile at a time, as a vector add is.

The model favours enough blocks to fill the chip, enough loads in flight, and few elements a thread.
"""

import numpy as np

from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array
from hwperf.model.constants import Values
from hwperf.model.waves import Traffic
from hwperf.tuning.call import KernelCall
from hwperf.tuning.kernel_model import KernelKind, KernelModel, grid_of
from hwperf.tuning.sampling import Sampler

_ELEMENTS_IF_UNKNOWN, _BYTES_IF_UNKNOWN = 1 << 24, 4
_PRIOR_ODDS, _UNCERTAINTY = 0.2, 0.8


def _data_sizes(call: KernelCall) -> tuple[float, float, float]:
    """Returns the largest tensor's element count and element size, and all the tensors' bytes."""
    largest = max(call.tensors, key=lambda tensor: tensor.bytes, default=None)
    if largest is None or largest.elements <= 1:
        return _ELEMENTS_IF_UNKNOWN, _BYTES_IF_UNKNOWN, _ELEMENTS_IF_UNKNOWN * _BYTES_IF_UNKNOWN
    return largest.elements, largest.element_bytes, sum(tensor.bytes for tensor in call.tensors)


def _waste(sampler: Sampler, call: KernelCall, names: list[str], unit_bytes: Array) -> Array:
    """Samples the bytes loaded per byte used: a short contiguous run wastes the rest of a sector.

    Any of the named sizes may be the contiguous one, and the last is the likeliest.
    """
    waste = np.ones(len(call.configs))
    for name in names:
        is_contiguous = sampler.bernoulli(0.33 if name == names[-1] else 0.16)
        too_short = np.maximum(1, sampler.lognormal(64, 0.6) / (call.sizes[name] * unit_bytes))
        waste = waste * np.where(is_contiguous, too_short ** sampler.uniform(0.3, 1), 1)
    return waste


def streaming_model(hw: Hardware, values: Values, call: KernelCall) -> KernelModel:
    sampler, warps, names = Sampler(), call.option("num_warps"), [*call.sides, *call.depths]
    elements, element_bytes, moved_bytes = _data_sizes(call)
    threads, named_tile = warps * hw.warp_size, call.product(names)
    blocks = np.ceil(elements / named_tile) if call.blocks is None else call.blocks

    # If a block's share is larger than its tile, then it loops, or its tile holds whole rows.
    row = np.where(sampler.bernoulli(0.67), max(1, np.min(elements / (blocks * named_tile))), 1)
    tile = named_tile * row
    steps = np.ceil(np.maximum(1, elements / (blocks * tile)) - 0.01)
    per_thread = np.maximum(1, tile / threads)
    instructions = sampler.lognormal(4, 1.2) * per_thread + sampler.lognormal(12, 1.0)
    waste = _waste(sampler, call, names, row * element_bytes)
    constants = sampler.constants(values) | {
        "step_cycles": sampler.lognormal(50, 1.0) + instructions * sampler.lognormal(3, 0.5),
        "block_cycles": sampler.lognormal(200, 0.8),
        "load_latency_cycles": sampler.lognormal(220, 0.4),
        "store_bytes_per_clock": 1.0,
    }
    grid = grid_of(
        blocks=blocks,
        resident=np.inf,
        flops_per_cycle=1.0,
        steps=steps,
        stages=np.where(sampler.bernoulli(0.2), call.option("num_stages"), 1),
        # Stores take one cycle a byte, so these bytes are the cycles to start and end a block.
        store_bytes=sampler.lognormal(38, 0.7) + sampler.lognormal(3, 1.2) * warps,
        load_bytes=moved_bytes / (blocks * steps) * waste,
        converting=instructions * threads / hw.lanes,
    )
    return KernelModel(
        kind=KernelKind.STREAM,
        prior_odds=_PRIOR_ODDS,
        uncertainty=_UNCERTAINTY,
        hw=hw,
        constants=constants,
        grid=grid,
        traffic=Traffic(moved_bytes * waste ** sampler.uniform(0, 0.5), np.zeros(1), np.ones(1)),
        warps=warps,
        shared_bytes=sampler.bernoulli(0.3) * tile * element_bytes * sampler.lognormal(0.3, 1.0),
        shared_error=0.625,
        registers=sampler.lognormal(20, 0.2) + sampler.lognormal(1, 0.7) * per_thread,
        uneven=sampler.uniform(0.5, 1),
    )
