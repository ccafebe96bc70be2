"""The recorded times, as calls that can be tuned again without a GPU."""

import csv
import gzip
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import torch

from benchmarks.tuning.subjects import FP32, SUBJECTS, USUAL, WARPS, Launch, New, Subject, tiles
from hwperf.basics.groups import grouped
from hwperf.tuning.call import KernelCall
from hwperf.tuning.posterior import Outcome

FOLDER = Path(__file__).parent
# No constant of hwperf.tuning was chosen by looking at these.
HELD_OUT = (
    "int8_weights_nn", "int8_both", "weight_gradient", "gated", "key_gradients", "chunk_states",
    "blur", "log_sum_exp", "convolution",
)  # fmt: skip


def _swiglu(new: New, m: int, n: int, k: int) -> Launch:
    return tiles(m, n), (new(m, k), new(n, k), new(n, k), new(m, n), m, n, k)


def _block_fp8(new: New, m: int, n: int, k: int) -> Launch:
    operands = (new(side, k, dtype=torch.float8_e4m3fn) for side in (m, n))
    scales = (new(rows, k // 128, dtype=FP32) for rows in (m, n // 128))
    return tiles(m, n), (*operands, new(m, n), *scales, m, n, k)


def _attention(new: New, heads: int, length: int, width: int) -> Launch:
    tensors = (new(heads, length, width) for _ in range(4))
    return lambda c: (length // c["BLOCK_M"], heads), (*tensors, length, width)


def _by_signature(arguments: str, launch: Any, choices: Any) -> Subject:
    return Subject(SimpleNamespace(arg_names=arguments.split()), launch, (), choices)


_SIDES = dict.fromkeys(("BLOCK_M", "BLOCK_N"), (32, 64, 128, 256))
_TILES = {name: USUAL[name] for name in ("BLOCK_M", "BLOCK_N", "BLOCK_K")}
_GROUPED = {**_TILES, "GROUP_M": (8,), **WARPS, "num_stages": (2, 3, 4)}
# Of the kernels in h100-others.csv.gz, only the signatures are here.
RECORDED = SUBJECTS | {
    "swiglu": _by_signature("a gate up out M N K", _swiglu, _GROUPED),
    "block_fp8": _by_signature("a b out a_scale b_scale M N K", _block_fp8, _GROUPED),
    "attention": _by_signature(
        "q k v out SEQ HEAD_DIM", _attention, {**_SIDES, **WARPS, "num_stages": (1, 2, 3, 4)}
    ),
}


@dataclass(frozen=True)
class Recorded:
    kernel: str
    shape: str
    call: KernelCall
    outcomes: list[Outcome]

    def share_of_the_best(self, places: list[int]) -> float:
        """The speed of the fastest of these, over that of the fastest of all."""
        speeds = [1 / outcome.time_s if outcome.time_s else 0 for outcome in self.outcomes]
        return max(speeds[index] for index in places) / max(speeds)


def _outcome(row: dict[str, str]) -> Outcome:
    counts = (int(row[name]) if row[name] else None for name in ("shared_bytes", "regs", "spills"))
    return Outcome(float(row["time_us"]) / 1e6 if row["time_us"] else None, *counts)


def _recorded(kernel: str, shape: str, rows: list[dict[str, str]]) -> Recorded:
    subject = RECORDED[kernel]
    grid, arguments = subject.launch_on("meta", shape)
    named = dict(zip(subject.kernel.arg_names, arguments, strict=False))
    values = (map(int, row["settings"].split()) for row in rows)
    configs = [dict(zip(subject.choices, one, strict=True)) for one in values]
    return Recorded(
        kernel, shape, KernelCall(named | {"grid": grid}, configs), list(map(_outcome, rows))
    )


def recordings(*paths: Path) -> list[Recorded]:
    """By default, those in this folder."""
    rows: list[dict[str, str]] = []
    for path in paths or sorted(FOLDER.glob("*.csv.gz")):
        with gzip.open(path, "rt", newline="") as file:
            rows += csv.DictReader(file)
    cases = grouped(rows, lambda row: (row["kernel"], row["shape"]))
    return [_recorded(kernel, shape, own) for (kernel, shape), own in cases.items()]
