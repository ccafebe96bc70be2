"""The register of rules. One decorated function prices an operator."""

from collections.abc import Callable, Iterator

from hwperf.ops.problem import KernelProblem
from hwperf.workloads.calls.call import Call

Kernels = Iterator[KernelProblem]
Rule = Callable[[Call], Kernels]
RULES: dict[str, Rule] = {}


def rule(*names: str) -> Callable[[Rule], Rule]:
    """Names have no `aten::`, and no last underscore for working in place."""

    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, function))
        return function

    return register
