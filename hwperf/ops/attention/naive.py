"""Attention as the textbook writes it: a kernel for each step, with the scores in DRAM between."""

from dataclasses import dataclass
from typing import Any

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.messages import N_
from hwperf.calculators.tile.config import Layout
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Family
from hwperf.ops.attention.families import NAIVE
from hwperf.ops.attention.problem import Attention, AttentionCase, AttentionKernel
from hwperf.ops.matmul.problem import Matmul
from hwperf.ops.pointwise.problem import Pattern, Pointwise
from hwperf.ops.problem import Problem
from hwperf.ops.rows.problem import Rows
from hwperf.ops.sequence import SequenceEstimate, SequencePredictor


def _score_dtype(p: Attention) -> str:
    return p.dtype if p.element_bytes >= 2 else "bf16"


@dataclass(frozen=True, kw_only=True)
class NaiveEstimate(SequenceEstimate):
    @property
    def memory_bytes(self) -> float:
        """The scores before and after the softmax; going backward, also the latter's gradient."""
        p: Attention = self.problem
        scores_bytes = p.scores * DTYPE_BYTES[_score_dtype(p)]
        return p.held_bytes + (3 if p.backward else 2) * scores_bytes


class NaivePredictor(SequencePredictor[Attention, AttentionKernel]):
    ESTIMATE = NaiveEstimate

    @staticmethod
    def unmeasured(problem: Attention) -> tuple[str, ...]:
        return (*problem.unmeasured, *[N_("the naive backward pass")] * problem.backward)

    @classmethod
    def family_of(cls, hw: Hardware, case: AttentionCase) -> Family:
        return NAIVE

    @staticmethod
    def steps_of(problem: Attention) -> dict[str, Problem]:
        """A mask saves nothing here, and costs a pass. The heads of a group share one product."""
        p, dtype = problem, _score_dtype(problem)
        rows, keys = p.group * p.q_len, p.kv_len

        # These are built unchecked, since they may be larger than any that a user may ask for.
        def product(m: int, n: int, k: int, layout: Layout, cached: bool = True) -> Matmul:
            settings: dict[str, Any] = {
                "batch": p.batch * p.kv_heads,
                "b_dtype": p.kv_dtype if cached else None,
            }
            return Matmul.model_construct(
                op="matmul", dtype=p.dtype, m=m, n=n, k=k, layout=layout, **settings
            )

        def over_scores(inputs: int, pattern: Pattern) -> Pointwise:
            return Pointwise.model_construct(
                op="elementwise", dtype=dtype, n=p.scores, inputs=inputs, pattern=pattern
            )

        masking = {N_("mask"): over_scores(1, Pattern.BROADCAST)} if p.causal else {}
        if p.backward:
            return {
                N_("values' gradient"): product(keys, p.value_dim, rows, Layout.TN, cached=False),
                N_("weights' gradient"): product(rows, keys, p.value_dim, Layout.NT),
                N_("scores' gradient"): over_scores(2, Pattern.CONTIGUOUS),
                **masking,
                N_("queries' gradient"): product(rows, p.head_dim, keys, Layout.NN),
                N_("keys' gradient"): product(keys, p.head_dim, rows, Layout.TN, cached=False),
            }
        softmax = Rows.model_construct(op="softmax", dtype=dtype, rows=p.scores // keys, cols=keys)
        return {
            N_("scores = Q @ K^T"): product(rows, keys, p.head_dim, Layout.NT),
            **masking,
            N_("softmax"): softmax,
            N_("weights @ V"): product(rows, p.value_dim, keys, Layout.NN),
        }
