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
    "text.parse_math": False,  # a $ in a name is a dollar sign
}  # fmt: skip
_OFFSETS = [(dx, dy * reach) for reach in (1, 2.6, 4.2, 5.8) for dy in (9, -9) for dx in (-6, 6)]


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


def _plain(value: float, _: object = None) -> str:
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


def label_points(
    figure: Figure, axes: Axes, points: Sequence[tuple[float, float, str, str]]
) -> None:
    """Label each (x, y, text, colour) at the nearest spot that no other label has taken.

    Call it last: the spots depend on the finished layout.
    """
    figure.draw_without_rendering()
    taken: list[Any] = []
    frame = axes.get_window_extent()
    for x, y, text, shade in points:
        for dx, dy in _OFFSETS:
            note = axes.annotate(
                printable(text), (x, y), (dx, dy), textcoords="offset points", color=shade,
                ha="right" if dx < 0 else "left", va="center", fontsize=10, in_layout=False,
                bbox={"boxstyle": "square,pad=0.05", "fc": "white", "ec": "none", "alpha": 0.8},
            )  # fmt: skip
            box = note.get_window_extent()
            inside = frame.contains(box.x0, box.y0) and frame.contains(box.x1, box.y1)
            if inside and not any(box.overlaps(other) for other in taken):
                taken.append(box.padded(1))
                break
            note.remove()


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
