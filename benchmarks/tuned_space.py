"""Time every configuration of the tuned Hopper matmul on seeded random shapes. Needs a Hopper GPU.

    python benchmarks/tuned_space.py OUTPUT.json

`hwperf calibrate` fits the `tuned` family to the result. None of the shapes is in the suite that
`hwperf measure --kernel matmul` runs, so that suite tests picks on unseen shapes.
"""

import random
import sys

from hwperf.calibration.borrowing import lookup_for
from hwperf.measure.device import open_device
from hwperf.measure.identify import identify
from hwperf.measure.timers import Stopwatch
from hwperf.model.timer import Timer
from hwperf.ops.matmul.bench import SUITE, MatmulBench
from hwperf.ops.matmul.problem import Matmul, kernel_with
from hwperf.ops.matmul.tune import tuned_space
from hwperf.recordings.files import save_recording
from hwperf.recordings.runner import MeasuringRun

SHAPES = 60


def shapes() -> list[tuple[int, int, int]]:
    draw = random.Random(0).randrange
    found = []
    for index in range(SHAPES):
        m = (16 * draw(1, 3), 64 * draw(1, 9), 128 * draw(6, 24), 128 * draw(12, 48))[index % 4]
        found.append(
            (m, 128 * draw(8, 240 if m < 600 else 48), 128 * draw(8, 112 if m < 600 else 48))
        )
    return [shape for shape in found if shape not in SUITE]


def main(path: str) -> None:
    device = open_device("cuda")
    run = MeasuringRun(device, *identify(device, None))
    bench = MatmulBench(Stopwatch(device), run.hw, lookup_for(run.hw))
    for shape in shapes():
        problem = Matmul.of("matmul", shape, "bf16")
        for tile in tuned_space(run.hw, problem):
            run.rows += bench.run(problem, [kernel_with(tile)], Timer.COLD, brief=True)
    save_recording(run.recording, path)


if __name__ == "__main__":
    main(sys.argv[1])
