"""What other people's benchmarks print about an operation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Lookup
from hwperf.model.timer import Timer
from hwperf.ops.measurement import Measurement
from hwperf.ops.problem import Implementation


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
