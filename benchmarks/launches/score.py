"""Score `hwperf run` against the measured launches, and refit its constants.

    python benchmarks/launches/score.py [--more FOLDER] [--liger] [--keep FILE] [--save]

FOLDER holds a further launches.py, with an H100's times in launches.csv. --liger adds the kernels
of Liger-Kernel, which must be installed; they are scored and never fitted. Compiling everything
takes about ten minutes the first time, so --keep stores the traces for the next run.
"""

import argparse
import csv
import pickle
import random
import runpy
import statistics
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import hwperf
from hwperf.calibration.borrowing import lookup_for
from hwperf.calibration.files import Fitted, HeldOut, read_calibration, save_calibration
from hwperf.calibration.least_squares import solve
from hwperf.launches.model import placement_of
from hwperf.launches.trace import Trace
from hwperf.model.arrays import stacked
from hwperf.model.programs import PROGRAMS, time_programs
from hwperf.model.streaming import STREAMS
from hwperf.model.timer import Timer
from hwperf.ops.matmul.families import LIBRARY

HERE = Path(__file__).parent
CALIBRATION = HERE.parents[1] / "specs" / "calibration" / "h100.yaml"
CREDIT = "Launches of Triton kernels, fitted by benchmarks/launches/score.py"
H100, H200 = hwperf.load("H100"), hwperf.load("H200")
FOLDS = 10


class Launch(NamedTuple):
    row: dict[str, str]
    trace: Trace
    seconds: float  # how long hwperf.kernels took, once the kernel was compiled

    @property
    def time_s(self):
        return (
            statistics.mean(float(self.row[k]) for k in ("time_us", "again_us") if self.row[k])
            / 1e6
        )


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def key_of(row):
    return row["call"], row["settings"], row.get("kernel")


def timed(call, settings):
    began = time.perf_counter()
    found = hwperf.kernels(call, "cuda", hw=H100, **settings)
    return time.perf_counter() - began, found


def trace_rows(files, table):
    calls = {name: call for f in files for name, call in runpy.run_path(str(f))["CALLS"].items()}
    launches = []
    for row in read_rows(table):
        settings = {
            name: int(value) for name, value in (s.split("=") for s in row["settings"].split())
        }
        seconds, found = timed(calls[row["call"]], settings)
        if seconds > 0.5:  # it may have been compiling
            seconds, found = timed(calls[row["call"]], settings)
        trace = next(e.trace for e in found if e.kernel == row.get("kernel", e.kernel))
        launches.append(Launch(row, trace, seconds))
        print(row["call"], row["settings"], f"{seconds:.2f} s", file=sys.stderr)
    return launches


def on_h200(launches, table):
    """The H200 runs the same machine code, and has the same caches."""
    traced = {key_of(launch.row): launch for launch in launches}
    return [traced[key_of(row)]._replace(row=row) for row in read_rows(table)]


def predictor(hw, launches):
    lookup = lookup_for(hw)
    work = stacked([launch.trace.work for launch in launches])
    placement = stacked([placement_of(hw, launch.trace, Timer.COLD) for launch in launches])
    inherited, cap = lookup(STREAMS).values, lookup(LIBRARY).values
    return lambda own: time_programs(hw, {**own, **inherited}, work, placement, cap).time_s


def fit(launches):
    predict, measured = predictor(H100, launches), np.array([each.time_s for each in launches])
    return solve(
        lambda values: predict, measured, PROGRAMS.start_values(), PROGRAMS, PROGRAMS.fitted
    )


def ratios(hw, launches, constants):
    """Returns predicted / measured."""
    predicted = predictor(hw, launches)(PROGRAMS.start_values() | constants)
    return predicted / [launch.time_s for launch in launches]


def left_out(launches, group_of, others=()):
    """Scores each group with constants that were fitted without it, on the H100 and the H200."""
    groups = sorted({group_of(launch.row) for launch in launches})
    random.Random(0).shuffle(groups)
    found = {H100: [], H200: []}
    for fold in (set(groups[start::FOLDS]) for start in range(FOLDS)):
        constants = fit([each for each in launches if group_of(each.row) not in fold])
        for hw, rows in ((H100, launches), (H200, others)):
            if unseen := [each for each in rows if group_of(each.row) in fold]:
                found[hw] += list(ratios(hw, unseen, constants))
    return found


def print_errors(label, found):
    errors = np.abs(np.array(found) - 1)
    print(f"| {label} | {len(errors):,} | {errors.mean():.1%} | {np.median(errors):.1%} |")


def print_counts(launches):
    def share(test):
        return f"{np.mean([test(each.row, each.trace) for each in launches]):.1%}"

    def near(counted, measured):
        return abs(counted - int(measured)) <= 0.1 * int(measured)

    def sectors(row, trace):  # the counters leave out what a copy engine moves
        plain = [access for access in trace.accesses if access.vector_bytes]
        names = ("load_sectors", "store_sectors")
        return all(near(sum(getattr(a.work, name) for a in plain), row[name]) for name in names)

    def resources(row, trace):
        names = ("registers", "spills", "shared_bytes")
        return all(getattr(trace.resources, name) == int(row[name]) for name in names)

    print(f"\nOf {len(launches):,} launches:")
    print("- load and store sectors within 10%:", share(sectors))
    print(
        "- instructions within 10%:",
        share(lambda r, t: near(t.work.instructions, r["warp_instructions"])),
    )
    print("- registers, spills and shared memory exact:", share(resources))
    print("- with a fault, which none should have:", share(lambda row, trace: bool(trace.faults)))
    seconds = sorted(launch.seconds for launch in launches)
    print(
        f"- seconds for a call, with its tensors: median {statistics.median(seconds):.2f}, "
        f"99% under {np.quantile(seconds, 0.99):.2f}, longest {seconds[-1]:.2f}"
    )


def save(constants, unseen):
    held_out = []
    for hw, found in unseen.items():
        low, high = np.quantile(1 / np.array(found), [0.05, 0.95]).round(4).tolist()
        error = round(float(np.abs(np.array(found) - 1).mean()), 4)
        held_out.append(
            HeldOut(
                hardware=hw.name,
                timer="cold",
                rows=len(found),
                mean_abs_error=error,
                low=low,
                high=high,
            )
        )
    old = read_calibration(CALIBRATION)
    new = old.with_family(PROGRAMS, Fitted(constants=constants, held_out=tuple(held_out)))
    save_calibration(
        new.model_copy(update={"data": tuple(dict.fromkeys((*old.data, CREDIT)))}), CALIBRATION
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--more", type=Path)
    parser.add_argument("--liger", action="store_true")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--save", action="store_true", help="write the H100's calibration")
    options = parser.parse_args()
    if options.keep and options.keep.exists():
        own, more, liger = pickle.loads(options.keep.read_bytes())
    else:
        own = trace_rows(sorted(HERE.glob("*_kernels.py")), HERE / "h100.csv")
        more = (
            trace_rows([options.more / "launches.py"], options.more / "launches.csv")
            if options.more
            else []
        )
        liger = trace_rows([HERE / "liger.py"], HERE / "h100-liger.csv") if options.liger else []
        if options.keep:
            options.keep.write_bytes(pickle.dumps((own, more, liger)))
    constants = fit(own + more)
    unseen = left_out(own + more, lambda row: row["call"], on_h200(own, HERE / "h200.csv"))
    print("| Time | Launches | Mean error | Median |\n|---|--:|--:|--:|")
    print_errors("H100, new settings of known kernels", left_out(own + more, key_of)[H100])
    print_errors("H100, kernels left out", unseen[H100])
    print_errors("H200, kernels left out", unseen[H200])
    if liger:
        print_errors("H100, Liger", ratios(H100, liger, constants))
        print_errors(
            "H200, Liger", ratios(H200, on_h200(liger, HERE / "h200-liger.csv"), constants)
        )
    print_counts(own + more + liger)
    if options.save:
        save(constants, unseen)


if __name__ == "__main__":
    main()
