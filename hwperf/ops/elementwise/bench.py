"""Runs torch's elementwise kernels on a device, in each access pattern."""

import math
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
from hwperf.ops.elementwise.problem import AccessPattern, Elementwise

_CHECKED_ROWS = 64


def _compute(p: Elementwise, *inputs: torch.Tensor, out: torch.Tensor) -> torch.Tensor:
    """Runs a single torch kernel that reads up to three inputs."""
    if len(inputs) > 1:
        return (torch.add if len(inputs) == 2 else torch.addcmul)(*inputs, out=out)
    if not inputs:
        return out.fill_(1)
    return out.copy_(*inputs) if p.converts else torch.neg(*inputs, out=out)


class ElementwiseBench(KernelBench[Elementwise, Implementation]):
    problem_type = Elementwise

    def default_sizes(self, timer: Timer) -> list[Size]:
        if timer is Timer.SUSTAINED:
            return [(1 << 27,)]
        return [(1 << power,) for power in range(12, 28 if self.device.timed else 15)]

    def operands(self, p: Elementwise) -> Operands:
        """Makes the operands as matrices that are as nearly square as `n` allows."""
        rows = next(side for side in range(math.isqrt(p.n), 0, -1) if p.n % side == 0)
        cols, random = p.n // rows, partial(self.device.random, dtype=p.dtype)
        inputs = [random((rows, cols)) for _tensor in range(p.inputs)]
        if p.pattern is AccessPattern.BROADCAST:
            inputs.append(random((1, cols)).expand(rows, cols))
        elif p.pattern is AccessPattern.STRIDED:
            inputs[0] = random((rows, 2 * cols))[:, :cols]
        elif p.pattern is AccessPattern.TRANSPOSED:
            inputs[0] = random((cols, rows)).T
        return Operands(inputs, self.device.random((rows, cols), p.out_dtype or p.dtype))

    def launcher(self, problem: Elementwise, kernel: Implementation, x: Operands) -> Run:
        return partial(_compute, problem, *x.inputs, out=x.out)

    def reference(self, problem: Elementwise, x: Operands) -> tuple[torch.Tensor, torch.Tensor]:
        picked = sample_indices(len(x.out), _CHECKED_ROWS, self.device.where)
        got, *inputs = (to_float64(tensor[picked]) for tensor in (x.out, *x.inputs))
        return got, _compute(problem, *inputs, out=torch.empty_like(got))

    def _random_job(self, draw: Random, pattern: AccessPattern, converts: bool = False) -> Job:
        dtype, other = draw.sample(("fp32", "fp16"), 2)
        plain = pattern is AccessPattern.CONTIGUOUS and not converts
        problem = Elementwise(
            op="elementwise",
            dtype=dtype,
            n=random_size(draw, 64, 8192, 64) ** 2,
            inputs=draw.choice((0, 1, 2, 3) if plain else (1, 2)),
            pattern=pattern,
            out_dtype=other if converts else None,
        )
        return self.sweep_job(problem, [Implementation()], draw.choice(SHORT_TIMERS))

    def sweep(self, draw: Random) -> Iterator[list[Job]]:
        while True:
            converting = self._random_job(draw, AccessPattern.CONTIGUOUS, converts=True)
            yield [*(self._random_job(draw, pattern) for pattern in AccessPattern), converting]
