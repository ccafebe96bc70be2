"""Calibrated estimates for several chips."""

from hwperf.api.arguments import Quantity, Whole
from hwperf.api.estimates import matmul
from hwperf.basics.files import PathLike
from hwperf.basics.limits import MAX_CHUNKS, MAX_RANKS
from hwperf.basics.numerals import optional_count, parse_count
from hwperf.basics.units import parse_quantity
from hwperf.basics.words import ShapeLike, parse_choice
from hwperf.evaluate.calibration import lookup_for
from hwperf.evaluate.tables import parse_collective
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, HardwareLike, load
from hwperf.model import overlap as fusion
from hwperf.model.comm import CommEstimate, collective, estimate_comm


def comm(
    op: str,
    *,
    bytes: Quantity,
    ranks: Whole,
    nodes: Whole | None = None,
    hw: HardwareLike = DEFAULT_HARDWARE,
    calibration: PathLike | None = None,
) -> CommEstimate:
    """The time of a collective. `bytes` is the whole buffer, and `ranks` the total on all nodes."""
    chip = load(hw)
    case = collective(
        chip,
        parse_collective(op),
        parse_quantity(bytes, "B", "bytes"),
        parse_count(ranks, "ranks", MAX_RANKS, least=2),
        optional_count(nodes, "nodes", MAX_RANKS),
    )
    return estimate_comm(chip, case, lookup_for(chip, calibration)("collective"))


def overlap(
    pattern: str,
    shape: ShapeLike,
    *,
    ranks: Whole,
    nodes: Whole | None = None,
    hw: HardwareLike = DEFAULT_HARDWARE,
    dtype: object = None,
    comm_time: Quantity | None = None,
    chunks: Whole | None = None,
    comm_cores: Whole | None = None,
    calibration: PathLike | None = None,
) -> fusion.Overlap:
    """A collective fused with the MxNxK product that one rank computes.

    `comm_time` replaces the collective's estimate with a measured time. The best `chunks` and
    `comm_cores` are searched for unless given.
    """
    chip, pattern = load(hw), parse_choice(pattern, "pattern", fusion.PATTERNS)
    product = matmul(shape, hw=chip, dtype=dtype, timer="graph", calibration=calibration)
    exchange = comm(
        fusion.PATTERNS[pattern], bytes=fusion.exchanged_bytes(pattern, product.problem),
        ranks=ranks, nodes=nodes, hw=chip, calibration=calibration,
    )  # fmt: skip
    return fusion.overlap(
        pattern,
        product,
        exchange,
        None if comm_time is None else parse_quantity(comm_time, "s", "comm time"),
        optional_count(chunks, "chunks", MAX_CHUNKS),
        optional_count(comm_cores, "comm cores", chip.cores - 1, least=0),
    )
