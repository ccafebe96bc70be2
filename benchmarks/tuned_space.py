"""Time every configuration of the tuned Hopper matmul on seeded random shapes. Needs a Hopper GPU.

    python benchmarks/tuned_space.py OUTPUT.json

`hwperf calibrate` fits the `tuned` family to the result. None of the shapes is in the suite that
`hwperf measure --kernel matmul` runs, so that suite tests picks on unseen shapes.
"""

import random
import sys

from hwperf.evaluate.records import Record, save_recording, with_tile
from hwperf.measure.bench import Bench
from hwperf.measure.device import open_device
from hwperf.measure.identify import identify, recording_of
from hwperf.measure.sizes import MATMUL_SUITE
from hwperf.model.tune import tuned_space

SHAPES = 60


def shapes() -> list[tuple[int, int, int]]:
    draw = random.Random(0).randrange
    found = []
    for index in range(SHAPES):
        m = (16 * draw(1, 3), 64 * draw(1, 9), 128 * draw(6, 24), 128 * draw(12, 48))[index % 4]
        found.append(
            (m, 128 * draw(8, 240 if m < 600 else 48), 128 * draw(8, 112 if m < 600 else 48))
        )
    return [shape for shape in found if shape not in MATMUL_SUITE]


def main(path: str) -> None:
    device = open_device("cuda")
    hw, _ = identify(device, None)
    bench, rows = Bench(device, 0.002), []
    for shape in shapes():
        base = Record("matmul", "torch", "cold", "bf16", *shape, "nn")
        trials = [with_tile(base, tile) for tile in tuned_space(hw, base.matmul())]
        rows += [row for trial in trials for row in bench.run([trial], checked=False)]
    save_recording(recording_of(device, hw, rows), path)


if __name__ == "__main__":
    main(sys.argv[1])
