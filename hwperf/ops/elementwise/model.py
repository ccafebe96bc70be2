"""torch's elementwise kernels. Only contiguous arrays of one dtype are loaded as vectors."""

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family
from hwperf.ops.add.model import ADD
from hwperf.ops.common.memory_bound import (
    MEMORY_BOUND_CONSTANTS,
    THREAD_CONSTANTS,
    BlockPlan,
    MemoryBoundPredictor,
    launched_blocks,
)
from hwperf.ops.common.problem import Implementation
from hwperf.ops.elementwise.problem import AccessPattern, Elementwise, ElementwiseCase

_THREADS = 128


def _family(name: str, title: str) -> Family:
    fitted = (
        *THREAD_CONSTANTS,
        "launch_cold_s",
        "launch_graph_s",
        "dispatch_cycles",
        "pipe_overlap",
    )
    return Family(
        name=name, title=title, constants=MEMORY_BOUND_CONSTANTS, fitted=fitted, parent=ADD
    )


VECTORISED = _family("elementwise-contiguous", N_("contiguous elementwise"))
INDEXED = _family("elementwise-strided", N_("strided elementwise"))
TRANSPOSING = _family("elementwise-transposed", N_("transposing elementwise"))
CONVERTING = _family("elementwise-converting", N_("converting elementwise"))
FAMILIES = (VECTORISED, INDEXED, TRANSPOSING, CONVERTING)


def _kernel(p: Elementwise) -> tuple[Family, int]:
    """Its family, and the elements of a thread."""
    if p.pattern is AccessPattern.CONTIGUOUS:
        return (CONVERTING, 4) if p.converts else (VECTORISED, 8)
    family = TRANSPOSING if p.pattern is AccessPattern.TRANSPOSED else INDEXED
    return family, 2 if p.out_element_bytes >= 4 else 4


class ElementwisePredictor(MemoryBoundPredictor[Elementwise, Implementation]):
    @staticmethod
    def plan_for(hw: Hardware, case: ElementwiseCase) -> BlockPlan:
        p = case.problem
        family, each = _kernel(p)
        return BlockPlan(
            family=family,
            blocks=launched_blocks(hw, ceil_div(p.n, _THREADS * each)),
            threads=_THREADS,
            steps=each * (p.inputs > 0),
            elements=p.n,
            read_bytes=p.read_bytes,
        )
