"""Record sustained power for workloads that the energy constants were not fitted to. Needs a GPU.

python benchmarks/energy.py OUTPUT.json && hwperf validate OUTPUT.json
"""

import sys

from hwperf.calculators.tile.config import tile_config
from hwperf.evaluate.records import Record, save_recording, with_tile
from hwperf.measure.bench import Bench
from hwperf.measure.device import open_device
from hwperf.measure.identify import identify, recording_of


def matmul(m: int, n: int, k: int, dtype: str = "bf16", *tile: int) -> Record:
    row = Record("matmul", "torch", "sustained", dtype, m, n, k, "nn")
    return with_tile(row, tile_config(*tile)) if tile else row


WORKLOADS = [
    Record("add", "torch", "sustained", "fp16", n=1 << 26),
    Record("add", "triton", "sustained", "fp32", n=1 << 28, block=1024),
    Record("gate", "triton", "sustained", "fp32", n=1 << 26, block=1024),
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
    hw, _ = identify(device, None)
    bench = Bench(device)
    rows = [row for workload in WORKLOADS for row in bench.run([workload])]
    save_recording(recording_of(device, hw, rows), path)


if __name__ == "__main__":
    main(sys.argv[1])
