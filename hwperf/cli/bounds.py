"""Commands that need a data sheet alone."""

import sys
from collections.abc import Sequence
from typing import Annotated

from hwperf.api import bounds
from hwperf.basics.errors import InputError
from hwperf.basics.words import join_spaced_shapes
from hwperf.cli.options import (
    Answer,
    Calibration,
    Chips,
    Dtype,
    Hw,
    Layout,
    Stages,
    Text,
    Tile,
    Warps,
    Words,
    chip_of,
    chips_of,
    command,
    plot_of,
)
from hwperf.cli.parameters import argument, option, switch
from hwperf.hardware.schema import Hardware
from hwperf.model.roofline import Ridge
from hwperf.report.output import warn
from hwperf.report.result import Results
from hwperf.report.views import roofline

LECTURE_TILES = ("64x64", "128x128", "128x256", "256x256")


@command("explain", "plot")
def peak_command(
    names: Chips = None,
    hw: Hw = None,
    dtype: Dtype = None,
    clock: Annotated[Text, option("RATE", "Replace the rated clocks, like 1.83GHz.")] = None,
    sparse: Annotated[bool, switch("With 2:4 sparsity.")] = False,
) -> Answer:
    """Peak FLOP/s from a chip's parts, beside the published figure."""
    chips = chips_of(names, hw)
    peaks = [
        p for chip in chips for p in bounds.peak(chip, dtype=dtype, clock=clock, sparse=sparse)
    ]
    return Answer(Results(peaks).report())


def _plotted_ridges(chips: Sequence[Sequence[Ridge]], dtype: Text) -> list[Ridge]:
    """DRAM's roofs in the dtype asked for; else the usual matrix one, and fp32 if there is room."""

    def usual(r: Ridge) -> bool:
        if r.peak.unit == "matrix":
            return r.peak.dtype == r.peak.hardware.matmul_dtype()
        return r.peak.dtype == "fp32" and len(chips) <= 2

    return [r for ridges in chips for r in ridges if r.level == "dram" and (dtype or usual(r))]


def _recordings(names: Words, chip: Hardware) -> list[object]:
    if not names:
        return []
    from hwperf.cli.recordings import labelled_rows

    return [labelled_rows(name, chip) for name in names]


@command("explain", "plot")
def roofline_command(
    names: Chips = None,
    hw: Hw = None,
    op: Annotated[
        Words,
        option(
            "OP:SIZES",
            "add:N, gate:N, matmul:MxNxK, softmax:RxC, rmsnorm:RxC, attention:BxHxSxD or "
            "causal-attention:BxHxSxD. May be repeated.",
        ),
    ] = None,
    flops: Annotated[Text, option("N", "Raw work, with --bytes.")] = None,
    bytes: Annotated[Text, option("SIZE", "Raw traffic, with --flops.")] = None,
    time: Annotated[Words, option("TIME", "A measured time, like 25us; one for each op.")] = None,
    dtype: Dtype = None,
    measured: Annotated[Words, option("FILE", "A recording whose rows the plot shows.")] = None,
) -> Answer:
    """Ridge points, or the datasheet bound of some work."""
    chips = chips_of(names, hw)
    points = _recordings(measured, chips[0])
    works: list[dict[str, Text]] = [{"op": name} for name in op or ()]
    works += [{"flops": flops, "bytes": bytes}] * ((flops, bytes) != (None, None))
    if time and len(time) != len(works):
        raise InputError("Give one --time for each --op, or for --flops and --bytes")
    if not works:
        by_chip = [bounds.ridges(chip, dtype=dtype) for chip in chips]
        roofs = _plotted_ridges(by_chip, dtype)
        return Answer(roofline.ridge_view(by_chip), plot_of("bounds.roofline", roofs, [], points))
    results = [
        bounds.roofline(hw=chip, dtype=dtype, time=time[index] if time else None, **work)
        for chip in chips
        for index, work in enumerate(works)
    ]
    if not sys.stdout.isatty():  # on a terminal, the table's own notes show them
        for warning in roofline.warnings(results):
            warn(warning)
    roofs = [result.ridge for result in results]
    return Answer(roofline.view(results), plot_of("bounds.roofline", roofs, results, points))


@command("explain", "plot")
def energy_command(
    names: Chips = None,
    hw: Hw = None,
    node: Annotated[str, option("45nm|7nm|FILE", "The process. [default: 45nm]")] = "45nm",
    op: Annotated[
        Text, option("OP:SIZES", "A whole kernel instead: add:N or matmul:MxNxK.")
    ] = None,
    dtype: Dtype = None,
    tile: Tile = None,
    calibration: Calibration = None,
) -> Answer:
    """Energy of a multiply-add by instruction, or of a whole kernel."""
    chip = chip_of(hw, names)
    if op is None:
        if (dtype, tile, calibration) != (None, None, None):
            raise InputError(
                "--dtype, --tile and --calibration describe a kernel; give it with --op"
            )
        results = bounds.energy(chip, node=node)
        return Answer(results.report())
    from hwperf.api.estimates import kernel_energy as estimate
    from hwperf.report.views import kernel_energy

    result = estimate(op, hw=chip, dtype=dtype, tile=tile, calibration=calibration)
    return Answer(kernel_energy.view(result), plot_of("estimates.energy_parts", result))


@command("explain")
def tile_command(
    tiles: Annotated[Words, argument("TILE", "BMxBN or BMxBNxBK; BK defaults to 64.")] = None,
    hw: Hw = None,
    dtype: Dtype = None,
    stages: Stages = None,
    warps: Warps = None,
    layout: Layout = "nn",
) -> Answer:
    """What a matmul tile reuses, and whether it fits."""
    chip = chip_of(hw)
    results = [
        bounds.tile(shape, hw=chip, dtype=dtype, stages=stages, warps=warps, layout=layout)
        for shape in join_spaced_shapes(tiles or LECTURE_TILES)
    ]
    return Answer(Results(results).report())


@command("explain", "plot")
def launch_command(
    block: Annotated[str, option("X[,Y,Z]", "Threads in a block.")],
    grid: Annotated[Text, option("X[,Y,Z]", "Blocks. [default: enough for --elements]")] = None,
    elements: Annotated[Text, option("N", "Elements to cover, one a thread.")] = None,
    regs: Annotated[str, option("N", "Registers a thread. [default: 32]")] = "32",
    shared: Annotated[str, option("SIZE", "Shared memory a block. [default: 0]")] = "0",
    block_index: Annotated[Text, option("X[,Y,Z]", "The block to locate. [default: last]")] = None,
    thread_index: Annotated[
        Text, option("X[,Y,Z]", "The thread to locate. [default: last]")
    ] = None,
    hw: Hw = None,
) -> Answer:
    """Check a grid and block, and find their occupancy."""
    result = bounds.launch(
        block, hw=chip_of(hw), grid=grid, elements=elements, regs=regs, shared=shared,
        block_index=block_index, thread_index=thread_index,
    )  # fmt: skip
    return Answer(result.report())
