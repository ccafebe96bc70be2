"""What every plot shares: style, axes with plain numbers, labels that keep apart, and saving."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from hwperf.basics.files import write_atomically
from hwperf.report.document import printable

Draw = Callable[[Figure], None]
# Okabe and Ito's palette for colour-blind readers. Markers differ too, so colour is never alone.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^DvP"
_CJK_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei",
    "SimHei", "WenQuanYi Zen Hei", "WenQuanYi Micro Hei", "Arial Unicode MS",
)  # fmt: skip
_STYLE: Any = {
    "font.size": 12, "axes.titlesize": 13, "legend.fontsize": 10, "legend.frameon": False,
    "axes.spines.top": False, "axes.spines.right": False, "axes.grid": True, "grid.color": "0.9",
    "axes.axisbelow": True, "lines.linewidth": 2, "svg.hashsalt": "hwperf",
    "legend.handlelength": 3,
    "text.parse_math": False,  # a $ in a name is a dollar sign
}  # fmt: skip
_REACHES = (4, 14, 26, 40, 56, 74)  # pixels from a point to its label
_DIRECTIONS = ((-1, 1), (0, 1), (1, 1), (1, -1), (0, -1), (-1, 0), (1, 0), (-1, -1))


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def name(text: str) -> str:
    """A legend entry. matplotlib would drop one that starts with an underscore."""
    return " " * text.startswith("_") + printable(text)


def title(figure: Figure, text: str) -> None:
    figure.suptitle(textwrap.fill(printable(text), 80), fontsize=14, fontweight="bold")


def legend(figure: Figure, axes: Axes, columns: int = 3) -> None:
    """Under the axes, where it can cover nothing."""
    handles, labels = axes.get_legend_handles_labels()
    columns = max(1, min(columns, 100 // (6 + max(map(len, labels), default=0))))
    if handles:
        figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def _plain(value: float) -> str:
    return f"{value:,.0f}" if 1 <= value < 1e7 else f"{value:g}"


def log_axis(axes: Axes, side: str, show: Callable[[float], str] = _plain, base: int = 10) -> None:
    getattr(axes, f"set_{side}scale")("log", base=base)
    axis = getattr(axes, f"{side}axis")
    low, high = axis.get_view_interval()
    if base == 10 and high < 50 * low:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: show(value)))
    axis.set_minor_formatter(ticker.NullFormatter())


def power_of_two(value: float) -> str:
    return f"2^{math.log2(value):.0f}"


def _crowding(box: Bbox, axes: Axes, taken: Sequence[Bbox]) -> int:
    """What a label there would cover: other labels and the frame count for most, then lines."""
    frame = axes.get_window_extent()
    outside = not (frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1))
    covered = 0
    for line in axes.lines:
        path = line.get_transform().transform_path(line.get_path())
        points = line.get_linestyle() == "None"
        covered += bool(
            box.count_contains(path.vertices) if points else path.intersects_bbox(box, False)
        )
    return 100 * (outside + box.count_overlaps(taken)) + covered


def label_points(
    figure: Figure, axes: Axes, points: Sequence[tuple[float, float, str, str]]
) -> None:
    """Label each (x, y, text, colour) at the nearest free spot, with a line back to its point.

    Call it last: the spots depend on the finished layout.
    """
    figure.draw_without_rendering()
    taken: list[Bbox] = []
    for x, y, text, shade in points:
        trial = axes.text(x, y, printable(text), fontsize=10, ha="center", va="center")
        box = trial.get_window_extent().padded(3)
        trial.remove()
        shifts = [
            (right * (box.width / 2 + reach), up * (box.height / 2 + reach))
            for reach in _REACHES
            for right, up in _DIRECTIONS
        ]
        dx, dy = min(shifts, key=lambda shift: _crowding(box.translated(*shift), axes, taken))
        taken.append(box.translated(dx, dy))
        axes.annotate(
            printable(text), (x, y), (72 * dx / figure.dpi, 72 * dy / figure.dpi),
            textcoords="offset points", color=shade, ha="center", va="center", fontsize=10,
            in_layout=False, arrowprops={"arrowstyle": "-", "color": shade, "lw": 0.7},
        )  # fmt: skip


def _fonts() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(font for font in _CJK_FONTS if font in installed)]


def _missing_glyphs(figure: Figure, fonts: Sequence[str]) -> str:
    faces = [FT2Font(font_manager.findfont(font)) for font in fonts]
    used = {character for text in figure.findobj(Text) for character in text.get_text().strip()}
    lacking = (c for c in used - {"\n"} if not any(face.get_char_index(ord(c)) for face in faces))
    return "".join(sorted(lacking))


def save(draw: Draw, path: str) -> list[str]:
    """Draw and write a plot. Returns a note if a font is missing."""
    fonts, image, form = _fonts(), io.BytesIO(), Path(path).suffix.lower()[1:]
    with mpl.rc_context(_STYLE | {"font.family": fonts}), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # missing glyphs, which the note reports
        figure = Figure(figsize=(9, 5.4), layout="constrained")
        FigureCanvasAgg(figure)
        draw(figure)
        figure.savefig(
            image, format=form, dpi=130, metadata={"Date": None} if form == "svg" else None
        )
        missing = _missing_glyphs(figure, fonts)
    write_atomically(path, image.getvalue())
    advice = (
        f"Install the font {_CJK_FONTS[0]} (Debian: fonts-noto-cjk) and clear matplotlib's cache"
    )
    return [f"No installed font has {missing[:20]}, so the plot shows boxes. {advice}."] * bool(
        missing
    )
