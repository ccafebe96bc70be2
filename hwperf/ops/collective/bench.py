"""Measures collectives through torch.distributed, with one process for each rank under torchrun."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
import torch.distributed as dist

from hwperf.basics.errors import InputError, RunError
from hwperf.basics.messages import N_, _
from hwperf.measure.device import Run
from hwperf.measure.timers import summarise
from hwperf.model.timer import Timer
from hwperf.ops.collective.problem import Collective, CollectiveLibrary
from hwperf.ops.common.bench import Bench, Job, Request
from hwperf.ops.common.measurement import Measurement

_SAMPLES, _CALLS = 7, 10
_ELEMENT_BYTES = 4


def _world() -> tuple[int, int]:
    """Returns the number of ranks and the number of nodes that torchrun started."""
    ranks = int(os.environ.get("WORLD_SIZE", 1))
    if ranks < 2:
        message = _(
            "A collective needs several ranks. Run: torchrun --nproc-per-node 2 -m hwperf measure "
            "--kernel all-reduce"
        )
        raise InputError(message)
    return ranks, ranks // int(os.environ.get("LOCAL_WORLD_SIZE", ranks))


def _prepare(op: str, elements: int, where: str) -> tuple[Run, torch.Tensor, torch.Tensor]:
    """Returns the call, its output and the expected result, if rank r holds (r + 1) * base."""
    rank, ranks = dist.get_rank(), dist.get_world_size()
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


def _max_over_ranks(values: list[float], where: str) -> list[float]:
    """Returns each value's maximum over the ranks, so that every rank decides alike."""
    shared = torch.tensor(values, dtype=torch.float32, device=where)
    dist.all_reduce(shared, dist.ReduceOp.MAX)
    return [float(value) for value in shared]


class CollectiveBench(Bench):
    @property
    def reports(self) -> bool:
        return int(os.environ.get("RANK", 0)) == 0

    @contextmanager
    def opened(self) -> Iterator[None]:
        dist.init_process_group(self.device.backend)
        try:
            yield
        finally:
            dist.destroy_process_group()

    def jobs(self, request: Request) -> list[Job]:
        ranks, nodes = _world()
        defaults = [(1 << power,) for power in range(10, 31 if self.device.timed else 19, 2)]
        jobs: list[Job] = []
        for (size,) in request.sizes or defaults:
            whole = max(1, size // _ELEMENT_BYTES // ranks) * ranks * _ELEMENT_BYTES
            problem = Collective(op=request.op, dtype="fp32", bytes=whole, ranks=ranks, nodes=nodes)
            jobs.append(partial(self._measure, problem.placed_on(self.hw)))
        return jobs

    def _time_s(self, run: Run) -> float:
        """Returns the mean time of back-to-back calls, by the host's clock."""
        dist.barrier()
        self.device.synchronize()
        start = time.perf_counter()
        for _call in range(_CALLS):
            run()
        self.device.synchronize()
        return (time.perf_counter() - start) / _CALLS

    def _measure(self, problem: Collective) -> Iterator[Measurement | str]:
        """Checks and then times one collective. Each sample is the slowest rank's time."""
        device = self.device
        if _max_over_ranks([8 * problem.bytes > device.free_bytes()], device.where)[0]:
            yield _("Skipped {size}: it does not fit in the device's free memory.", size=problem)
            return
        elements = int(problem.bytes) // _ELEMENT_BYTES
        run, out, expected = _prepare(problem.op, elements, device.where)
        run()
        if _max_over_ranks([not torch.equal(out, expected)], device.where)[0]:
            message = N_("Wrong result from {op} at {size}. The run was stopped.")
            raise RunError(_(message, op=problem.op, size=problem))
        if not device.timed:
            yield _(
                "Timed on CPUs through gloo: these rows check the calls, and say nothing of the "
                "chip."
            )
        times_s = _max_over_ranks([self._time_s(run) for _sample in range(_SAMPLES)], device.where)
        sample = summarise(Timer.STREAM, times_s).model_copy(update={"correct": True})
        yield Measurement(problem, CollectiveLibrary(provider=device.backend), sample)
