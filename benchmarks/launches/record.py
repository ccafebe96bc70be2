"""Measures Triton launches on an NVIDIA GPU, and writes one CSV row for each.

    python benchmarks/launches/record.py h100.csv benchmarks/launches/*_kernels.py --counters
    python benchmarks/launches/record.py h100-liger.csv benchmarks/launches/liger.py --each 6

A row is the first launch of one Triton function in one call. `time_us` and `again_us` come from two
passes over all the calls. Each is the median of CUDA events around one launch after an L2 flush,
queued so that no host time is in it. The counters are Nsight Compute's, for one launch.
"""

import argparse
import csv
import importlib.util
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import probe

METRICS = {
    "dram_read_bytes": "dram__bytes_read.sum",
    "dram_write_bytes": "dram__bytes_write.sum",
    "l2_sectors": "lts__t_sectors_srcunit_tex.sum",
    "load_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "load_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "store_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "store_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    "warp_instructions": "smsp__inst_executed.sum",
    "shared_wavefronts": "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum",
}
RESOURCES = ["programs", "warps", "registers", "spills", "shared_bytes"]
COLUMNS = ["call", "settings", "kernel", *RESOURCES, "time_us", "again_us", *METRICS]
NCU = [
    "ncu", "--clock-control=none", "--profile-from-start=off", "--csv", "--page=raw",
    "--print-units=base", "--metrics=" + ",".join(METRICS.values()),
]  # fmt: skip
GRACE_S = 20  # how long a worker may take to stop after the time limit


@cache
def load(path):
    spec = importlib.util.spec_from_file_location(Path(path).stem, path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def draw(call, space, count):
    """Returns up to `count` distinct settings, as text. They depend only on the call's space."""
    points = list(itertools.product(*space.values()))
    random.Random(call).shuffle(points)
    chosen = list(dict.fromkeys(points))[:count]
    return [" ".join(f"{k}={v}" for k, v in zip(space, point, strict=True)) for point in chosen]


def plan(files, each, like):
    """Returns the file, the call and the settings of everything to measure."""
    homes = {call: file for file in files for call in load(file).CALLS}
    if like:
        rows = csv.DictReader(like.read_text().splitlines())
        pairs = dict.fromkeys((row["call"], row["settings"]) for row in rows)
        return [(homes[call], call, settings) for call, settings in pairs if call in homes]
    return [
        (file, call, settings)
        for call, file in homes.items()
        for settings in draw(call, load(file).SPACES[call], each)
    ]


def work(order):
    """Runs in a worker. It logs a line for each job, and stops if a job breaks the CUDA context."""
    order = json.loads(Path(order).read_text())
    with Path(order["log"]).open("w", buffering=1) as log:
        for file, call, settings in order["jobs"]:
            if time.time() > order["deadline"]:
                return
            values = {k: int(v) for k, v in (pair.split("=") for pair in settings.split())}
            found, error = probe.watch(order["stage"], partial(load(file).CALLS[call], **values))
            if error:
                print(f"{order['stage']} {call} {settings}: {error}", file=sys.stderr)
            rows = [{"call": call, "settings": settings, **row} for row in found]
            print(json.dumps(rows), file=log)
            if not probe.recover():
                return


def with_counters(rows, report):
    """Joins ncu's report to the launches, which it lists in the same order."""
    lines = [line for line in report.read_text().splitlines() if line.startswith('"')]
    counted = [each for each in csv.DictReader(lines) if each["ID"]]  # one line holds the units
    for row, each in zip(rows, counted, strict=False):
        if each["Kernel Name"] != row["kernel"]:
            print(f"ncu's report is out of step at {row}", file=sys.stderr)
            return
        texts = {column: each[metric].replace(",", "") for column, metric in METRICS.items()}
        yield row | {k: round(float(v)) for k, v in texts.items() if v[:1].isdigit()}


def run_stage(stage, jobs, deadline):
    """Yields the rows of the jobs. Whenever a worker stops early, a new one takes the rest."""
    while jobs and time.time() < deadline:
        with tempfile.TemporaryDirectory() as folder:
            order, log, report = (Path(folder, name) for name in ("order", "log", "report"))
            order.write_text(
                json.dumps({"stage": stage, "jobs": jobs, "deadline": deadline, "log": str(log)})
            )
            log.touch()
            report.touch()
            profiler = [*NCU, f"--log-file={report}"] if stage == "count" else []
            command = [*profiler, sys.executable, __file__, "--work", str(order)]
            try:
                subprocess.run(command, timeout=deadline + GRACE_S - time.time(), check=False)
            except subprocess.TimeoutExpired:
                print(f"{stage}: a worker ran past the time limit", file=sys.stderr)
            done = log.read_text().splitlines()
            rows = [row for line in done for row in json.loads(line)]
            yield from with_counters(rows, report) if profiler else rows
            if not done:
                print(f"{stage}: a worker did nothing. {report.read_text()}", file=sys.stderr)
                return
            jobs = jobs[len(done) :]


def compile_all(jobs, deadline):
    """Fills Triton's cache on disk, with a worker for each core."""
    workers = min(len(jobs), len(os.sched_getaffinity(0)))
    mixed = random.Random(0).sample(jobs, len(jobs))
    shares = [run_stage("compile", mixed[first::workers], deadline) for first in range(workers)]
    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(list, shares))


def save(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="the CSV file to write")
    parser.add_argument("files", nargs="+", help="Python files with CALLS and SPACES")
    parser.add_argument("--each", type=int, default=14, help="settings to draw for each call")
    parser.add_argument("--like", type=Path, help="take the calls and settings from this CSV file")
    parser.add_argument("--counters", action="store_true", help="also run Nsight Compute")
    parser.add_argument("--seconds", type=float, default=3600, help="the time limit")
    options = parser.parse_args()
    began = time.time()
    deadline, jobs = began + options.seconds, plan(options.files, options.each, options.like)
    print(f"{len(jobs)} calls on {probe.describe()}", flush=True)
    compile_all(jobs, deadline)
    print(f"compiled after {time.time() - began:.0f} s", flush=True)
    table = {}
    for stage in ["time", "again", "count"] if options.counters else ["time", "again"]:
        for row in run_stage(stage, jobs, deadline):
            table.setdefault((row["call"], row["settings"], row["kernel"]), {}).update(row)
            save(options.out, table.values())
        print(f"{stage}: {len(table)} rows after {time.time() - began:.0f} s", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        work(sys.argv[2])
    else:
        main()
