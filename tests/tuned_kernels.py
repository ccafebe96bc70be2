"""Runs the Hopper kernels in the interpreter, on ragged shapes. test_measure.py calls it."""

from hwperf.calculators.tile.config import TileConfig
from hwperf.evaluate.records import Record, with_tile
from hwperf.measure import launchers
from hwperf.measure.bench import Bench
from hwperf.measure.device import open_device

# The interpreter has 4 cores, so 5 tiles leave one over.
TILES = [
    TileConfig(32, 32, 16, 4, 3, tuned=True),
    TileConfig(32, 32, 16, 4, 3, tuned=True, split_k=4),
    TileConfig(32, 32, 16, 4, 3, tuned=True, tail_cut=4),
    TileConfig(32, 32, 16, 4, 3, tuned=True, persistent=True),
    TileConfig(32, 32, 16, 4, 3, tuned=True, persistent=True, tail_cut=2),
]
bench = Bench(open_device("cpu"))
for layout in ("nn", "nt"):
    base = Record("matmul", "torch", "cold", "fp16", 150, 24, 104, layout)
    print(*(row.correct for row in bench.run([with_tile(base, tile) for tile in TILES])))

launchers._INT32_ROOM = 0  # every size now takes the 64-bit path
add = Record("add", "triton", "cold", "fp32", n=1001, block=256)
print(
    *(bench.run([row])[0].correct for row in (add, with_tile(base, TileConfig(32, 32, 16, 4, 3))))
)
