"""The error of attention, row operations and convolutions, on each set of rows by itself.

    python benchmarks/operations.py PUBLIC

`hwperf calibrate` reports by family, over all its files. This makes the same four-fold fits, and
reports by file. PUBLIC is a folder of others' measurements, which docs/accuracy.md describes.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from calibrations import RECIPES, SPECS, TIMER

import hwperf
from hwperf.api.measurements import open_files
from hwperf.basics.groups import grouped
from hwperf.calibration.borrowing import lookup_for
from hwperf.calibration.files import read_prior
from hwperf.calibration.fit import calibrate
from hwperf.calibration.scoring import Comparison, compare, score

TOPICS = ("attention", "rows", "softmax", "elementwise", "reduction", "conv", "grouped")
LONG_S = 1e-4


def kind(c: Comparison) -> str:
    if c.problem.op != "attention":
        return c.problem.op
    return (
        c.problem.phase if c.row.implementation.provider == "torch" else c.row.implementation.name
    )


def show(name: str, rows: Sequence[Comparison]) -> None:
    kinds = grouped(rows, kind)
    for what, own in (kinds | {"all": rows} if len(kinds) > 1 else kinds).items():
        s = score(own)
        errors = f"{s.mean_abs_error:6.1%}, datasheet {s.datasheet_mean_abs_error:4.0%}"
        print(f"{name:38}{what:12}{s.rows_scored:6,} rows {errors}", flush=True)


def main(public: str) -> None:
    for recipe in (RECIPES[name] for name in ("h100", "a100", "b200")):
        hw, files = hwperf.load(recipe.hw), recipe.files(Path(public))
        names = [file for file in files if any(topic in Path(file).name for topic in TOPICS)]
        by_name = {Path(name).name: open_files([name], hw, timer=TIMER).rows for name in names}
        sources = {id(row): name for name, rows in by_name.items() for row in rows}
        prior = read_prior(SPECS / "priors" / f"{recipe.prior}.yaml") if recipe.prior else None
        fit = calibrate(hw, [row for rows in by_name.values() for row in rows], [], prior)
        for name, rows in grouped(fit.held_out, lambda c, of=sources: of[id(c.row)]).items():
            show(name, rows)
    hw, (recording,) = open_files(["h200-attention-sweep"], None)
    compared = compare(hw, recording.rows, lookup_for(hw))
    show("h200-attention-sweep", compared)
    libraries = (c for c in compared if c.row.implementation.provider == "torch")
    show("h200-attention-sweep, above 100 us", [c for c in libraries if c.measured > LONG_S])


if __name__ == "__main__":
    main(sys.argv[1])
