"""Commands that estimate a kernel's time on one chip."""

from typing import Annotated

from typer import Argument, Option

import hwperf
from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.basics.words import join_spaced_shapes
from hwperf.cli.answer import Answer
from hwperf.cli.options import (
    Block,
    Calibration,
    Dtype,
    Explain,
    Export,
    Format,
    Hw,
    Layout,
    Plot,
    Shapes,
    Stages,
    Text,
    Tile,
    Timer,
    Warps,
    Words,
    chip_of,
    one_shape,
)


def _cases(words: Words, file: Text, example: str) -> list[str] | str:
    if bool(words) == (file is not None):
        raise InputError(_("Give either sizes like {example}, or --shapes FILE", example=example))
    return join_spaced_shapes(words or ()) if file is None else file


def estimate(
    ops: Annotated[
        Words, Argument(metavar="OP:SIZES", help=_("Like matmul:4096x4096x4096 or add:2^24."))
    ] = None,
    *,
    shapes: Shapes = None,
    hw: Hw = None,
    dtype: Dtype = None,
    layout: Layout = "nn",
    timer: Timer = "cold",
    calibration: Calibration = None,
    explain: Explain = False,
    form: Format = "table",
    export: Export = None,
    plot: Plot = None,
) -> None:
    answer, chip = Answer(form, export, plot, explain=explain), chip_of(hw)
    result = hwperf.estimate(
        *join_spaced_shapes(ops or ()),
        shapes=shapes,
        hw=chip,
        dtype=dtype,
        layout=layout,
        timer=timer,
        calibration=calibration,
    )
    answer.give(result.report())


def matmul(
    sizes: Annotated[Words, Argument(metavar="MxNxK", help=_("C[M,N] = A[M,K] @ B[K,N]."))] = None,
    *,
    shapes: Shapes = None,
    tile: Tile = None,
    stages: Stages = None,
    warps: Warps = None,
    hw: Hw = None,
    dtype: Dtype = None,
    layout: Layout = "nn",
    timer: Timer = "cold",
    calibration: Calibration = None,
    explain: Explain = False,
    form: Format = "table",
    export: Export = None,
    plot: Plot = None,
) -> None:
    answer, chip = Answer(form, export, plot, explain=explain), chip_of(hw)
    cases = _cases(sizes, shapes, "4096x4096x4096")
    results = hwperf.matmuls(
        cases,
        hw=chip,
        dtype=dtype,
        tile=tile,
        stages=stages,
        warps=warps,
        layout=layout,
        timer=timer,
        calibration=calibration,
    )
    answer.give(results.report())


def add(
    sizes: Annotated[
        Words, Argument(metavar="N", help=_("Elements, like 2^24, or one array's bytes."))
    ] = None,
    *,
    shapes: Shapes = None,
    block: Block = None,
    no_multibuffer: Annotated[
        bool, Option("--no-multibuffer", help=_("Ascend: keep one copy of each block."))
    ] = False,
    hw: Hw = None,
    dtype: Dtype = None,
    timer: Timer = "cold",
    calibration: Calibration = None,
    explain: Explain = False,
    form: Format = "table",
    export: Export = None,
    plot: Plot = None,
) -> None:
    from hwperf.api.estimates import adds

    answer, chip = Answer(form, export, plot, explain=explain), chip_of(hw)
    cases = _cases(sizes, shapes, "2^24")
    results = adds(
        cases,
        hw=chip,
        dtype=dtype,
        block=block,
        timer=timer,
        multibuffer=not no_multibuffer,
        calibration=calibration,
    )
    answer.give(results.report())


def tune(
    size: Annotated[list[str], Argument(metavar="MxNxK", help=_("C[M,N] = A[M,K] @ B[K,N]."))],
    *,
    top: Annotated[str, Option(metavar="N", help=_("How many to list."))] = "5",
    triton: Annotated[bool, Option("--triton", help=_("Print triton.Config lines."))] = False,
    tuned: Annotated[bool, Option("--tuned", help=_("Rank hwperf's Hopper kernels."))] = False,
    hw: Hw = None,
    dtype: Dtype = None,
    layout: Layout = "nn",
    timer: Timer = "cold",
    calibration: Calibration = None,
    explain: Explain = False,
    form: Format = "table",
    export: Export = None,
) -> None:
    from hwperf.ops.matmul import tune_view

    answer, chip = Answer(form, export, explain=explain), chip_of(hw)
    if triton and tuned:
        raise InputError(_("--triton lists configurations of a plain kernel; leave out --tuned"))
    results = hwperf.tune(
        one_shape(size),
        hw=chip,
        dtype=dtype,
        top=top,
        layout=layout,
        timer=timer,
        tuned=tuned,
        calibration=calibration,
    )
    report = tune_view.report(results)
    lines = "\n".join(f"{row['config']}," for row in report.rows)
    answer.give(report, instead_of_table=lines if triton else None)
