"""Tune exhaustively, with a budget and with the hook, each from an empty cache. It needs a GPU.

    python -m benchmarks.tuning.live [KERNEL:SHAPE...]

Each way runs in a process of its own. Its wall time is that of decorating the kernel and of the
first launch, with the import of hwperf. The winners are then timed in turn, in one more process.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median
from typing import Any

import torch
import triton

from benchmarks.tuning.subjects import SUBJECTS, config_of

# No shape here is among the recorded ones.
USUAL_CASES = (
    "gated:768x7168x4096",
    "tf32:1536x5120x2048",
    "causal:24x2048x128",
    "transpose:8192x3072",
)
WAYS = ("exhaustive", "budget", "hook")
ROUNDS = 5


def _decorator(way: str, configs: list[triton.Config], key: list[str]) -> Any:
    if way == "exhaustive":
        return triton.autotune(configs, key)
    import hwperf

    if way == "budget":
        return hwperf.autotune(configs, key)
    return triton.autotune(configs, key, prune_configs_by=hwperf.prune_configs())


def first_launch(way: str, name: str, shape: str) -> tuple[float, dict[str, int]] | None:
    """The wall time and the winner. None if the hook cannot model the kernel."""
    subject = SUBJECTS[name]
    grid, arguments = subject.launch_on("cuda", shape)
    configs = [config_of(settings) for settings in subject.settings]
    named = zip(subject.kernel.arg_names, arguments, strict=False)
    key = [name for name, value in named if isinstance(value, int)]
    if way == "hook" and not {"M", "N", "K"} <= set(key):
        return None
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TRITON_CACHE_DIR"] = cache
        # What a process pays once, whichever kernels it runs and however it tunes them.
        grid_of_another, its_arguments = SUBJECTS["rmsnorm"].launch_on("cuda", "8x64")
        another = SUBJECTS["rmsnorm"].kernel[grid_of_another]
        triton.testing.do_bench(partial(another, *its_arguments, ROWS=8, BLOCK_SIZE=32), 1, 1)

        started = time.perf_counter()
        kernel = _decorator(way, configs, key)(subject.kernel)
        kernel[grid](*arguments)
        torch.cuda.synchronize()
        wall_s = time.perf_counter() - started
    if way == "budget":
        print(kernel.report(), file=sys.stderr)
    return wall_s, subject.settings[configs.index(kernel.best_config)]


def times_us(name: str, shape: str, winners: list[dict[str, int]]) -> list[float]:
    grid, arguments = SUBJECTS[name].launch_on("cuda", shape)
    runs = [partial(SUBJECTS[name].kernel[grid], *arguments, **settings) for settings in winners]
    timed = partial(triton.testing.do_bench, return_mode="median")
    rounds = [[1e3 * timed(run) for run in runs] for _ in range(ROUNDS)]
    return [median(own) for own in zip(*rounds, strict=True)]


def in_a_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main(*cases: str) -> None:
    print("| Kernel | Shape | Configurations | Way | Wall time | Less by | Winner | Of the best |")
    print("|---|---|--:|---|--:|--:|--:|--:|")
    for name, shape in (case.split(":") for case in cases or USUAL_CASES):
        launches = {way: in_a_new_process(first_launch, way, name, shape) for way in WAYS}
        done = {way: launch for way, launch in launches.items() if launch}
        winners_us = in_a_new_process(times_us, name, shape, [one[1] for one in done.values()])
        for (way, (wall_s, _)), time_us in zip(done.items(), winners_us, strict=True):
            print(
                f"| {name} | {shape} | {len(SUBJECTS[name].settings)} | {way} | {wall_s:.1f} s "
                f"| {done['exhaustive'][0] / wall_s:.1f}x | {time_us:.1f} us "
                f"| {winners_us[0] / time_us:.1%} |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
