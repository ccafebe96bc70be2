"""What a folder offers the rest of hwperf. docs/architecture.md walks through an example."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

from hwperf.hardware.schema import Hardware
from hwperf.model.arrays import Array
from hwperf.model.constants import Constants, Family, Lookup, Values
from hwperf.ops.estimate import CaseEstimate
from hwperf.ops.printout import LogReader, Tutorial
from hwperf.ops.problem import Case, Implementation, K, P, Problem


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

    def beside(self, lookup: Lookup) -> "Predictor[P, K]":
        """Itself, told where other families' constants are. A fit calls this before `times_s`."""
        return self

    def settled(self, values: Values) -> "Predictor[P, K]":
        """Itself, with any choice among kernels made under these constants, and kept from then on.

        A fit takes its slopes from this, so that they do not jump from one kernel to another.
        """
        return self


@dataclass(frozen=True, eq=False, kw_only=True)
class Operation:
    """Without a predictor it has only the roofline's bound, and without a bench it is not run."""

    problem: type[Problem]
    implementation: type[Implementation] = Implementation
    families: tuple[Family, ...] = ()  # a parent before its children
    predictor: type[Predictor[Any, Any]] | None = None
    # For those of its families that another predictor prices. The first still says which is which.
    other_predictors: Mapping[Family, type[Predictor[Any, Any]]] = field(default_factory=dict)
    bench: str | None = None  # its Bench as "module:class", imported late because it needs torch
    # The name of a CSV row that has this operation's sizes and no `op` column.
    implied_name: str | None = None
    tutorial: Tutorial | None = None
    read_log: LogReader | None = None
    steady_from: int | None = None  # the extent from which its speed is set beside torch's

    @property
    def columns(self) -> list[str]:
        fields = (*self.problem.model_fields, *self.implementation.model_fields)
        return [name for name in fields if name != "op"]

    @property
    def other_names(self) -> dict[str, str]:
        return self.problem.OTHER_NAMES | self.implementation.OTHER_NAMES
