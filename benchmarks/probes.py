"""Record the power of kernels that only multiply, only read L2 or only read DRAM. Needs Hopper.

    python benchmarks/probes.py OUTPUT.csv

Each runs on several shares of the SMs, so that some stay under the power cap, at the top voltage.
benchmarks/energy_prices.py turns the rows into a price for each FLOP and each byte.
"""

import csv
import io
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import torch
from probe_kernels import fma_kernel, mma_sync_kernel, read_kernel, wgmma_kernel

from hwperf.basics.files import write_atomically
from hwperf.measure.device import Device, Run, open_device
from hwperf.measure.timers import Stopwatch
from hwperf.model.timer import Timer

COUNTS = ("matrix_flops", "vector_flops", "shared_bytes", "l2_bytes", "dram_bytes")
BM, BK, BLOCK = 128, 64, 8192
IN_L2_BYTES, IN_DRAM_BYTES = 16 << 20, 2 << 30


class Probe(NamedTuple):
    name: str
    programs: int
    run: Run
    counts: dict[str, int]  # of one program


def wgmma(device: Device, programs: int, bn: int, dtype: str) -> Probe:
    """The narrower the tile, the more it reads from shared memory for each FLOP."""
    repeats = 2000
    a, b = device.random((BM, BK), dtype), device.random((BK, bn), dtype)
    out = device.random((programs, BM, bn), "fp32")
    run = partial(wgmma_kernel[(programs,)], a, b, out, repeats, BM, bn, BK, num_warps=8)
    rows_read = BM + BM // 64 * bn  # each 64 rows of A read all of B
    counts = {
        "matrix_flops": repeats * 2 * BM * bn * BK,
        "shared_bytes": repeats * rows_read * BK * 2,
    }
    return Probe(f"wgmma {dtype}", programs, run, counts)


def mma_sync(device: Device, programs: int) -> Probe:
    """A warp of 32 threads makes one 16x8x16 product an instruction."""
    repeats, block = 8000, 2048
    words = device.random((6, 2 * block), "bf16").view(torch.int32)
    out = device.random((programs, block), "fp32")
    run = partial(mma_sync_kernel[(programs,)], words, out, repeats, block, num_warps=8)
    flops = repeats * block // 32 * 2 * 16 * 8 * 16
    return Probe("mma.sync bf16", programs, run, {"matrix_flops": flops})


def fma(device: Device, programs: int) -> Probe:
    repeats = 16000
    a, b, out = (device.random((rows, BLOCK), "fp32") for rows in (1, 1, programs))
    run = partial(fma_kernel[(programs,)], a, b, out, repeats, BLOCK, num_warps=16)
    return Probe("fma fp32", programs, run, {"vector_flops": repeats * 2 * BLOCK})


def read(device: Device, programs: int, size: int) -> Probe:
    """One block short of a power of two, so that every program meets every part of the buffer."""
    blocks = size // (4 * BLOCK) - 1
    repeats = 2000 if size == IN_L2_BYTES else blocks // programs
    words = device.random((blocks, 2 * BLOCK), "bf16").view(torch.int32)
    out = device.random((programs, BLOCK), "fp32").view(torch.int32)
    run = partial(read_kernel[(programs,)], words, out, repeats, blocks, BLOCK, num_warps=16)
    moved = repeats * 4 * BLOCK
    if size == IN_L2_BYTES:
        return Probe("read L2", programs, run, {"l2_bytes": moved})
    return Probe("read DRAM", programs, run, {"l2_bytes": moved, "dram_bytes": moved})


def probes(device: Device) -> Iterator[Probe]:
    yield fma(device, 1)  # next to nothing: static power
    for quarters in (1, 2, 4):
        cores = device.cores() * quarters // 4
        for bn in (256, 64, 16):
            yield wgmma(device, cores, bn, "bf16")
        yield wgmma(device, cores, 256, "fp16")
        yield mma_sync(device, cores)
        yield fma(device, cores)
        for size in (IN_L2_BYTES, IN_DRAM_BYTES):
            yield read(device, cores if quarters < 4 else 2 * cores, size)


def main(path: str) -> None:
    device, text = open_device("cuda"), io.StringIO()
    stopwatch, table = Stopwatch(device), csv.writer(text, lineterminator="\n")
    stopwatch.prepare(Timer.SUSTAINED)
    table.writerow(["device", "probe", "programs", *COUNTS, "time_s", "watts", "clock_hz"])
    for probe in probes(device):
        (seen,) = stopwatch.time(Timer.SUSTAINED, [[probe.run]], 0)
        counts = (probe.programs * probe.counts.get(name, 0) for name in COUNTS)
        figures = (f"{figure:.5g}" for figure in (seen.time_s, seen.watts, seen.clock_hz))
        table.writerow([device.name, probe.name, probe.programs, *counts, *figures])
    write_atomically(path, text.getvalue())


if __name__ == "__main__":
    main(sys.argv[1])
