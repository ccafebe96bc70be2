"""From cases of any operations to their estimates."""

from collections.abc import Iterator, Sequence
from typing import Any

from hwperf.basics.errors import InputError
from hwperf.basics.groups import map_by_group
from hwperf.basics.messages import _
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Family, Lookup
from hwperf.ops.operation import Predictor
from hwperf.ops.problem import Case
from hwperf.ops.registry import operation

_BATCH = 96  # cases priced at once: enough to pay for numpy, few enough to stay in cache


def predictor_for(op: str, family: Family | None = None) -> type[Predictor[Any, Any]]:
    if predictor := operation(op).predictor:
        return operation(op).other_predictors.get(family, predictor) if family else predictor
    raise InputError(_("{op} has no estimate; `hwperf roofline --op` gives its bound", op=op))


def family_of(hw: Hardware, case: Case[Any, Any]) -> Family:
    return predictor_for(case.problem.op).family_of(hw, case)


def estimate_cases(hw: Hardware, cases: Sequence[Case[Any, Any]], lookup: Lookup) -> list[Any]:
    """One estimate for each case, in order, each of its operation's own class."""

    def estimate_family(family: Family, members: list[Case[Any, Any]]) -> Iterator[Any]:
        predictor, constants = predictor_for(members[0].problem.op, family), lookup(family)
        for start in range(0, len(members), _BATCH):
            yield from predictor(hw, members[start : start + _BATCH]).estimates(constants)

    return map_by_group(cases, lambda case: family_of(hw, case), estimate_family)
