"""The plans of torch's elementwise kernels. Vector loads need contiguous data of one dtype."""

from hwperf.basics.arithmetic import ceil_div
from hwperf.basics.messages import N_
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family
from hwperf.ops.add.model import ADD
from hwperf.ops.common.memory_bound import (
    BlockPlan,
    MemoryBoundPredictor,
    launched_blocks,
    variant_of,
)
from hwperf.ops.common.problem import Implementation
from hwperf.ops.elementwise.problem import AccessPattern, Elementwise, ElementwiseCase

_THREADS = 128
_FITTED = ("launch_cold_s", "launch_graph_s", "dispatch_cycles", "pipe_overlap")
VECTORISED = variant_of(ADD, "elementwise-contiguous", N_("contiguous elementwise"), _FITTED)
INDEXED = variant_of(ADD, "elementwise-strided", N_("strided elementwise"), _FITTED)
TRANSPOSING = variant_of(ADD, "elementwise-transposed", N_("transposing elementwise"), _FITTED)
CONVERTING = variant_of(ADD, "elementwise-converting", N_("converting elementwise"), _FITTED)
FAMILIES = (VECTORISED, INDEXED, TRANSPOSING, CONVERTING)


def _kernel(problem: Elementwise) -> tuple[Family, int]:
    """Returns the family of the kernel that torch picks, and the elements that a thread takes."""
    if problem.pattern is AccessPattern.CONTIGUOUS:
        return (CONVERTING, 4) if problem.converts else (VECTORISED, 8)
    family = TRANSPOSING if problem.pattern is AccessPattern.TRANSPOSED else INDEXED
    return family, 2 if problem.out_element_bytes >= 4 else 4


class ElementwisePredictor(MemoryBoundPredictor[Elementwise, Implementation]):
    @staticmethod
    def plan_for(hw: Hardware, case: ElementwiseCase) -> BlockPlan:
        problem = case.problem
        family, per_thread = _kernel(problem)
        return BlockPlan(
            family=family,
            blocks=launched_blocks(hw, ceil_div(problem.n, _THREADS * per_thread)),
            threads=_THREADS,
            steps=per_thread * (problem.inputs > 0),
            elements=problem.n,
            read_bytes=problem.read_bytes,
        )
