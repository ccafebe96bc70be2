"""Commands that estimate a kernel's time on one chip."""

from typing import Annotated

from hwperf.api import estimates
from hwperf.basics.errors import InputError
from hwperf.basics.words import join_spaced_shapes
from hwperf.cli.options import (
    Answer,
    Block,
    Calibration,
    Dtype,
    Hw,
    Layout,
    Shapes,
    Stages,
    Text,
    Tile,
    Timer,
    Warps,
    Words,
    chip_of,
    command,
    one_shape,
    plot_of,
)
from hwperf.cli.parameters import argument, option, switch
from hwperf.report.views import add, matmul


def _cases(words: Words, file: Text, example: str) -> list[str] | str:
    if bool(words) == (file is not None):
        raise InputError(f"Give either {example} or --shapes FILE")
    return join_spaced_shapes(words or ()) if file is None else file


@command("explain", "plot")
def matmul_command(
    sizes: Annotated[Words, argument("MxNxK", "C[M,N] = A[M,K] @ B[K,N].")] = None,
    shapes: Shapes = None,
    tile: Tile = None,
    stages: Stages = None,
    warps: Warps = None,
    hw: Hw = None,
    dtype: Dtype = None,
    layout: Layout = "nn",
    timer: Timer = "cold",
    calibration: Calibration = None,
) -> Answer:
    """Estimate a matmul: the vendor library's, or a Triton tile's."""
    chip = chip_of(hw)
    results = estimates.matmuls(
        _cases(sizes, shapes, "a shape like 4096x4096x4096"), hw=chip, dtype=dtype, tile=tile,
        stages=stages, warps=warps, layout=layout, timer=timer, calibration=calibration,
    )  # fmt: skip
    if len(results) > 1:
        return Answer(matmul.view(results), plot_of("estimates.matmul_rates", results))
    return Answer(matmul.view(results), plot_of("estimates.sawtooth", results[0]))


@command("explain", "plot")
def add_command(
    sizes: Annotated[Words, argument("N", "Elements, like 2^24, or one array's bytes.")] = None,
    shapes: Shapes = None,
    block: Block = None,
    no_multibuffer: Annotated[bool, switch("Ascend: keep one copy of each block.")] = False,
    hw: Hw = None,
    dtype: Dtype = None,
    timer: Timer = "cold",
    calibration: Calibration = None,
) -> Answer:
    """Estimate a vector add: torch's, or a Triton block's."""
    results = estimates.adds(
        _cases(sizes, shapes, "a size like 2^24"), hw=chip_of(hw), dtype=dtype, block=block,
        timer=timer, multibuffer=not no_multibuffer, calibration=calibration,
    )  # fmt: skip
    return Answer(add.view(results), plot_of("estimates.bandwidth", results))


@command("explain")
def tune_command(
    size: Annotated[list[str], argument("MxNxK", "C[M,N] = A[M,K] @ B[K,N].")],
    top: Annotated[str, option("N", "How many to list. [default: 5]")] = "5",
    triton: Annotated[bool, switch("Print triton.Config lines.")] = False,
    tuned: Annotated[bool, switch("Rank hwperf's Hopper kernels.")] = False,
    hw: Hw = None,
    dtype: Dtype = None,
    layout: Layout = "nn",
    timer: Timer = "cold",
    calibration: Calibration = None,
) -> Answer:
    """The fastest Triton matmul configurations that fit."""
    if triton and tuned:
        raise InputError("--triton lists configurations of a plain kernel; leave out --tuned")
    results = estimates.tune(
        one_shape(size), hw=chip_of(hw), dtype=dtype, top=top, layout=layout, timer=timer,
        tuned=tuned, calibration=calibration,
    )  # fmt: skip
    report = matmul.tune_view(results)
    lines = "\n".join(f"{row['config']}," for row in report.rows)
    return Answer(report, text=lines if triton else None)
