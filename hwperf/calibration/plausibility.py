"""Spots measurements that the chip should not be able to give, and suggests what went wrong."""

import math
import statistics
from collections.abc import Sequence

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _, ngettext, one_of
from hwperf.calibration.scoring import Comparison
from hwperf.ops.common.problem import TRITON, Rate

_MOST_BOOST = 1.35  # a GeForce card holds up to about 30% more than its rated boost clock
_IMPOSSIBLY_FAST = 30  # a row's speed over the model's; data that stays in L2 gains only about 5x
_IMPOSSIBLY_SLOW = 100  # the median of the rows' times over the model's
_THOUSANDFOLD_COLUMNS = ("time_ns", "time_us", "time_ms", "time_s")


def _unit_mistake(rows: Sequence[Comparison]) -> str | None:
    speeds = [
        c.predicted_time_s / c.sample.time_s for c in rows if c.predicted_time_s and c.sample.time_s
    ]
    if not speeds:
        return None
    if (fastest := max(speeds)) > _IMPOSSIBLY_FAST:
        steps = min(2, max(1, round(math.log(fastest, 1000))))
        return _(
            "Rows run up to {factor:,.0f}x faster than the chip can, so their unit is probably "
            "wrong. If the column is time_us, it should be {column}.",
            factor=fastest,
            column=_THOUSANDFOLD_COLUMNS[1 + steps],
        )
    if (slowness := 1 / statistics.median(speeds)) > _IMPOSSIBLY_SLOW:
        return _(
            "Rows take {factor:,.0f}x as long as the chip should, so their unit is probably wrong. "
            "The column may be {columns}.",
            factor=slowness,
            columns=one_of(_THOUSANDFOLD_COLUMNS),
        )
    return None


def check_units(rows: Sequence[Comparison]) -> None:
    if mistake := _unit_mistake(rows):
        raise InputError(mistake)


def _above_peak(rows: Sequence[Comparison], rate: Rate) -> list[float]:
    shares = (c.peak_fraction for c in rows if c.problem.RATE is rate)
    return [share for share in shares if share and share > 1]


def _beating_the_bound(rows: Sequence[Comparison]) -> list[str]:
    lines = []
    if shares := _above_peak(rows, Rate.FLOPS):
        if max(shares) <= _MOST_BOOST:
            note = _(
                "Rows beat the data sheet's peak by up to {excess:.0%}. That is real: the peak is "
                "for the rated clock, and cards with power to spare run above it.",
                excess=max(shares) - 1,
            )
        else:
            note = _(
                "Rows reach {share:.1f}x the data sheet's peak, more than a higher clock explains: "
                "check the chip and the dtype.",
                share=max(shares),
            )
        lines.append(note)
    if shares := _above_peak(rows, Rate.BYTES):
        note = _(
            "Rows reach {share:.1f}x the memory's bandwidth. Their data stayed in L2, unless the "
            "chip or the dtype is another.",
            share=max(shares),
        )
        lines.append(note)
    if any(
        c.problem.RATE is Rate.BUS_BYTES and c.bound_time_s > _MOST_BOOST * (c.measured or math.inf)
        for c in rows
    ):
        lines.append(
            _("Rows beat the link in the spec. If the cards have a faster one, add --link.")
        )
    return lines


def notes(rows: Sequence[Comparison]) -> list[str]:
    lines = [mistake] if (mistake := _unit_mistake(rows)) else _beating_the_bound(rows)
    if wrong := sum(c.sample.correct is False for c in rows):
        note = ngettext(
            "{count:,} row gave a wrong result, and is not scored.",
            "{count:,} rows gave a wrong result, and are not scored.",
            wrong,
        )
        lines.append(note)
    kernels = (c.row.implementation for c in rows)
    if any(kernel.provider == TRITON and not kernel.configuration for kernel in kernels):
        lines.append(
            _("Triton rows that give no tile or block are priced as the library's kernel.")
        )
    return lines
