"""`hwperf.profile` beside whole models' measured device times. It needs no GPU.

    python benchmarks/models/score.py

Each CSV file here is named for its chip. The seconds are those that tracing and pricing took.
"""

import csv
import statistics
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

from catalogue import VISION_MODELS, input_of, model_of, run

import hwperf


def score(path: Path) -> None:
    chip, errors, built = path.stem.split("-")[0], defaultdict(list), cache(model_of)
    for row in csv.DictReader(path.read_text().splitlines()):
        name, mode, batch, size = row["model"], row["mode"], int(row["batch"]), int(row["size"])
        model, start = built(name, "meta"), time.perf_counter()
        p = hwperf.profile(run, model, input_of(name, batch, size, "meta"), mode, hw=chip)
        took_s, error = time.perf_counter() - start, 1e6 * p.time_s / float(row["device_us"]) - 1
        print(f"{name:14} {mode:8} {batch:4} {size:5} {error:+7.1%} {took_s:4.1f} s", *p.unpriced)
        for group in ("vision" if name in VISION_MODELS else f"text {mode}", "all"):
            errors[group].append(abs(error))
        if "peak_bytes" in row:
            errors["peak memory"].append(abs(p.peak_memory_bytes / int(row["peak_bytes"]) - 1))
    for group, own in sorted(errors.items()):
        print(f"== {path.stem}, {group}: {statistics.mean(own):.1%} on {len(own)} rows")


if __name__ == "__main__":
    for file in sorted(Path(__file__).parent.glob("*.csv")):
        score(file)
