"""What follows from a data sheet alone. Nothing here imports numpy."""

from hwperf.api.arguments import Quantity, Whole, read_layout, read_tile, read_work
from hwperf.basics.errors import InputError
from hwperf.basics.limits import MAX_DIMENSION, MAX_ELEMENTS
from hwperf.basics.numerals import parse_count
from hwperf.basics.units import parse_elements, parse_quantity
from hwperf.basics.words import ShapeLike, parse_shape
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, HardwareLike, load
from hwperf.hardware.energy import load_instructions, load_node
from hwperf.model import launch as launches
from hwperf.model import roofline as roofs
from hwperf.model.instruction_energy import InstructionEnergy, instruction_energy
from hwperf.model.peak import Peak, peaks
from hwperf.model.result import Results
from hwperf.model.tile import TileAnalysis, analyse_tile

_SLOWEST_CLOCK_HZ = 1e6


def peak(
    hw: HardwareLike = DEFAULT_HARDWARE,
    *,
    dtype: object = None,
    clock: Quantity | None = None,
    sparse: bool = False,
) -> Results[Peak]:
    """The peak of each unit in each dtype, or in one. `clock` replaces the rated clocks."""
    chip = load(hw)
    clock_hz = None if clock is None else parse_quantity(clock, "Hz", "clock")
    if clock_hz is not None and clock_hz < _SLOWEST_CLOCK_HZ:
        raise InputError(f"clock: {clock} is under 1 MHz; give it a unit, like 1.83GHz")
    return Results(peaks(chip, None if dtype is None else chip.supported(dtype), clock_hz, sparse))


def ridges(hw: HardwareLike = DEFAULT_HARDWARE, *, dtype: object = None) -> Results[roofs.Ridge]:
    chip = load(hw)
    return Results(roofs.ridges(chip, None if dtype is None else chip.supported(dtype)))


def roofline(
    op: str | None = None,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    flops: Quantity | None = None,
    bytes: Quantity | None = None,
    time: Quantity | None = None,
) -> roofs.Roofline:
    """The datasheet bound of `op`, like "matmul:4096x4096x4096", or of raw `flops` and `bytes`.

    A measured `time` adds the share of the roof that it achieved.
    """
    chip = load(hw)
    if op is not None and flops is None and bytes is None:
        work = read_work(chip, op, dtype)
    elif op is None and flops is not None and bytes is not None:
        counts = parse_quantity(flops, "FLOP", "flops"), parse_quantity(bytes, "B", "bytes")
        work = roofs.Work("given work", chip.matmul_dtype(dtype), *counts)
    else:
        raise InputError("Give an operation, or both flops and bytes")
    return roofs.roofline(chip, work, None if time is None else parse_quantity(time, "s", "time"))


def energy(
    hw: HardwareLike = DEFAULT_HARDWARE, *, node: str = "45nm"
) -> Results[InstructionEnergy]:
    """The teaching estimate of energy per multiply-add, for each instruction."""
    chip, process = load(hw), load_node(str(node))
    return Results(instruction_energy(chip, each, process) for each in load_instructions())


def tile(
    tile: ShapeLike,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    stages: Whole | None = None,
    warps: Whole | None = None,
    layout: str = "nn",
) -> TileAnalysis:
    """What a matmul tile reuses, what it occupies, and whether it launches."""
    chip = load(hw)
    config = read_tile(tile, stages, warps)
    return analyse_tile(chip, config, chip.matmul_dtype(dtype), read_layout(layout))


def _dims(value: ShapeLike, what: str, least: int = 1) -> launches.Dims:
    sides = parse_shape(
        value,
        f"{{value}} is not a {what} like X, X,Y or X,Y,Z",
        (1, 2, 3),
        most=MAX_ELEMENTS,
        least=least,
    )
    return (*sides, least, least)[:3]


def launch(
    block: ShapeLike,
    *,
    hw: HardwareLike = DEFAULT_HARDWARE,
    grid: ShapeLike | None = None,
    elements: Whole | None = None,
    regs: Whole = 32,
    shared: Quantity = 0,
    block_index: ShapeLike | None = None,
    thread_index: ShapeLike | None = None,
) -> launches.Launch:
    """A launch's limits, waves and occupancy. `regs` is for one thread, `shared` for one block."""
    shared_bytes = parse_quantity(shared, "B", "shared", zero=True)
    return launches.launch(
        load(hw),
        _dims(block, "block"),
        None if grid is None else _dims(grid, "grid"),
        None if elements is None else parse_elements(elements, 4, "elements"),
        parse_count(regs, "regs", MAX_DIMENSION),
        parse_count(round(shared_bytes), "shared", MAX_ELEMENTS, least=0),
        None if block_index is None else _dims(block_index, "block index", 0),
        None if thread_index is None else _dims(thread_index, "thread index", 0),
    )
