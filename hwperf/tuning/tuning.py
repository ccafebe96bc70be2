"""One search over a kernel's configurations, from its call to its record."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from time import perf_counter
from typing import Any

import numpy as np

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, load
from hwperf.hardware.schema import Hardware
from hwperf.report.result import PrintedResult
from hwperf.tuning.advisor import Advisor
from hwperf.tuning.belief import Outcome, Prior, Seen
from hwperf.tuning.call import Call, Settings
from hwperf.tuning.narrowing import narrowed
from hwperf.tuning.readings import sketches_of
from hwperf.tuning.search import Proposal, Trial, propose, search, spread_out, winner


@dataclass(frozen=True, kw_only=True)
class Tuning(PrintedResult):
    """What `hwperf.autotune` tried for one key."""

    kernel: str
    key: Mapping[str, Any]
    hardware: Hardware = field(repr=False)  # that the model took it to run on
    configs: Sequence[Settings] = field(repr=False)
    trials: Sequence[Trial] = field(repr=False)
    trying_s: float  # compiling and timing
    wall_s: float  # with the choosing

    @property
    def best(self) -> Trial | None:
        return winner(self.trials)

    @property
    def saved_s(self) -> float:
        """An estimate: as if each of the others would have taken as long as a mean try."""
        return self.trying_s * len(self.configs) / len(self.trials) - self.wall_s


def _chip_for(advisor: Advisor, call: Call) -> Hardware:
    try:
        return advisor.chip_for(call)
    except InputError as error:
        hw = load(DEFAULT_HARDWARE)
        advisor.warn_once(_("hwperf starts from what would suit {chip}.", chip=hw.name), error)
        return hw


class _Chooser:
    """It proposes by the model, and without it should that fail."""

    def __init__(self, advisor: Advisor, hw: Hardware, call: Call) -> None:
        self.advisor, self.hw, self.call = advisor, hw, call
        self.has_failed = False

    @cached_property
    def _weighed(self) -> tuple[Prior, list[int]]:
        values, hints = self.advisor.constants(self.hw), self.advisor.hints
        return narrowed(self.call, lambda some: sketches_of(self.hw, values, some, hints))

    def _by_the_model(self, seen: Seen) -> Proposal:
        prior, places = self._weighed
        if len(seen) >= len(places):
            return spread_out(len(self.call.configs), seen)
        proposal = propose(prior, {places.index(place): one for place, one in seen.items()})
        return replace(proposal, place=places[proposal.place])

    def __call__(self, seen: Seen) -> Proposal:
        if not self.has_failed:
            try:
                with np.errstate(all="ignore"):
                    return self._by_the_model(seen)
            except Exception as error:  # whatever went wrong here, the launch need not
                self.has_failed = True
                self.advisor.warn_once(_("hwperf tunes a kernel without its model."), error)
        return spread_out(len(self.call.configs), seen)


def tune(
    advisor: Advisor,
    call: Call,
    attempt: Callable[[int], Outcome],
    *,
    budget: int,
    kernel: str = "",
    key: Sequence[str] = (),
) -> Tuning:
    """`attempt` compiles and times the configuration at a place of `call.configs`."""
    started, tries_s = perf_counter(), []

    def clocked(place: int) -> Outcome:
        before = perf_counter()
        outcome = attempt(place)
        tries_s.append(perf_counter() - before)
        return outcome

    hw = _chip_for(advisor, call)
    trials = search(_Chooser(advisor, hw, call), clocked, len(call.configs), budget)
    return Tuning(
        kernel=kernel,
        key={name: str(call.arguments[name]) for name in key if name in call.arguments},
        hardware=hw,
        configs=call.configs,
        trials=trials,
        trying_s=sum(tries_s),
        wall_s=perf_counter() - started,
    )
