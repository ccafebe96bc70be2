"""Collectives through torch.distributed, one process a rank under torchrun."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist

from hwperf.basics.errors import InputError, RunError
from hwperf.evaluate.records import Record
from hwperf.measure.device import Device, Run
from hwperf.measure.timers import summarise
from hwperf.model.comm import TIMER

_SAMPLES, _CALLS = 7, 10
_ELEMENT_BYTES = 4


def world() -> tuple[int, int, int]:
    """This rank, the number of ranks, and the number of nodes."""
    ranks = int(os.environ.get("WORLD_SIZE", 1))
    if ranks < 2:
        raise InputError(
            "A collective needs several ranks. Run: "
            "torchrun --nproc-per-node 2 -m hwperf measure --kernel all-reduce"
        )
    return int(os.environ["RANK"]), ranks, ranks // int(os.environ.get("LOCAL_WORLD_SIZE", ranks))


@contextmanager
def process_group(device: Device) -> Iterator[None]:
    dist.init_process_group(device.backend)
    try:
        yield
    finally:
        dist.destroy_process_group()


def _prepare(op: str, elements: int, where: str) -> tuple[Run, torch.Tensor, torch.Tensor]:
    """The call, its output, and what that must hold after one call. Rank r holds (r + 1) x base."""
    rank, ranks, _ = world()
    base = (torch.arange(elements, device=where) % 61 + 1).float()
    mine, total = base * (rank + 1), ranks * (ranks + 1) / 2
    owners = torch.arange(1, ranks + 1, device=where)[:, None]
    shares, out = base.view(ranks, -1), torch.empty_like(base)
    if op == "all-reduce":
        return lambda: dist.all_reduce(mine), mine, base * total
    if op == "all-gather":
        share = mine.view(ranks, -1)[rank].clone()
        return lambda: dist.all_gather_into_tensor(out, share), out, (shares * owners).flatten()
    if op == "reduce-scatter":
        part = torch.empty_like(shares[0])
        return lambda: dist.reduce_scatter_tensor(part, mine), part, shares[rank] * total
    if op == "all-to-all":
        return lambda: dist.all_to_all_single(out, mine), out, (shares[rank] * owners).flatten()
    if op == "broadcast":
        return lambda: dist.broadcast(mine, 0), mine, base
    before = (rank - 1) % ranks
    pair = [dist.P2POp(dist.isend, mine, (rank + 1) % ranks), dist.P2POp(dist.irecv, out, before)]
    return lambda: [work.wait() for work in dist.batch_isend_irecv(pair)], out, base * (before + 1)


def _largest(values: list[float], where: str) -> list[float]:
    """Each value's maximum over the ranks, so that all of them decide alike."""
    shared = torch.tensor(values, dtype=torch.float32, device=where)
    dist.all_reduce(shared, dist.ReduceOp.MAX)
    return [float(value) for value in shared]


def measure(device: Device, op: str, size_bytes: int) -> Iterator[Record | str]:
    """Back-to-back calls by the host's clock. A sample is the slowest rank's."""
    _, ranks, nodes = world()
    elements = max(1, size_bytes // _ELEMENT_BYTES // ranks) * ranks
    if _largest([8 * size_bytes > device.free_bytes()], device.where)[0]:
        yield f"Skipped {size_bytes} B: it does not fit in the device's free memory."
        return
    run, out, expected = _prepare(op, elements, device.where)
    run()
    if _largest([not torch.equal(out, expected)], device.where)[0]:
        raise RunError(f"Wrong result from {op} at {size_bytes} B. The run was stopped.")
    if not device.timed:
        yield "Timed on CPUs through gloo: these rows check the calls, and say nothing of the chip."
    times = []
    for _ in range(_SAMPLES):
        dist.barrier()
        device.synchronize()
        start = time.perf_counter()
        for _ in range(_CALLS):
            run()
        device.synchronize()
        times.append((time.perf_counter() - start) / _CALLS)
    yield Record(
        op, device.backend, TIMER, "fp32", bytes=elements * _ELEMENT_BYTES, ranks=ranks,
        nodes=nodes, correct=True, **vars(summarise(_largest(times, device.where))),
    )  # fmt: skip
