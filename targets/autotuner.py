"""Check `hwperf.autotune` against the internals of the Triton at hand. It needs no GPU.

    python -m targets.autotuner

Triton's own autotuner, compiler and loader run, on a device with 16 bytes of shared memory. The
kernel needs 4 for each warp, and so launches with up to 4 warps.
"""

import inspect
import os
import tempfile
from collections.abc import Iterable
from typing import Any

import torch
import triton
import triton.language as tl
from triton.runtime.errors import OutOfResources

import hwperf
from targets.pretend_gpu import REGISTERS, SPILLS, PretendGpu

GPU = PretendGpu(shared_bytes=16)


@triton.jit  # type: ignore[untyped-decorator]  # Triton ships no types
def total(x: tl.tensor, out: tl.tensor, n: int, BLOCK: tl.constexpr) -> None:
    tl.atomic_add(out, tl.sum(tl.load(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK))))


def configs(blocks: Iterable[int] = (256, 512, 1024), warps: Iterable[int] = (2, 4)) -> list[Any]:
    return [triton.Config({"BLOCK": block}, num_warps=w) for block in blocks for w in warps]


def launch(kernel: Any, n: int = 4096) -> torch.Tensor:
    GPU.launches.clear()
    out = torch.ones(1)
    kernel[lambda meta: (n // meta["BLOCK"],)](torch.ones(n), out, n)
    return out


def check_the_budget_and_the_key() -> None:
    kernel = hwperf.autotune(configs(), ["n"], budget=3)(total)
    launch(kernel)
    *tried, last = GPU.launches
    assert len(set(tried)) == len(tried) == 3 and sum(last) == min(map(sum, tried))
    assert (4096 // kernel.best_config.kwargs["BLOCK"], kernel.best_config.num_warps) == last
    assert len(kernel.configs_timings) == 3
    for row, (blocks, warps) in zip(kernel.report().report().rows, tried, strict=True):
        assert row["measured_s"] == (blocks + warps) / 1e3
        assert (row["shared_bytes"], row["registers"]) == (4 * warps, REGISTERS)
        assert row["spills"] == SPILLS
    launch(kernel)
    assert GPU.launches == [last]
    launch(kernel, n=8192)
    assert len(GPU.launches) == 4 and len(kernel.reports) == 2


def check_that_the_winner_has_launched() -> None:
    """A block of 300 does not compile. A block of 1 is all that launches, and looks the worst."""
    hopeless = configs(warps=(8,)) + configs(blocks=(300,))
    kernel = hwperf.autotune([*hopeless, *configs((1,), (4,))], ["n"], budget=1)(total)
    launch(kernel)
    *failed, last = kernel.report().report().rows
    assert failed and all(row["measured_s"] is None for row in failed) and last["best"]
    assert 32 in [row["shared_bytes"] for row in failed]
    assert GPU.launches == [(4096, 4)] * 2


def check_that_none_may_launch() -> None:
    kernel = hwperf.autotune(configs(warps=(8,)), ["n"], budget=1)(total)
    try:
        launch(kernel)
    except OutOfResources:
        assert len(kernel.report().trials) == 3 and not kernel.cache
    else:
        raise AssertionError("it launched")


def check_the_users_hooks() -> None:
    calls: list[str] = []
    own = [
        triton.Config({"BLOCK": block}, num_warps=2, pre_hook=lambda named: calls.append("config"))
        for block in (128, 256, 512, 1024)
    ]
    kernel = hwperf.autotune(
        own,
        ["n"],
        budget=2,
        prune_configs_by={"early_config_prune": lambda given, named, **more: given[:3]},
        pre_hook=lambda named, reset_only=False: calls.append("reset" if reset_only else "before"),
        post_hook=lambda named, exception: calls.append("after"),
    )(total)
    launch(kernel)
    assert calls == ["config", "before", "after"] * 2 + ["reset", "config"]
    assert len(kernel.report().configs) == 3 and (4, 2) not in GPU.launches
    assert launch(hwperf.autotune(configs(), ["n"], 2, reset_to_zero=["out"])(total)) == 0


def check_heuristics_beneath() -> None:
    sized = triton.heuristics({"BLOCK": lambda named: named["n"] // 8})(total)
    kernel = hwperf.autotune([triton.Config({}, num_warps=w) for w in (4, 8, 2)], ["n"])(sized)
    launch(kernel)
    assert GPU.launches[-1] == (8, 2) and kernel.fn is sized


def check_the_cache_on_disk() -> None:
    if "cache_results" not in inspect.signature(triton.autotune).parameters:
        return
    launched = []
    for budget in (2, 2, 3):
        launch(hwperf.autotune(configs(), ["n"], budget, cache_results=True)(total))
        launched.append(list(GPU.launches))
    assert list(map(len, launched)) == [3, 1, 4] and launched[0][-1] == launched[1][-1]
    launch(triton.autotune(configs(), ["n"], cache_results=True)(total))
    assert len(GPU.launches) == len(configs()) + 1


def check_the_hook_on_a_kernel_that_it_cannot_model() -> None:
    launch(triton.autotune(configs(), ["n"], prune_configs_by=hwperf.prune_configs(top=1))(total))
    assert len(GPU.launches) == len(configs()) + 1


def main() -> None:
    checks = [function for name, function in globals().items() if name.startswith("check_")]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        for check in checks:
            check()
    print(f"hwperf.autotune passes {len(checks)} checks with Triton {triton.__version__}")


if __name__ == "__main__":
    main()
