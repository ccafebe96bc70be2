"""Record sustained power for workloads that check the prices of energy. Needs a GPU.

python benchmarks/energy.py OUTPUT.json && hwperf validate OUTPUT.json
"""

import sys

from hwperf.calculators.tile.config import tile_config
from hwperf.calibration.borrowing import lookup_for
from hwperf.measure.device import open_device
from hwperf.measure.identify import identify
from hwperf.model.timer import Timer
from hwperf.ops.add.problem import AddKernel, VectorAdd
from hwperf.ops.matmul.problem import Matmul, kernel_with
from hwperf.ops.registry import operation, operations
from hwperf.ops.softmax_norm.problem import RowKernel, Rowwise
from hwperf.recordings.files import save_recording
from hwperf.recordings.runner import MeasuringRun, benches


def stream(op, n, dtype, block=None):
    kernel = AddKernel(provider="triton" if block else "torch", block=block)
    return VectorAdd.of(op, (n,), dtype), kernel


def matmul(m, n, k, dtype="bf16", *tile):
    return Matmul.of("matmul", (m, n, k), dtype), kernel_with(tile_config(*tile) if tile else None)


WORKLOADS = [
    stream("add", 1 << 26, "fp16"),
    stream("add", 1 << 28, "fp32", block=1024),
    stream("gate", 1 << 26, "fp32", block=1024),
    (Rowwise.of("softmax", (16384, 8192), "fp16"), RowKernel(provider="triton", block=8192)),
    (Rowwise.of("softmax", (32768, 2048), "fp32"), RowKernel()),
    matmul(4096, 4096, 4096),
    matmul(2048, 2048, 2048),
    matmul(4096, 28672, 4096),
    matmul(256, 28672, 4096),
    matmul(16, 28672, 4096),
    matmul(6144, 6144, 6144, "fp16"),
    matmul(4096, 4096, 4096, "tf32"),
    matmul(4096, 4096, 4096, "fp32"),
    matmul(4096, 4096, 4096, "bf16", 32, 128, 64),
    matmul(4096, 4096, 4096, "bf16", 64, 128, 64),
    matmul(6144, 6144, 6144, "bf16", 256, 128, 64),
]


def main(path: str) -> None:
    device = open_device("cuda")
    run = MeasuringRun(device, *identify(device, None))
    bench_of = benches(run, lookup_for(run.hw), operations())
    for problem, kernel in WORKLOADS:
        run.rows += bench_of[operation(problem.op)].run(problem, [kernel], Timer.SUSTAINED)
    save_recording(run.recording, path)


if __name__ == "__main__":
    main(sys.argv[1])
