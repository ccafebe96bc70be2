"""What a folder offers the rest of hwperf. docs/architecture.md walks through an example."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Family, Lookup
from hwperf.model.timer import Timer
from hwperf.ops.common.measurement import Measurement
from hwperf.ops.common.predictor import Predictor
from hwperf.ops.common.problem import Implementation, Problem


@dataclass(frozen=True, kw_only=True)
class Tutorial:
    """One of Triton's tutorials, whose `perf_report` table leaves these things unsaid.

    `reading` is the note that says what was assumed; it gets {dtype}. A table is taken for this
    tutorial by its columns, and where other tutorials have the same, by `title_word` too.
    """

    columns: Mapping[str, str]  # each column of sizes, with the problem's field
    dtype: str
    kernel: Callable[[Hardware, Any, Timer, Lookup], Implementation]  # its Triton one, by problem
    reading: str
    title_word: str = ""
    fixed_sizes: Mapping[str, int] = field(default_factory=dict)
    layouts: Mapping[str, str] = field(default_factory=dict)  # by dtype


class Log(NamedTuple):
    rows: Sequence[Measurement]
    devices: Sequence[str]  # as the driver names them


# From a file's lines, its name and the operation that the user gave. None for other kinds of file.
LogReader = Callable[[Sequence[str], str, str | None], Log | None]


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
