"""Runs torch's sum on a device."""

from collections.abc import Iterator
from functools import partial
from random import Random

import torch

from hwperf.measure.device import Run
from hwperf.measure.operands import Operands, sample_indices, to_float64
from hwperf.model.timer import SHORT_TIMERS, Timer
from hwperf.ops.common.bench import Job, random_size
from hwperf.ops.common.kernel_bench import KernelBench
from hwperf.ops.common.problem import Implementation
from hwperf.ops.common.sizes import Size
from hwperf.ops.reduction.problem import Along, Reduction

_CHECKED_RESULTS = 64
_SWEEP_ELEMENTS = 1 << 28


def _as_rows(problem: Reduction, x: Operands) -> torch.Tensor:
    return x.inputs[0] if problem.along is Along.ROWS else x.inputs[0].T


class ReductionBench(KernelBench[Reduction, Implementation]):
    problem_type = Reduction

    def default_sizes(self, timer: Timer) -> list[Size]:
        if timer is Timer.SUSTAINED:
            return [(16384, 8192)]
        return [(4096, 1 << power) for power in range(7, 17 if self.device.timed else 9)]

    def operands(self, p: Reduction) -> Operands:
        x, out = (self.device.random(shape, p.dtype) for shape in (p.sizes, (p.results,)))
        return Operands((x,), out)

    def launcher(self, problem: Reduction, kernel: Implementation, x: Operands) -> Run:
        return partial(torch.sum, _as_rows(problem, x), 1, out=x.out)

    def reference(self, problem: Reduction, x: Operands) -> tuple[torch.Tensor, torch.Tensor]:
        picked = sample_indices(problem.results, _CHECKED_RESULTS, self.device.where)
        return to_float64(x.out[picked]), to_float64(_as_rows(problem, x)[picked]).sum(1)

    def _random_job(self, draw: Random, along: Along) -> Job:
        cols = random_size(draw, 32, 1 << 15)
        sizes = (random_size(draw, 16, min(1 << 17, _SWEEP_ELEMENTS // cols)), cols)
        if along is Along.ROWS and draw.random() < 0.2:
            sizes = (1, sizes[0] * cols)
        problem = Reduction.of("reduction", sizes, draw.choice(("fp32", "fp16")), along=along)
        return self.sweep_job(problem, [Implementation()], draw.choice(SHORT_TIMERS))

    def sweep(self, draw: Random) -> Iterator[list[Job]]:
        while True:
            yield [self._random_job(draw, along) for along in Along]
