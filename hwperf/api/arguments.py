"""Arguments that several functions share. Each may be text or a number."""

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.errors import InputError, quoted
from hwperf.basics.numerals import tidy
from hwperf.basics.units import parse_elements
from hwperf.basics.words import ShapeLike, parse_choice, parse_shape
from hwperf.calculators.tile.config import Layout, TileConfig
from hwperf.hardware.schema import Hardware
from hwperf.model.config import LAYOUTS, TIMERS, Matmul
from hwperf.model.roofline import OPERATIONS, Work, work_of

Whole = int | str
Quantity = float | str


def read_timer(timer: str) -> str:
    return parse_choice(timer, "timer", TIMERS)


def read_layout(layout: str) -> Layout:
    return parse_choice(layout, "layout", LAYOUTS)


def read_matmul(
    hw: Hardware,
    shape: ShapeLike,
    dtype: object,
    layout: str,
    timer: str,
    tile: TileConfig | None = None,
) -> Matmul:
    m, n, k = parse_shape(shape, "{value} is not a shape like 4096x4096x1024 (MxNxK)", (3,))
    return Matmul(m, n, k, hw.matmul_dtype(dtype), read_layout(layout), read_timer(timer), tile)


def read_work(hw: Hardware, op: str, dtype: object) -> Work:
    """`matmul:4096x4096x4096`, `add:2^24` and the like."""
    written, colon, sizes = tidy(op).partition(":")
    name = parse_choice(written, "operation", OPERATIONS)
    operation = OPERATIONS[name]
    form = f"{name}:{'x'.join(operation.sizes)}"
    if not colon:
        raise InputError(f"{quoted(op)} has no size; write {form}")
    element = hw.matmul_dtype(dtype) if operation.matrix else hw.elementwise_dtype(dtype)
    if len(operation.sizes) == 1:
        return work_of(name, (parse_elements(sizes, DTYPE_BYTES[element], name),), element)
    return work_of(
        name,
        parse_shape(sizes, f"{{value}} is not the sizes of {form}", (len(operation.sizes),)),
        element,
    )
