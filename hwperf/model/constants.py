"""Fitted constants: their families, their values for one chip, and those that kernels share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from hwperf.basics.keywords import Keyword

Values = Mapping[str, float]
_MEASURED_DTYPES = ("fp32", "tf32", "fp16", "bf16", "fp8")  # in the rows behind shipped constants


@dataclass(frozen=True)
class Constant:
    """A fit starts at `start` and stays between `low` and `high`. Cycles are at the top clock.

    The term of an `optional` constant is switched off in a family that does not fit it.
    """

    start: float
    low: float
    high: float
    optional: bool = False


# docs/model.md gives the formula that each of these stands in.
MEMORY_CONSTANTS = {
    "launch_cold_s": Constant(5e-6, 1e-7, 1e-3),  # launch and timer cost under the cold timer
    "launch_graph_s": Constant(2e-6, 1e-7, 1e-3),  # launch cost in a graph replay
    "dram_efficiency": Constant(0.88, 0.2, 1),  # share of the datasheet bandwidth that streams
    "l2_efficiency": Constant(0.8, 0.1, 1),  # share of L2's bandwidth
    "l2_usable_share": Constant(0.55, 0.1, 2),  # working set, over L2's size, that half misses
    "dirty_share": Constant(0.3, 0.001, 1),  # write-backs that the flush leaves, per byte read
}
KERNEL_CONSTANTS = {
    **MEMORY_CONSTANTS,
    "dispatch_cycles": Constant(1, 0.05, 1e3),  # between two block starts, chip-wide
    "block_cycles": Constant(500, 1, 1e5),  # prologue and drain of one block
    "block_bytes_per_clock": Constant(40, 4, 256),  # rate at which one core streams
    "pipe_overlap": Constant(6, 1, 16),  # exponent of the soft maximum over resources
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Family:
    """Kernels that share constants. `title` is a message, and `name` the key in files.

    What a family does not fit comes from its `parent`. A chip that has no constants for it uses
    the parent's, or the `stand_in`'s. Those that are not `portable` describe one architecture's
    kernels, and no other borrows them. A `ranked` family is for choosing among configurations.
    """

    name: str
    title: str
    constants: Mapping[str, Constant] = field(repr=False)
    fitted: tuple[str, ...] = field(repr=False)
    parent: "Family | None" = None
    stand_in: "Family | None" = None
    portable: bool = True
    ranked: bool = False

    def start_values(self) -> dict[str, float]:
        return {
            name: 0.0 if constant.optional and name not in self.fitted else constant.start
            for name, constant in self.constants.items()
        }


class Basis(Keyword):
    """How near the measurements behind some constants are to the chip that uses them."""

    FILE = "file"  # the user's calibration file
    OWN = "own"
    BORROWED = "borrowed"  # from a chip of the same architecture, or one that the spec names
    GENERIC = "generic"
    UNCALIBRATED = "uncalibrated"


@dataclass(frozen=True)
class Origin:
    """`chips` were measured; `stand_in` is set where another family's constants are used."""

    basis: Basis
    chips: tuple[str, ...] = ()
    stand_in: Family | None = None
    published: bool = False  # whether the rows were figures that others published
    priors: bool = False  # whether every constant was given, and none fitted to rows

    @property
    def is_borrowed(self) -> bool:
        """Whether they are neither the chip's own nor from the user's file."""
        return self.basis not in (Basis.OWN, Basis.FILE)


@dataclass(frozen=True)
class Band:
    """Error on rows that a fit did not see. Nine in ten lay within `low` to `high` x estimate."""

    rows: int
    mean_abs_error: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Constants:
    """One family's values for one chip, and how far they can be trusted.

    `bands` are by timer; `validated` names the timers whose band was found on this very chip.
    `others` finds another family's constants in the same place. The `untested` fields are set for
    a case unlike any row that the constants were scored on.
    """

    family: Family
    values: Values = field(repr=False)
    origin: Origin
    bands: Mapping[str, Band] = field(default_factory=dict, repr=False)
    validated: frozenset[str] = frozenset()
    others: "Lookup | None" = field(default=None, repr=False)
    borrowed_bands: bool = False  # whether the bands are from leaving chips out
    untested_dtype: str | None = None
    untested_across_nodes: bool = False
    untested_features: tuple[str, ...] = ()  # messages

    def for_dtype(self, dtype: str) -> "Constants":
        return self if dtype in _MEASURED_DTYPES else _untested(self, untested_dtype=dtype)

    def for_nodes(self, nodes: int) -> "Constants":
        return self if nodes == 1 else _untested(self, untested_across_nodes=True)

    def for_features(self, unmeasured: tuple[str, ...]) -> "Constants":
        return _untested(self, untested_features=unmeasured) if unmeasured else self

    def band(self, timer: str) -> Band | None:
        return self.bands.get(timer) or next(iter(self.bands.values()), None)

    def interval(self, value: float | None, timer: str) -> tuple[float | None, float | None]:
        band = self.band(timer)
        if value is None or band is None:
            return None, None
        return value * min(1, band.low), value * max(1, band.high)


@lru_cache(maxsize=256)
def _untested(constants: Constants, **how: Any) -> Constants:
    """A user's own file may have been fitted to just such rows."""
    if constants.origin.basis is Basis.FILE:
        return constants
    return replace(constants, validated=frozenset(), **how)


Lookup = Callable[[Family], Constants]
