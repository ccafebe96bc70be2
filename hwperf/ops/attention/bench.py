"""Measures attention: torch's back ends, our Triton kernel, and the naive steps."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, product
from random import Random

import torch

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.basics.schema import validate
from hwperf.calculators.tile.attention import AttentionTile, hardware_for_attention
from hwperf.calculators.tile.verdict import does_not_fit
from hwperf.hardware.parts import Backend
from hwperf.hardware.spec import Hardware
from hwperf.measure.device import Run
from hwperf.measure.operands import Operands, sample_indices, to_float64
from hwperf.model.timer import SHORT_TIMERS, Timer
from hwperf.ops.attention import launchers, tune
from hwperf.ops.attention.plan import triton_resources
from hwperf.ops.attention.problem import NAIVE, Attention, AttentionKernel, kernel_with
from hwperf.ops.common.bench import Job, Request, random_size
from hwperf.ops.common.kernel_bench import KernelBench
from hwperf.ops.common.measurement import Measurement
from hwperf.ops.common.sizes import Size

_TOKENS, _HEADS, _HEAD_DIM = 16384, 16, 128  # the default sizes all have these
_CHECKED_HEADS, _CHECKED_QUERIES = 3, 48
_SWEPT_HEADS = ((8, 1), (12, 12), (16, 2), (16, 16), (28, 4), (32, 8), (32, 32), (64, 8))
_LONGEST_SWEPT_S = 1e-3


def _refuse_unless_it_runs(hw: Hardware, p: Attention, tile: AttentionTile) -> None:
    if p.backward or tile.for_head(p.head_dim).bk != p.head_dim:
        raise InputError(_("The Triton kernel runs forward, on heads of 16, 32, 64 and so on"))
    if obstacle := triton_resources(hw, tile, p.head_dim, p.dtype).obstacle:
        raise InputError(does_not_fit(hw, tile, obstacle))


class AttentionBench(KernelBench[Attention, AttentionKernel]):
    problem_type = Attention
    INTERPRETED_VOLUME = 1 << 17

    def default_sizes(self, timer: Timer) -> list[Size]:
        if not self.device.timed:
            return [(1, 2, 100, 32), (1, 2, 192, 64)]
        lengths = [8192] if timer is Timer.SUSTAINED else [512 << power for power in range(6)]
        return [(_TOKENS // length, _HEADS, length, _HEAD_DIM) for length in lengths]

    def problems(self, request: Request) -> list[Attention]:
        """Lists the problems to run. The default sizes run with and without a causal mask."""
        found = super().problems(request)
        if found[0].element_bytes != 2:
            raise InputError(_("The attention kernels run in fp16 and bf16"))
        if found[0].backward and request.timer is not Timer.COLD:
            raise InputError(_("A backward pass cannot be replayed as a graph; use --timer cold"))
        if request.sizes or found[0].causal:
            return found
        causal = replace(request, settings={**request.settings, "causal": 1})
        return found + super().problems(causal)

    def _can_run(self, problem: Attention, backend: Backend) -> bool:
        """Tries the back end once, since each one supports different chips and sizes."""
        if not self.device.has_torch_backends:
            return False
        if launchers.needs_own_mask(problem) and backend is not Backend.FLASH2:
            return False  # the back end would take the mask as a tensor, and skip no tile
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                launchers.with_torch(problem, backend, self.operands(problem))()
        except RuntimeError as error:
            if "out of memory" in str(error):
                raise
            return False
        return True

    def libraries(self, problem: Attention) -> list[AttentionKernel]:
        usable = (each for each in launchers.TORCH_BACKENDS if self._can_run(problem, each))
        return [AttentionKernel(backend=backend) for backend in usable] or [AttentionKernel()]

    def candidates(self, problem: Attention, request: Request) -> list[list[AttentionKernel]]:
        given = {k: v for k, v in request.settings.items() if k in AttentionKernel.model_fields}
        if tile := validate(AttentionKernel, given).tile:
            _refuse_unless_it_runs(self.hw, problem, tile)
            return [[kernel_with(tile)]]
        ranked = tune.rank(self.hw, problem, request.timer, self.lookup)
        return [ranked[: request.tries if self.device.timed else 1]] if ranked else []

    def _scores_fit(self, p: Attention) -> bool:
        """Tells whether the scores, before and after the softmax, fit in the device's memory."""
        needed_bytes = 2 * p.scores * p.element_bytes + p.held_bytes
        return not p.backward and needed_bytes < 0.4 * self.device.free_bytes()

    def extra_rows(self, problem: Attention, timer: Timer) -> Iterator[Measurement | str]:
        if self._scores_fit(problem):
            yield from self.run(problem, [NAIVE], timer)
        elif not problem.backward:
            yield _("Naive attention was left out where its scores would fill the device's memory.")

    def ragged(self, problem: Attention, kernel: AttentionKernel) -> Attention:
        assert kernel.tile is not None
        q_len = 2 * kernel.tile.bm + 3
        sizes = {"batch": 2, "heads": 4, "kv_heads": 2, "q_len": q_len, "kv_len": q_len + 70}
        return problem.model_copy(update=sizes | ({"window": 45} if problem.window else {}))

    def operands(self, p: Attention) -> Operands:
        """Makes random q, k and v. A backward pass also takes the result's gradient."""
        queries, keys = (p.batch, p.heads, p.q_len), (p.batch, p.kv_heads, p.kv_len)
        shapes = (queries, keys, keys, queries) if p.backward else (queries, keys, keys)
        *inputs, out = (self.device.random((*s, p.head_dim), p.dtype) for s in (*shapes, queries))
        return Operands(inputs, out)

    def launcher(self, problem: Attention, kernel: AttentionKernel, x: Operands) -> Run:
        if kernel.tile:
            in_fp32 = not hardware_for_attention(self.hw).triton_uses_matrix_unit
            return launchers.with_triton(self.device, problem, kernel.tile, x, in_fp32=in_fp32)
        if kernel.backend is Backend.NAIVE:
            return launchers.naive(problem, x)
        return launchers.with_torch(problem, kernel.backend, x)

    def reference(self, p: Attention, x: Operands) -> tuple[torch.Tensor, torch.Tensor]:
        heads = sample_indices(p.batch * p.heads, _CHECKED_HEADS, self.device.where)
        queries = sample_indices(p.q_len, _CHECKED_QUERIES, self.device.where)
        q, got, *gradient = (
            to_float64(t.flatten(0, 1)[heads][:, queries])
            for t in (x.inputs[0], x.out, *x.inputs[3:])
        )
        k, v = (to_float64(t.flatten(0, 1)[heads // p.group]) for t in x.inputs[1:3])
        scores = q.requires_grad_(p.backward) @ k.mT / math.sqrt(p.head_dim)
        if p.causal:
            scores = scores.masked_fill(launchers.hidden_keys(p, queries.cpu()), -math.inf)
        result = torch.softmax(scores, -1) @ v
        return got, torch.autograd.grad(result, q, gradient)[0] if p.backward else result

    def _random_problem(self, draw: Random, multiple: int = 16, **settings: object) -> Attention:
        """Draws a problem that is quick to run. `settings` override the fields that are drawn."""
        while True:
            heads, kv_heads = draw.choice(_SWEPT_HEADS)
            length = random_size(draw, 128, 16384, multiple)
            fields = {
                "op": "attention",
                "dtype": self.hw.matmul_dtype(),
                "batch": random_size(draw, 1, 128 if "q_len" in settings else 32, 1),
                "heads": heads,
                "kv_heads": kv_heads,
                "q_len": length,
                "kv_len": length,
                "head_dim": draw.choices((64, 128, 256), (4, 6, 1))[0],
                "causal": "q_len" not in settings and draw.random() < 0.5,
            }
            problem = validate(Attention, fields | settings)
            if problem.roofline(self.hw).time_s < _LONGEST_SWEPT_S:
                return problem

    def _library_job(self, problem: Attention, timer: Timer) -> Job:
        def run_each() -> Iterator[Measurement | str]:
            for kernel in self.libraries(problem) if self.fits(problem) else ():
                yield from self.run(problem, [kernel], timer, brief=True)

        return run_each

    def _naive_job(self, draw: Random) -> Job:
        problem = self._random_problem(draw, batch=draw.choice((1, 2)))
        return self.sweep_job(problem, [NAIVE] * self._scores_fit(problem), Timer.COLD)

    def _triton_job(self, draw: Random, compiled: Sequence[tuple[AttentionTile, int, bool]]) -> Job:
        head_dim, causal = draw.choice(compiled)[1:]
        problem = self._random_problem(draw, 128, head_dim=head_dim, causal=causal)
        alike = [kernel_with(each[0]) for each in compiled if each[1:] == (head_dim, causal)]
        return self.sweep_job(problem, draw.sample(alike, min(4, len(alike))), Timer.COLD)

    def sweep(self, draw: Random) -> Iterator[list[Job]]:
        random, dtype = partial(self._random_problem, draw), self.hw.matmul_dtype()
        kernels = [
            (tile, head_dim, causal)
            for head_dim, causal in product((128, 64), (True, False))
            for tile in tune.space(self.hw, head_dim, dtype)
        ]
        for turn in count():
            timer = SHORT_TIMERS[turn % 2]
            masks = {"window": random_size(draw, 128, 4096)} if turn % 4 == 2 else {}
            yield [
                self._library_job(random(**masks), timer),
                self._library_job(random(q_len=1), timer),
                self._library_job(random(backward=True), Timer.COLD),
                self._naive_job(draw),
                # Kernels join one at a time, so that a short sweep is not spent on compiling.
                *([self._triton_job(draw, kernels[: 1 + turn // 2])] if kernels else ()),
            ]
