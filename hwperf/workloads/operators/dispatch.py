"""From calls to priced kernels on one chip."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.basics.notes import add_note
from hwperf.hardware.parts import Backend, UnitKind
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Lookup
from hwperf.model.timer import Timer
from hwperf.ops.attention.problem import Attention, AttentionKernel
from hwperf.ops.common.estimate import Term
from hwperf.ops.common.problem import Case, Implementation, KernelProblem
from hwperf.ops.registry import operation
from hwperf.workloads.operators import elementwise_rules, matmul_rules, norm_rules  # noqa: F401
from hwperf.workloads.operators.call import RULES, Call, OperatorKind, Rule
from hwperf.workloads.sustained import SustainedTotal, estimate_sustained

_GENERAL = {
    OperatorKind.POINTWISE: elementwise_rules.pointwise,
    OperatorKind.REDUCTION: elementwise_rules.reduce,
}
_NEXT_BEST = {"tf32": "fp32", "bf16": "fp16", "fp8": "fp16", "int8": "fp16"}


def _rule_for(call: Call) -> Rule | None:
    if call.name.startswith(("_foreach_", "_fused_adam", "_fused_sgd")):
        return elementwise_rules.many_tensors
    return RULES.get(call.name.removesuffix("_")) or _GENERAL.get(call.kind)


def problems_of(call: Call) -> list[KernelProblem]:
    """None where there is no rule, or the arguments are not those that the rule knows."""
    rule = _rule_for(call)
    try:
        return list(rule(call)) if rule else []
    except (InputError, LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        return []


def _kernel(hw: Hardware, problem: KernelProblem, name: str) -> Implementation:
    """A call of cuDNN's attention stands for what torch would choose on that chip."""
    if not isinstance(problem, Attention):
        return operation(problem.op).implementation()
    has_cudnn = "cudnn" in name and hw.attention in (Backend.CUDNN, Backend.TRTLLM)
    return AttentionKernel(backend=Backend.CUDNN if has_cudnn else Backend.FLASH2)


@dataclass(frozen=True)
class EstimatedCalls:
    whole: SustainedTotal
    terms: Sequence[Sequence[Term]]  # for each call


def _runnable(hw: Hardware, problems: Sequence[KernelProblem], told: set[str]) -> Iterator[Any]:
    for p in problems:
        if p.UNIT is not UnitKind.MATRIX or p.dtype in hw.dtypes:
            yield p
            continue
        other = _NEXT_BEST.get(p.dtype, "fp32")
        if p.dtype not in told:
            told.add(p.dtype)
            add_note(
                _(
                    "{chip} has no {dtype}, so {other} is taken.",
                    chip=hw.name,
                    dtype=p.dtype,
                    other=other,
                )
            )
        yield p.model_copy(update={"dtype": other})


def estimate_calls(
    hw: Hardware,
    work: Sequence[tuple[str, Sequence[KernelProblem], int]],
    lookup: Lookup,
    wall_s: float,
) -> EstimatedCalls:
    """Each piece of `work` is an operator's name, its problems, and how often it runs."""
    told: set[str] = set()
    cases = [
        Case(problem, _kernel(hw, problem, name), Timer.GRAPH, name, count)
        for name, problems, count in work
        for problem in _runnable(hw, problems, told)
    ]
    whole = estimate_sustained(hw, cases, lookup, wall_s)
    terms = iter(whole.terms)
    return EstimatedCalls(whole, [list(islice(terms, len(piece[1]))) for piece in work])
