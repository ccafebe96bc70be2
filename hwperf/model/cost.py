"""What a problem asks of any chip, however it is run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hwperf.basics.words import Keyword


class Formulas(NamedTuple):
    """How a cost was counted, for --explain: two expressions over `terms`."""

    flops: str
    bytes: str
    terms: Mapping[str, float]


@dataclass(frozen=True)
class Cost:
    """FLOPs, and the bytes that must be moved at least once."""

    flops: float
    bytes: float
    formulas: Formulas | None = None


class Rate(Keyword):
    """What an operation's speed is quoted in."""

    FLOPS = "flops_per_s"
    BYTES = "bytes_per_s"
    BUS_BYTES = "bus_bytes_per_s"

    def work(self, cost: Cost) -> float:
        return cost.flops if self is Rate.FLOPS else cost.bytes
