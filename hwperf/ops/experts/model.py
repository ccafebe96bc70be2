"""The kernels of a mixture-of-experts layer."""

from typing import Any

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.messages import N_
from hwperf.calculators.tile.config import Layout
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family
from hwperf.ops.common.composite import CompositePredictor
from hwperf.ops.common.problem import Implementation, Problem
from hwperf.ops.elementwise.problem import Elementwise
from hwperf.ops.experts.problem import Experts, ExpertsCase
from hwperf.ops.matmul.families import LIBRARY, LIBRARY_GROUPED
from hwperf.ops.matmul.problem import Matmul

# Serving engines have grouped kernels of their own, which these constants are for.
EXPERTS = Family(
    name="experts",
    title=N_("experts"),
    constants=LIBRARY.constants,
    fitted=(
        "launch_graph_s",
        "matrix_efficiency",
        "l2_efficiency",
        "load_latency_cycles",
        "block_cycles",
        "store_bytes_per_clock",
    ),
    parent=LIBRARY,
)


class ExpertsPredictor(CompositePredictor[Experts, Implementation]):
    REPLACED = LIBRARY_GROUPED

    @classmethod
    def family_of(cls, hw: Hardware, case: ExpertsCase) -> Family:
        return EXPERTS

    @staticmethod
    def steps_of(p: Experts) -> dict[str, Problem]:
        # These are built unchecked, since they may be larger than any that a user may ask for.
        def grouped(n: int, k: int) -> Matmul:
            settings: dict[str, Any] = {
                "groups": p.experts,
                "b_dtype": p.b_dtype,
                "layout": Layout.NT,
            }
            return Matmul.model_construct(
                op="matmul", dtype=p.dtype, m=p.routed, n=n, k=k, **settings
            )

        def elementwise(n: int, inputs: int) -> Elementwise:
            return Elementwise.model_construct(op="elementwise", dtype=results, n=n, inputs=inputs)

        results = p.dtype if DTYPE_BYTES[p.dtype] >= 2 else "bf16"
        return {
            N_("gate and up"): grouped(2 * p.expert_width, p.width),
            N_("sorting tokens"): elementwise(p.routed, 1),
            N_("activation"): elementwise(p.routed * p.expert_width, 2),
            N_("down"): grouped(p.width, p.expert_width),
            N_("weighted sum"): elementwise(p.tokens * p.width, p.top_k),
        }
