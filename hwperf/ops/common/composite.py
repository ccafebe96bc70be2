"""An operation that runs as several kernels in a row, each estimated as an operation itself."""

from abc import abstractmethod
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any, ClassVar

import numpy as np

from hwperf.model.arrays import Array, vector
from hwperf.model.constants import Constants, Family, Lookup, Values
from hwperf.model.limiter import Limiter
from hwperf.model.timer import Timer
from hwperf.ops.common.estimate import CaseEstimate, Term, Total, total
from hwperf.ops.common.predictor import Predictor, estimate_cases, family_of, predictor_for
from hwperf.ops.common.problem import Case, K, P, Problem
from hwperf.ops.registry import operation


@dataclass(frozen=True, kw_only=True)
class CompositeEstimate(CaseEstimate[Any, Any]):
    """The sum of several kernels. The keys of `steps` are their names, as translatable messages."""

    steps: Mapping[str, CaseEstimate[Any, Any]] = field(repr=False)

    @property
    def _total(self) -> Total:
        return total(map(Term, self.steps.values()))

    @property
    def parts_s(self) -> dict[str, float]:
        return {name: step.time_s or 0 for name, step in self.steps.items()}

    @property
    def time_s(self) -> float:
        return sum(self.parts_s.values())

    @property
    def limiter(self) -> Limiter:
        return self._total.limiter

    @property
    def kernels(self) -> list[CaseEstimate[Any, Any]]:
        return list(self.steps.values())

    @property
    def moved_bytes(self) -> float:
        return sum(step.moved_bytes for step in self.steps.values())


class CompositePredictor(Predictor[P, K]):
    """Adds up the kernels that `steps_of` lists.

    Its family records the error of the whole sum. If that family has fitted constants, they are
    used for the kernels of the family `REPLACED`.
    """

    ESTIMATE: ClassVar[type[CompositeEstimate]] = CompositeEstimate
    REPLACED: ClassVar[Family | None] = None

    @staticmethod
    @abstractmethod
    def steps_of(problem: P) -> dict[str, Problem]: ...

    @staticmethod
    def unmeasured(problem: P) -> tuple[str, ...]:
        return problem.unmeasured

    def _cases_of(self, case: Case[P, K]) -> dict[str, Case[Any, Any]]:
        """Makes each kernel a case. The first has the user's timer; the rest run back to back."""
        later = case.timer if case.timer.back_to_back else Timer.GRAPH
        return {
            name: Case(step, operation(step.op).implementation(), later if index else case.timer)
            for index, (name, step) in enumerate(self.steps_of(case.problem).items())
        }

    @cached_property
    def _steps(self) -> list[dict[str, Case[Any, Any]]]:
        return [self._cases_of(case) for case in self.cases]

    def with_lookup(self, lookup: Lookup) -> "CompositePredictor[P, K]":
        """Estimates, once and for all, the kernels whose constants the fit does not change."""
        steps = [step for named in self._steps for step in named.values()]
        owners = np.repeat(range(len(self.cases)), list(map(len, self._steps)))
        is_own = np.array([family_of(self.hw, step) is self.REPLACED for step in steps])
        times_s = vector(e.time_s for e in estimate_cases(self.hw, steps, lookup))
        self._others_s, self._owners = np.bincount(owners, times_s * ~is_own), owners[is_own]
        own = list(compress(steps, is_own))
        self._own = predictor_for(own[0].problem.op)(self.hw, own) if own else None
        return self

    def with_best_kernels(self, values: Values) -> "CompositePredictor[P, K]":
        chosen = copy(self)
        chosen._own = self._own and self._own.with_best_kernels(values)
        return chosen

    def times_s(self, values: Values) -> Array:
        own_s = self._own.times_s(values) if self._own else np.zeros(0)
        return np.asarray(self._others_s + np.bincount(self._owners, own_s, len(self.cases)))

    def estimates(self, constants: Constants) -> list[CompositeEstimate]:
        def lookup(family: Family) -> Constants:
            assert constants.others is not None
            return constants if family is self.REPLACED else constants.others(family)

        every = [step for steps in self._steps for step in steps.values()]
        estimated = iter(estimate_cases(self.hw, every, lookup))
        return [
            self.ESTIMATE(
                hardware=self.hw,
                case=case,
                constants=constants.for_features(self.unmeasured(case.problem)),
                steps={name: next(estimated) for name in steps},
            )
            for case, steps in zip(self.cases, self._steps, strict=True)
        ]
