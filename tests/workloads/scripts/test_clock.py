"""A script's timers read predicted times, and its autotuners choose by them."""

import pytest
import torch
import triton
from triton.testing import do_bench, do_bench_cudagraph

import hwperf
from tests.launches.stand_in import QUICK
from tests.workloads.scripts import kernels

N = 2**24


def timed(function, hw=QUICK):
    """Returns what the function gives for a tensor of N elements, and the estimates."""
    results = []
    estimates = hwperf.kernels(
        lambda: results.append(function(torch.empty(N, device="cuda"))), hw=hw
    )
    return results[0], estimates


def test_do_bench_gives_the_estimate_in_milliseconds():
    def call(x):
        options = ({}, {"quantiles": [0.5, 0.2, 0.8]}, {"quantiles": [0.5]}, {"return_mode": "all"})
        return [do_bench(lambda: kernels.scaled(x, 2), **each) for each in options]

    found, (e,) = timed(call)
    ms = pytest.approx(1e3 * e.time_s)
    assert found == [ms, [ms] * 3, ms, [ms]]


def test_launches_in_a_graph_cost_less_and_two_launches_more():
    def call(x):
        once, twice = (
            (lambda: kernels.scaled(x, 2)),
            lambda: kernels.scaled(kernels.scaled(x, 2), 2),
        )
        return do_bench_cudagraph(once), do_bench(once), do_bench(twice)

    (graph, cold, two), _estimates = timed(call)
    assert graph < cold < two <= 2 * cold


def test_events_time_the_work_between_them():
    def call(x):
        start, middle, end = (torch.cuda.Event(enable_timing=True) for _ in range(3))
        kernels.scaled(x, 2)
        start.record()
        middle.record()
        kernels.scaled(x, 2)
        end.record()
        end.synchronize()
        return start.elapsed_time(middle), start.elapsed_time(end)

    found, (e,) = timed(call)
    assert found == (0, pytest.approx(1e3 * e.time_s))


def test_torchs_own_operators_are_priced_as_the_commands_price_them(rows):
    def call(x):
        a, y = torch.empty(4096, 4096, dtype=torch.bfloat16, device="cuda"), torch.empty_like(x)
        return [do_bench(lambda: x + y), do_bench(lambda: a @ a)]

    found, estimates = timed(call, "H100")
    commands = (f"add {N} --dtype fp32", "matmul 4096x4096x4096 --dtype bf16")
    assert found == pytest.approx([1e3 * rows(each)[0]["time_s"] for each in commands], rel=0.05)
    assert not estimates


def tuned(kernel, blocks, **options):
    return triton.autotune([triton.Config({"BLOCK": b}) for b in blocks], ["n"], **options)(kernel)


def test_an_autotuner_takes_the_fastest_and_keeps_no_choice():
    """Blocks of 4 need millions of programs."""
    tuner = tuned(kernels.scale, (4, 1024, 8))
    _none, (e,) = timed(lambda x: tuner[kernels.blocks_of(N)](x, torch.empty_like(x), 2.0, N))
    assert (e.programs, e.launches) == (N // 1024, 1)  # its trials are not reported
    assert tuner.best_config.kwargs == {"BLOCK": 1024}
    assert tuner.cache == {}


def test_an_autotuners_trials_change_no_tensor_and_take_no_time():
    tuner, found = tuned(kernels.increment, (64, 1024), restore_value=["x"]), []

    def call():
        x, start, end = torch.zeros(4096, device="cuda"), torch.cuda.Event(), torch.cuda.Event()
        start.record()
        tuner[kernels.blocks_of(4096)](x, 4096)
        end.record()
        found.extend([x.unique().tolist(), start.elapsed_time(end)])

    (e,) = hwperf.kernels(call, hw=QUICK)
    assert found == [[1], pytest.approx(1e3 * e.time_s)]


def test_an_autotuner_passes_over_what_cannot_launch():
    """An MI300X's program has at most 1,024 threads, and 32 of its warps are 2,048."""
    configs = [triton.Config({"BLOCK": 1024}, num_warps=warps) for warps in (32, 4)]
    tuner = triton.autotune(configs, ["n"])(kernels.scale)
    _none, (e,) = timed(lambda x: tuner[(N // 1024,)](x, torch.empty_like(x), 2.0, N))
    assert e.fits and tuner.best_config.num_warps == 4


def test_heuristics_set_a_constant():
    kernel = triton.heuristics({"BLOCK": lambda args: args["n"] // 4})(kernels.scale)
    x, out = torch.ones(4096), torch.empty(4096)
    (e,) = hwperf.kernels(kernel[kernels.blocks_of(4096)], x, out, 2.0, 4096, hw=QUICK)
    assert e.programs == 4 and out.unique().tolist() == [2]


def test_a_benchmark_computes_nothing_on_any_chip(monkeypatch):
    """Triton's AMD backend asks each tensor for the size of its storage."""
    monkeypatch.setattr("hwperf.workloads.scripts.stand_in.compute_launch", None)

    def call(x):
        out = torch.empty_like(x)
        return do_bench(lambda: kernels.scale[kernels.blocks_of(N)](x, out, 2.0, N, 1024))

    ms, (e,) = timed(call, "MI300X")
    assert ms == pytest.approx(1e3 * e.time_s)


def test_what_cuda_fuses_is_timed_as_one_kernel(rows):
    def call(_x):
        x, q = (
            torch.empty(shape, dtype=torch.float16, device="cuda")
            for shape in ((8192, 4096), (2, 8, 1024, 64))
        )
        attend = torch.nn.functional.scaled_dot_product_attention
        return [
            do_bench(lambda: torch.nn.functional.rms_norm(x, (4096,), x[0])),
            do_bench(lambda: attend(q, q, q, dropout_p=0.1)),
            do_bench(lambda: attend(q, q, q)),
        ]

    (norm, with_dropout, without), _none = timed(call, "H100")
    assert norm == pytest.approx(1e3 * rows("estimate rmsnorm:8192x4096,dtype=fp16")[0]["time_s"])
    assert with_dropout == without


def test_a_fused_operator_keeps_its_values_and_gradients():
    def passes(device):
        x = torch.arange(8.0).view(2, 4).to(device).requires_grad_()
        norm = torch.nn.RMSNorm(4).to(device)
        (y := norm(x))[:, 1].sum().backward()
        return [t.tolist() for t in (y, x.grad, norm.weight.grad)]

    assert timed(lambda _x: passes("cuda"))[0] == passes("cpu")


def test_a_benchmark_computes_nothing_into_an_output_that_was_checked(monkeypatch):
    def call(x):
        out = kernels.scaled(x[: N // 8].fill_(1), 2)
        assert out[-1].item() == 2
        monkeypatch.setattr("hwperf.workloads.scripts.stand_in.compute_launch", None)
        return do_bench(lambda: kernels.scaled(x[: N // 8], 2, out))

    assert timed(call)[0] > 0
