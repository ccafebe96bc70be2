"""The one kind of answer that every operation gives, so that answers add up."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple

from hwperf.basics.errors import InputError
from hwperf.basics.groups import distinct, grouped
from hwperf.basics.messages import _
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Constants, Origin
from hwperf.model.cost import Rate
from hwperf.model.limiter import Limiter, largest
from hwperf.model.power import Power
from hwperf.model.timer import Timer
from hwperf.ops.problem import Case, K, KernelProblem, P
from hwperf.report.result import Result


class Term(NamedTuple):
    """One case of a sum, and how often it runs."""

    estimate: "CaseEstimate[Any, Any]"
    repeats: float = 1


@dataclass(frozen=True, kw_only=True)
class Estimate(Result):
    """A calibrated time on one chip. `a + 32 * b` and `sum(estimates)` are estimates too."""

    hardware: Hardware = field(repr=False)

    @property
    @abstractmethod
    def time_s(self) -> float | None:
        """None where the kernel does not fit."""

    @property
    @abstractmethod
    def bound_time_s(self) -> float:
        """What the data sheet allows."""

    @property
    @abstractmethod
    def band_s(self) -> tuple[float | None, float | None]:
        """Where nine in ten held-out measurements lay."""

    @property
    @abstractmethod
    def limiter(self) -> Limiter: ...

    @property
    @abstractmethod
    def parts_s(self) -> Mapping[str, float]:
        """Named parts that add up to `time_s`. Empty where it does not fit."""

    @property
    @abstractmethod
    def terms(self) -> tuple[Term, ...]: ...

    @property
    def fits(self) -> bool:
        return self.time_s is not None

    @property
    def origins(self) -> list[Origin]:
        """Where its constants came from."""
        return distinct(term.estimate.constants.origin for term in self.terms)

    def __add__(self, other: "Estimate") -> "Total":
        if not isinstance(other, Estimate):
            return NotImplemented
        return total((*self.terms, *other.terms))

    def __radd__(self, zero: int) -> "Total":
        """`sum` starts from 0."""
        return total(self.terms) if zero == 0 else NotImplemented

    def __mul__(self, count: float) -> "Total":
        if not count > 0:
            raise InputError(_("must be above zero, not {value}", value=count)).at("count")
        return total(Term(estimate, repeats * count) for estimate, repeats in self.terms)

    __rmul__ = __mul__


@dataclass(frozen=True, kw_only=True)
class CaseEstimate(Estimate, Generic[P, K]):
    """The estimate of one case. Each operation has a subclass, which holds its terms."""

    case: Case[P, K]
    constants: Constants = field(repr=False)

    @property
    def problem(self) -> P:
        return self.case.problem

    @property
    def timer(self) -> Timer:
        return self.case.timer

    @property
    def band_s(self) -> tuple[float | None, float | None]:
        return self.constants.interval(self.time_s, self.timer)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (Term(self),)

    @property
    def bound_time_s(self) -> float:
        assert isinstance(self.problem, KernelProblem)  # any other has a bound of its own
        return self.problem.roofline(self.hardware).time_s

    @property
    def peak_rate(self) -> float:
        """The data sheet's rate, in the problem's `RATE`."""
        if isinstance(self.problem, KernelProblem) and self.problem.RATE is Rate.FLOPS:
            return self.problem.roofline(self.hardware).peak.flops_per_s
        return self.hardware.dram.bandwidth

    @property
    def working_dtype(self) -> str | None:
        """What the chip computes it in."""
        return self.problem.dtype

    @property
    def moved_bytes(self) -> float:
        """What its kernels read and write, each of their operands once."""
        return self.problem.cost().bytes

    @property
    def memory_bytes(self) -> float:
        """What it needs of one chip's memory."""
        return self.problem.held_bytes if isinstance(self.problem, KernelProblem) else 0

    @property
    def exceeds_memory(self) -> bool:
        return self.memory_bytes > self.hardware.dram.capacity

    @property
    def kernels(self) -> Sequence["CaseEstimate[Any, Any]"]:
        """Those that it is the sum of, if it is."""
        return ()

    @property
    def launched_time_s(self) -> float | None:
        """The time to set beside a measurement, which proves that the kernel did launch."""
        return self.time_s

    @property
    def power(self) -> Power[float] | None:
        """Its energy, and what the power cap does to it. None where that is not modelled."""
        return None


@dataclass(frozen=True, kw_only=True)
class Total(Estimate):
    """Kernels that run one after another. Its range is the sum of theirs."""

    summed: tuple[Term, ...]

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.summed

    def _sum(self, values: Iterable[float | None]) -> float | None:
        """One value for each term, counted as often as it runs. None if any is."""
        result = 0.0
        for value, term in zip(values, self.terms, strict=True):
            if value is None:
                return None
            result += term.repeats * value
        return result

    @property
    def time_s(self) -> float | None:
        return self._sum(term.estimate.time_s for term in self.terms)

    @property
    def bound_time_s(self) -> float:
        return sum(repeats * estimate.bound_time_s for estimate, repeats in self.terms)

    @property
    def band_s(self) -> tuple[float | None, float | None]:
        lows, highs = zip(*(term.estimate.band_s for term in self.terms), strict=True)
        return self._sum(lows), self._sum(highs)

    @property
    def limiter(self) -> Limiter:
        """The one that sets the pace for most of the time."""
        if not self.fits:
            return Limiter.DOES_NOT_FIT
        by_limiter = grouped(self.terms, lambda term: term.estimate.limiter)
        return largest({limiter: _time_s(own) for limiter, own in by_limiter.items()})

    @property
    def parts_s(self) -> dict[str, float]:
        """By the user's label, or else by problem."""
        by_label = grouped(self.terms, lambda t: t.estimate.case.label or t.estimate.problem.label)
        return {label: _time_s(own) for label, own in by_label.items()} if self.fits else {}


def _time_s(terms: Iterable[Term]) -> float:
    return sum(repeats * (estimate.time_s or 0) for estimate, repeats in terms)


def total(terms: Iterable[Term]) -> Total:
    summed = tuple(terms)
    first, *others = distinct(term.estimate.hardware.name for term in summed)
    if others:
        message = _(
            "Estimates for {first} and {second} cannot be added up", first=first, second=others[0]
        )
        raise InputError(message)
    return Total(hardware=summed[0].estimate.hardware, summed=summed)
