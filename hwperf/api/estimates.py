"""Calibrated estimates for one chip."""

import os
from collections.abc import Iterable
from dataclasses import replace

from hwperf.api.arguments import Whole, read_layout, read_matmul, read_timer, read_work
from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.errors import InputError
from hwperf.basics.files import PathLike
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.numerals import optional_count, parse_count
from hwperf.basics.units import parse_elements
from hwperf.basics.words import ShapeLike
from hwperf.calculators.tile.config import optional_tile
from hwperf.evaluate.calibration import lookup_for
from hwperf.evaluate.records import Record
from hwperf.evaluate.tables import Defaults, read_shapes
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, HardwareLike, load
from hwperf.model import tune as tuning
from hwperf.model.config import Matmul
from hwperf.model.elementwise import Stream, StreamEstimate, estimate_streams
from hwperf.model.kernel_energy import KernelEnergy, activity_of
from hwperf.model.kernel_energy import kernel_energy as price_kernel
from hwperf.model.matmul import MatmulEstimate, estimate_matmuls
from hwperf.model.result import Results


def matmuls(
    shapes: Iterable[ShapeLike] | PathLike,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    tile: ShapeLike | None = None,
    stages: Whole | None = None,
    warps: Whole | None = None,
    layout: str = "nn",
    timer: str = "cold",
    calibration: PathLike | None = None,
) -> Results[MatmulEstimate]:
    """`matmul` for many shapes, or for a CSV file of them, whose columns override the arguments."""
    chip, config = load(hw), optional_tile(tile, stages, warps)

    def problem(row: Record) -> Matmul:
        return replace(row.matmul(), tile=config) if config and not row.bm else row.matmul()

    if isinstance(shapes, str | os.PathLike):
        defaults = Defaults(chip, read_timer(timer), read_layout(layout), chip.matmul_dtype(dtype))
        problems = read_shapes(shapes, "matmul", defaults, problem)
    else:
        problems = [read_matmul(chip, shape, dtype, layout, timer, config) for shape in shapes]
    return Results(estimate_matmuls(chip, problems, lookup_for(chip, calibration)))


def matmul(
    shape: ShapeLike,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    tile: ShapeLike | None = None,
    stages: Whole | None = None,
    warps: Whole | None = None,
    layout: str = "nn",
    timer: str = "cold",
    calibration: PathLike | None = None,
) -> MatmulEstimate:
    """The time of an MxNxK matmul: the vendor library's, or a Triton kernel's with that `tile`."""
    return matmuls(
        [shape], hw=hw, dtype=dtype, tile=tile, stages=stages, warps=warps, layout=layout,
        timer=timer, calibration=calibration,
    )[0]  # fmt: skip


def adds(
    sizes: Iterable[Whole] | PathLike,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    block: Whole | None = None,
    timer: str = "cold",
    multibuffer: bool = True,
    calibration: PathLike | None = None,
) -> Results[StreamEstimate]:
    chip, timer = load(hw), read_timer(timer)
    element, given = chip.elementwise_dtype(dtype), optional_count(block, "block", MAX_DIMENSION)

    def stream(row: Record) -> Stream:
        return replace(row.stream(), block=row.block or given, multibuffer=multibuffer)

    if isinstance(sizes, str | os.PathLike):
        streams = read_shapes(sizes, "elementwise", Defaults(chip, timer, dtype=element), stream)
    else:
        counts = (parse_elements(size, DTYPE_BYTES[element]) for size in sizes)
        streams = [Stream(n, element, given, timer, multibuffer) for n in counts]
    return Results(estimate_streams(chip, streams, lookup_for(chip, calibration)("elementwise")))


def add(
    n: Whole,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    block: Whole | None = None,
    timer: str = "cold",
    multibuffer: bool = True,
    calibration: PathLike | None = None,
) -> StreamEstimate:
    """The time to add vectors of `n` elements: torch's, or a Triton kernel's with that `block`."""
    return adds(
        [n], hw=hw, dtype=dtype, block=block, timer=timer, multibuffer=multibuffer,
        calibration=calibration,
    )[0]  # fmt: skip


def tune(
    shape: ShapeLike,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    top: Whole = 5,
    layout: str = "nn",
    timer: str = "cold",
    tuned: bool = False,
    calibration: PathLike | None = None,
) -> Results[MatmulEstimate]:
    """The best Triton configurations that fit, fastest first. `tuned` ranks the Hopper kernels'."""
    chip, count = load(hw), parse_count(top, "top", MAX_DIMENSION)
    problem = read_matmul(chip, shape, dtype, layout, timer)
    if tuned and not tuning.has_tuned_path(chip, problem):
        raise InputError(
            "The tuned kernels need Hopper, a 16-bit dtype, and N and K divisible by 8"
        )
    space = (
        tuning.tuned_space(chip, problem)
        if tuned
        else tuning.plain_space(chip, problem.dtype, problem.layout)
    )
    ranked = tuning.rank(chip, problem, space, lookup_for(chip, calibration))
    if not ranked:
        raise InputError(f"No tile fits the {chip.shared.name} of {chip.name}")
    return Results(ranked[:count])


def kernel_energy(
    op: str,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    tile: ShapeLike | None = None,
    calibration: PathLike | None = None,
) -> KernelEnergy:
    chip = load(hw)
    work = read_work(chip, op, dtype)
    name, sizes = work.name.split(":")
    estimate: MatmulEstimate | StreamEstimate
    if name == "matmul":
        estimate = matmul(
            sizes, hw=chip, dtype=work.dtype, tile=tile, timer="graph", calibration=calibration
        )
    elif name == "add" and tile is None:
        estimate = add(sizes, hw=chip, dtype=work.dtype, timer="graph", calibration=calibration)
    else:
        raise InputError("A kernel's energy is modelled for add:N, and for matmul:MxNxK by tile")
    if (activity := activity_of(estimate)) is None:
        raise InputError(f"Tile {tile} does not fit {chip.name}; `hwperf tile` says why")
    return price_kernel(chip, activity, lookup_for(chip, calibration)("energy"))
