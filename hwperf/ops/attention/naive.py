"""Naive attention: one kernel for each step, with the scores stored in DRAM between the steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.basics.messages import N_
from hwperf.calculators.tile.config import Layout
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family
from hwperf.ops.attention import families
from hwperf.ops.attention.model import FusedEstimate
from hwperf.ops.attention.problem import NAIVE, Attention, AttentionCase, AttentionKernel
from hwperf.ops.common.composite import CompositeEstimate, CompositePredictor
from hwperf.ops.common.predictor import estimate_cases
from hwperf.ops.common.problem import Problem
from hwperf.ops.elementwise.problem import AccessPattern, Elementwise
from hwperf.ops.matmul.problem import Matmul
from hwperf.ops.softmax_norm.problem import Rowwise


def _score_dtype(p: Attention) -> str:
    return p.dtype if p.element_bytes >= 2 else "bf16"


@dataclass(frozen=True, kw_only=True)
class NaiveEstimate(CompositeEstimate):
    @property
    def memory_bytes(self) -> float:
        """The tensors, the scores before and after the softmax, and in backward one gradient."""
        p: Attention = self.problem
        scores_bytes = p.scores * DTYPE_BYTES[_score_dtype(p)]
        return p.held_bytes + (3 if p.backward else 2) * scores_bytes


class NaivePredictor(CompositePredictor[Attention, AttentionKernel]):
    ESTIMATE = NaiveEstimate

    @staticmethod
    def unmeasured(problem: Attention) -> tuple[str, ...]:
        return (*problem.unmeasured, *[N_("the naive backward pass")] * problem.backward)

    @classmethod
    def family_of(cls, hw: Hardware, case: AttentionCase) -> Family:
        return families.NAIVE

    @staticmethod
    def steps_of(problem: Attention) -> dict[str, Problem]:
        """Lists the kernels. A mask saves nothing, and costs a pass. A group shares a product."""
        p, dtype = problem, _score_dtype(problem)
        rows, keys = p.group * p.q_len, p.kv_len

        # These skip validation, since they may exceed the sizes that a user may ask for.
        def product(m: int, n: int, k: int, layout: Layout, cached: bool = True) -> Matmul:
            settings: dict[str, Any] = {
                "batch": p.batch * p.kv_heads,
                "b_dtype": p.kv_dtype if cached else None,
            }
            return Matmul.model_construct(
                op="matmul", dtype=p.dtype, m=m, n=n, k=k, layout=layout, **settings
            )

        def over_scores(inputs: int, pattern: AccessPattern) -> Elementwise:
            return Elementwise.model_construct(
                op="elementwise", dtype=dtype, n=p.scores, inputs=inputs, pattern=pattern
            )

        masking = {N_("mask"): over_scores(1, AccessPattern.BROADCAST)} if p.causal else {}
        if p.backward:
            return {
                N_("values' gradient"): product(keys, p.value_dim, rows, Layout.TN, cached=False),
                N_("weights' gradient"): product(rows, keys, p.value_dim, Layout.NT),
                N_("scores' gradient"): over_scores(2, AccessPattern.CONTIGUOUS),
                **masking,
                N_("queries' gradient"): product(rows, p.head_dim, keys, Layout.NN),
                N_("keys' gradient"): product(keys, p.head_dim, rows, Layout.TN, cached=False),
            }
        softmax = Rowwise.model_construct(
            op="softmax", dtype=dtype, rows=p.scores // keys, cols=keys
        )
        return {
            N_("scores = Q @ K^T"): product(rows, keys, p.head_dim, Layout.NT),
            **masking,
            N_("softmax"): softmax,
            N_("weights @ V"): product(rows, p.value_dim, keys, Layout.NN),
        }


AttentionEstimate = FusedEstimate | NaiveEstimate


class FusedAndNaive(NamedTuple):
    """The fused and the naive estimate of one problem. `asked` is the one that the user chose."""

    asked: AttentionEstimate
    fused: FusedEstimate
    naive: NaiveEstimate


def fused_and_naive(estimates: Sequence[AttentionEstimate]) -> list[FusedAndNaive]:
    """Pairs each estimate with its counterpart. A naive one gets the chip's default back end."""
    hw, lookup = estimates[0].hardware, estimates[0].constants.others
    assert lookup is not None
    cases = [
        replace(e.case, implementation=NAIVE if isinstance(e, FusedEstimate) else AttentionKernel())
        for e in estimates
    ]
    return [
        FusedAndNaive(e, e, other) if isinstance(e, FusedEstimate) else FusedAndNaive(e, other, e)
        for e, other in zip(estimates, estimate_cases(hw, cases, lookup), strict=True)
    ]
