"""softmax(Q @ K^T) @ V for each head, in one kernel that never stores the scores."""

from typing import ClassVar

from hwperf.basics.schema import Count
from hwperf.hardware.parts import UnitKind
from hwperf.model.cost import Cost, Formulas, Rate
from hwperf.ops.problem import KernelProblem


class Attention(KernelProblem):
    SIZES: ClassVar[dict[str, str]] = {"batch": "B", "heads": "H", "q_len": "S", "head_dim": "D"}
    UNIT = UnitKind.MATRIX
    RATE = Rate.FLOPS

    batch: Count
    heads: Count
    q_len: Count
    head_dim: Count

    def cost(self) -> Cost:
        """Two products of 2 x S x S x D for each head. A causal mask leaves half of each."""
        factor = 2 if self.op == "causal-attention" else 4
        formulas = Formulas(f"{factor} * B * H * S * S * D", "4 * B * H * S * D * e", self.terms)
        return Cost(
            factor * self.volume * self.q_len, 4 * self.volume * self.element_bytes, formulas
        )
