"""Commands about several chips."""

from typing import Annotated

from hwperf.api import network
from hwperf.cli.options import (
    Answer,
    Calibration,
    Dtype,
    Hw,
    Nodes,
    Ranks,
    Text,
    chip_of,
    command,
    one_shape,
    plot_of,
)
from hwperf.cli.parameters import argument, option
from hwperf.model.comm import OPS
from hwperf.model.overlap import PATTERNS
from hwperf.report.views import comm, overlap


@command("explain", "plot")
def comm_command(
    op: Annotated[str, argument("OP", ", ".join(OPS) + ".")],
    bytes: Annotated[list[str], option("SIZE", "The whole buffer. May be repeated.")],
    ranks: Ranks,
    nodes: Nodes = None,
    hw: Hw = None,
    calibration: Calibration = None,
) -> Answer:
    """Estimate a collective, within a node or across nodes."""
    chip = chip_of(hw)
    results = [
        network.comm(op, bytes=size, ranks=ranks, nodes=nodes, hw=chip, calibration=calibration)
        for size in bytes
    ]
    return Answer(comm.view(results), plot_of("estimates.bus_bandwidth", results))


@command("explain", "plot")
def overlap_command(
    pattern: Annotated[str, argument("PATTERN", ", ".join(PATTERNS) + ".")],
    size: Annotated[list[str], argument("MxNxK", "The product that one rank computes.")],
    ranks: Ranks,
    nodes: Nodes = None,
    comm_time: Annotated[
        Text, option("TIME", "The collective's measured time, like 437us.")
    ] = None,
    chunks: Annotated[Text, option("N", "Chunks. [default: the best count]")] = None,
    comm_cores: Annotated[Text, option("N", "Cores that copy. [default: the best count]")] = None,
    hw: Hw = None,
    dtype: Dtype = None,
    calibration: Calibration = None,
) -> Answer:
    """What fusing a collective with a matmul gains or loses."""
    result = network.overlap(
        pattern, one_shape(size), ranks=ranks, nodes=nodes, hw=chip_of(hw), dtype=dtype,
        comm_time=comm_time, chunks=chunks, comm_cores=comm_cores, calibration=calibration,
    )  # fmt: skip
    return Answer(overlap.view(result), plot_of("estimates.timeline", result))
