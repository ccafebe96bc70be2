"""How an operation is run on a device, for `measure` and for the sweep of `calibrate`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from random import Random
from typing import TYPE_CHECKING

from hwperf.calculators.tile.config import TileConfig
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Lookup
from hwperf.model.timer import Timer
from hwperf.ops.common.measurement import Measurement
from hwperf.ops.common.sizes import Size

if TYPE_CHECKING:
    from hwperf.measure.timers import Stopwatch

Job = Callable[[], Iterable[Measurement | str]]  # yields rows as they finish, and notes


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `hwperf measure`, for one operation. Without sizes it takes its defaults."""

    op: str
    sizes: Sequence[Size] = ()
    dtype: str | None = None
    timer: Timer = Timer.COLD
    layout: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)  # further fields, by name
    block: int | None = None
    tile: TileConfig | None = None
    tries: int = 5  # how many of the model's best configurations are timed


class Bench(ABC):
    def __init__(self, stopwatch: "Stopwatch", hw: Hardware, lookup: Lookup) -> None:
        self.stopwatch, self.device = stopwatch, stopwatch.device
        self.hw, self.lookup = hw, lookup

    @abstractmethod
    def jobs(self, request: Request) -> list[Job]:
        """One for each size, so that a run can show its progress."""

    def opened(self) -> AbstractContextManager[None]:
        """What must be set up while the jobs run."""
        return nullcontext()

    @property
    def reports(self) -> bool:
        """Whether this is the process that prints the result, where there are several."""
        return True

    def sweep(self, draw: Random) -> Iterator[list[Job]]:
        """Random cases of every family, for `calibrate`. Operations take turns, a list each."""
        return iter(())


def random_size(draw: Random, low: int, high: int, multiple: int = 16) -> int:
    """Each doubling between `low` and `high` is as likely as any other."""
    size = math.exp(draw.uniform(math.log(low), math.log(high)))
    return max(1, round(size / multiple)) * multiple
