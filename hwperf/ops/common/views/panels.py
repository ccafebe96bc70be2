"""Where a measurement goes in the plot of a recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hwperf.basics.messages import _
from hwperf.ops.common.measurement import Measurement
from hwperf.report import formatting as fmt
from hwperf.report.plot import canvas


@dataclass(frozen=True, kw_only=True)
class Panel:
    """Measurements whose panels have one title share a pair of axes."""

    title: str
    x_label: str
    x: float
    log_base: int | None = None
    tick: Callable[[float], str] = canvas.plain_number
    is_curve: bool = True  # whether the model's points may be joined, as x alone decides them
    series: object = None  # sets it apart from the provider's other rows


def by_bytes(rows: Sequence[Measurement]) -> list[Panel]:
    return [
        Panel(
            title=row.problem.op,
            x_label=_("Bytes moved"),
            x=row.problem.cost().bytes,
            log_base=2,
            tick=fmt.size,
            is_curve=False,
        )
        for row in rows
    ]
