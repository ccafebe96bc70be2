"""From cases of any operations to their estimates."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, Generic

from hwperf.basics.errors import InputError
from hwperf.basics.groups import map_by_group
from hwperf.basics.messages import _
from hwperf.hardware.spec import Hardware
from hwperf.model.arrays import Array
from hwperf.model.constants import Constants, Family, Lookup, Values
from hwperf.ops.common.estimate import CaseEstimate
from hwperf.ops.common.problem import Case, K, P
from hwperf.ops.registry import operation


class Predictor(ABC, Generic[P, K]):
    """Cases of one family on one chip: prepared once, and priced under any constants.

    Fitting calls `times_s`, and estimating `estimates`. Both run the same formulas.
    """

    def __init__(self, hw: Hardware, cases: Sequence[Case[P, K]]) -> None:
        self.hw, self.cases = hw, cases

    @classmethod
    @abstractmethod
    def family_of(cls, hw: Hardware, case: Case[P, K]) -> Family:
        """The family whose constants price this case."""

    @abstractmethod
    def times_s(self, values: Values) -> Array: ...

    @abstractmethod
    def estimates(self, constants: Constants) -> Sequence[CaseEstimate[P, K]]: ...

    def with_lookup(self, lookup: Lookup) -> "Predictor[P, K]":
        """Itself, told where other families' constants are. A fit calls this before `times_s`."""
        return self

    def with_best_kernels(self, values: Values) -> "Predictor[P, K]":
        """Itself, with any choice among kernels made under these constants, and kept from then on.

        A fit takes its slopes from this, so that they do not jump from one kernel to another.
        """
        return self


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
