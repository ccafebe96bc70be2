"""Plots of measurements beside the model."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hwperf.evaluate.predict import Comparison
from hwperf.evaluate.records import Record
from hwperf.report import canvas, words
from hwperf.report.views.findings import provider_of, size_of

_MOST_SERIES = 12
_MOST_VECTOR_POINTS = 1200  # more are drawn as pixels, to keep SVG and PDF files small


def _is_square(r: Record) -> bool:
    return r.m == r.n == r.k


def _panel_of(r: Record, squares: bool) -> str:
    if r.watts:
        return f"energy of {'matmul' if r.kind == 'matmul' else 'streams'}"
    if r.kind == "matmul" and squares:
        return "square matmuls" if _is_square(r) else "other matmuls"
    return "collectives" if r.kind == "collective" else r.kernel


def _series_of(rows: Sequence[Comparison]) -> dict[str, list[Comparison]]:
    """Rows by provider, and by whatever else differs among them."""
    varying = [
        field
        for field in ("kernel", "dtype", "timer", "ranks")
        if len({getattr(c.record, field) for c in rows}) > 1
    ]
    blocks = len({(c.record.n, c.record.block) for c in rows if c.record.block}) > len(
        {c.record.n for c in rows}
    )
    series: dict[str, list[Comparison]] = {}
    for c in rows:
        r = c.record
        parts = [provider_of(r), *(getattr(r, field) for field in varying), blocks and r.block]
        series.setdefault(" ".join(str(part) for part in parts if part), []).append(c)
    return dict(list(series.items())[:_MOST_SERIES])


def _position(c: Comparison, panel: str) -> float:
    r = c.record
    if r.kind == "matmul":
        return float(r.m or 0) if panel.startswith("square") else c.work / 1e9
    return float(r.bytes or r.n or 0)


def _rates_of(c: Comparison) -> list[float]:
    """The model's rate, and the measured median, high and low. NaN where there is none."""
    r = c.record
    return [c.rate(t) or np.nan for t in (c.predicted_time_s, r.time_s, r.time_p20_s, r.time_p80_s)]


def _rates(axes: Axes, panel: str, rows: Sequence[Comparison], names: list[str]) -> None:
    kind = rows[0].record.kind
    scale = 1e12 if kind == "matmul" else 1e9
    for name, members in _series_of(rows).items():
        names += [name] * (name not in names)
        members = sorted(members, key=lambda c: _position(c, panel))
        x, index = [_position(c, panel) for c in members], names.index(name)
        model, middle, high, low = np.array([_rates_of(c) for c in members]).T / scale
        curve = kind != "matmul" or panel.startswith("square")
        axes.plot(x, model, "-" if curve else "_", color=canvas.colour(index), lw=1.3, ms=12)
        spread = np.clip(np.nan_to_num([middle - low, high - middle]), 0, None)
        axes.errorbar(
            x, middle, spread, fmt=canvas.marker(index), color=canvas.colour(index), ms=5, lw=1
        )
    axes.axhline(max(c.peak_rate for c in rows) / scale, ls="--", lw=1.3, color="0.4")
    if kind != "matmul":
        canvas.log_x(axes, canvas.power_of_two if kind == "elementwise" else words.size, 2)
    elif not panel.startswith("square"):
        canvas.log_x(axes)
    across = "M = N = K" if panel.startswith("square") else "GFLOP in the product"
    axes.set(
        xlabel={"matmul": across, "elementwise": "Elements"}.get(kind, "Buffer"), ylim=(0, None)
    )
    axes.set(ylabel={"matmul": "TFLOP/s", "elementwise": "GB/s"}.get(kind, "Bus GB/s"))


def _energies(axes: Axes, rows: Sequence[Comparison]) -> None:
    places = np.arange(len(rows))
    measured = [(c.per_work(c.measured) or np.nan) * 1e12 for c in rows]
    axes.barh(places, measured, 0.6, color=canvas.colour(5))
    axes.plot(
        [(c.per_work(c.predicted) or np.nan) * 1e12 for c in rows], places, "k|", ms=16, mew=2
    )
    names = [
        f"{r.kernel} {size_of(r)} {r.dtype} {r.tile or r.provider}".removeprefix("matmul ")
        for c in rows
        for r in [c.record]
    ]
    axes.set_yticks(places, list(map(canvas.name, names)), fontsize=9)
    axes.set(
        xlabel="pJ/FLOP" if rows[0].record.kind == "matmul" else "pJ/B",
        ylim=(len(rows) - 0.4, -0.6),
    )


def over_size(figure: Figure, label: str, rows: Sequence[Comparison]) -> None:
    """Markers with their 20-80% spread are measured; lines are the model."""
    squares = (
        len({c.record.size for c in rows if c.record.kind == "matmul" and _is_square(c.record)}) > 2
    )
    panels: dict[str, list[Comparison]] = {}
    for c in rows:
        panels.setdefault(_panel_of(c.record, squares), []).append(c)
    names: list[str] = []
    figure.set_figheight(2 + 3.2 * max(1, len(panels)))
    for index, (panel, members) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(len(panels), 1, index)
        axes.set_title(canvas.name(words.capital(panel)), loc="left")
        if members[0].record.watts:
            _energies(axes, members)
        else:
            _rates(axes, panel, members, names)
    timed = any(c.record.time_s for c in rows)
    keys = [
        Line2D(
            [],
            [],
            color=canvas.colour(i),
            marker=canvas.marker(i) * timed,
            ls="" if timed else "-",
            label=canvas.name(name),
        )
        for i, name in enumerate(names)
    ]
    keys.append(Line2D([], [], color="black", lw=1.3, label="model (lines)"))
    keys += [Line2D([], [], color="0.4", lw=1.3, ls="--", label="datasheet peak")] * bool(names)
    figure.legend(handles=keys, loc="outside lower center", ncols=5)
    canvas.title(
        figure, f"{label}: " + ("measured and predicted" if timed else "predicted, not timed")
    )


def parity(figure: Figure, title: str, rows: Sequence[Comparison]) -> None:
    """Predicted against measured time. A perfect model lies on the diagonal."""
    axes, timed = figure.subplots(), [c for c in rows if c.predicted_time_s and c.record.time_s]
    for index, family in enumerate(words.distinct(c.constants.family for c in timed)):
        pairs = [
            (c.record.time_s, c.predicted_time_s) for c in timed if c.constants.family == family
        ]
        x, y = np.array(pairs).T * 1e6
        axes.plot(
            x, y, canvas.marker(index), color=canvas.colour(index), ms=4, mfc="none", mew=0.8,
            label=family.replace("_", " "), rasterized=len(x) > _MOST_VECTOR_POINTS,
        )  # fmt: skip
    times = [(c.record.time_s or 0) * 1e6 for c in timed]
    ends = np.array([min(times) / 1.5, max(times) * 1.5])
    axes.plot(ends, ends, color="0.3", lw=1)
    axes.fill_between(ends, ends * 0.9, ends * 1.1, color="0.8", lw=0, label="within 10%")
    canvas.log_x(axes)
    canvas.log_y(axes)
    axes.set(xlabel="Measured, µs", ylabel="Predicted, µs")
    figure.set_size_inches(8, 7.5)
    canvas.title(figure, title)
    canvas.legend(figure, axes, 4)
