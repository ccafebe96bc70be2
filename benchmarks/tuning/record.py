"""Time every configuration of the kernels in subjects.py, on a GPU.

    python -m benchmarks.tuning.record OUT.csv.gz [KERNEL...]

All cores but one compile, while that one times what is ready.
"""

import csv
import gzip
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from triton.testing import do_bench

from benchmarks.tuning.subjects import SUBJECTS

COLUMNS = ("kernel", "shape", "settings", "shared_bytes", "regs", "spills", "time_us")
CONTENDING = 1.25  # times the best, under which a configuration is timed again and for longer


def compile_for_all_shapes(name: str, settings: dict[str, int]) -> None:
    subject = SUBJECTS[name]
    for shape in subject.shapes:
        grid, arguments = subject.launch_on("meta", shape)
        with suppress(Exception):  # it fails again where it is timed
            subject.kernel.run(*arguments, grid=grid, warmup=True, **settings)


def first_look(run: Callable[..., Any]) -> dict[str, Any]:
    """Without a time, it cannot launch."""
    row = {}
    try:
        row["shared_bytes"] = run(warmup=True).metadata.shared
        compiled = run(warmup=False)
    except Exception:
        return row
    time_us = 1e3 * do_bench(partial(run, warmup=False), warmup=0, rep=1, return_mode="median")
    return row | {
        "regs": compiled.n_regs,
        "spills": compiled.n_spills,
        "time_us": round(time_us, 1),
    }


def time_all(name: str) -> list[dict[str, Any]]:
    subject, rows = SUBJECTS[name], []
    for shape in subject.shapes:
        grid, arguments = subject.launch_on("cuda", shape)
        runs = [partial(subject.kernel.run, *arguments, grid=grid, **s) for s in subject.settings]
        looks = [first_look(run) for run in runs]
        best_us = min(look["time_us"] for look in looks if "time_us" in look)
        for settings, run, look in zip(subject.settings, runs, looks, strict=True):
            if "time_us" in look and look["time_us"] < CONTENDING * best_us:
                launch = partial(run, warmup=False)
                look["time_us"] = round(1e3 * do_bench(launch, 3, 20, return_mode="median"), 2)
            written = " ".join(map(str, settings.values()))
            rows.append({"kernel": name, "shape": shape, "settings": written, **look})
    return rows


def main(path: str, *chosen: str) -> None:
    names, fork = chosen or tuple(SUBJECTS), multiprocessing.get_context("fork")
    with (
        ProcessPoolExecutor(max(1, (os.cpu_count() or 1) - 1), fork, os.nice, (10,)) as compilers,
        gzip.open(path, "wt", newline="") as file,
    ):
        jobs = {
            name: [
                compilers.submit(compile_for_all_shapes, name, s) for s in SUBJECTS[name].settings
            ]
            for name in names
        }
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        for name in names:
            for job in jobs[name]:
                job.result()
            with ProcessPoolExecutor(1, fork) as timer:  # a fault on the GPU ends this one alone
                job = timer.submit(time_all, name)
                if job.exception() is None:
                    writer.writerows(job.result())
            file.flush()
            print(name, job.exception() or "is recorded", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
