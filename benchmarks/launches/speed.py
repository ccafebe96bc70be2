"""Time `hwperf.kernels` on a launch and on ten times its grid, and `hwperf run` on whole scripts.

    python benchmarks/launches/speed.py [SCRIPT ...]

A launch is timed after its kernel has been compiled, and with the making of its tensors.
"""

import os
import subprocess
import sys
import time
import timeit
from functools import partial

import attention_kernels
import index_kernels
import matmul_kernels
import norm_kernels
import training_kernels

import hwperf

# Each has a call, its settings, and the setting that the grid grows with.
LAUNCHES = [
    (training_kernels.adam, {"n": 2**20, "block": 1024, "warps": 4}, "n"),
    (training_kernels.adam, {"n": 2**24, "block": 1024, "warps": 4}, "n"),
    (norm_kernels.rms_norm, {"rows": 1024, "cols": 4096, "warps": 8}, "rows"),
    (index_kernels.gather, {"n": 2**21, "entries": 2**24, "block": 1024}, "n"),
    (
        matmul_kernels.grouped_matmul,
        {"m": 1024, "n": 4096, "k": 4096, "tile": 2, "stages": 3, "group": 8},
        "m",
    ),
    (
        attention_kernels.flash_forward,
        {"heads": 8, "length": 2048, "d": 64, "bm": 128, "bn": 64, "warps": 8, "stages": 2},
        "heads",
    ),
]


def seconds(call, settings):
    return min(timeit.repeat(partial(hwperf.kernels, call, "cuda", **settings), number=1, repeat=4))


def main():
    print("| Launch | Seconds | At ten times the grid | Ratio |\n|---|--:|--:|--:|")
    for call, settings, grown in LAUNCHES:
        small, large = (
            seconds(call, settings | {grown: settings[grown] * times}) for times in (1, 10)
        )
        name = f"{call.__name__}, {grown}={settings[grown]}"
        print(f"| {name} | {small:.2f} | {large:.2f} | {large / small:.1f} |")
    for script in sys.argv[1:]:
        began = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, "-m", "hwperf", "run", script], stdout=subprocess.DEVNULL
        )
        _pid, status, usage = os.wait4(child.pid, 0)
        took_s, gigabytes = time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9
        code = os.waitstatus_to_exitcode(status)
        print(f"{script}: {took_s:.1f} s, {gigabytes:.2f} GB, exit status {code}")


if __name__ == "__main__":
    main()
