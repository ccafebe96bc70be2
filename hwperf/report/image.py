"""Saving a plot, in the project's style and with fonts for its text."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from hwperf.basics.files import write_atomically
from hwperf.basics.messages import _
from hwperf.report.document import Draw

_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "PingFang SC",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
)
_STYLE: Any = {
    "font.size": 12,
    "axes.titlesize": 13,
    "legend.fontsize": 10,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "0.9",
    "axes.axisbelow": True,
    "lines.linewidth": 2,
    "svg.hashsalt": "hwperf",
    "legend.handlelength": 3,
    "text.parse_math": False,  # a $ in a name is a dollar sign
}


def _fonts() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(font for font in _CJK_FONTS if font in installed)]


def _missing_glyphs(figure: Figure, fonts: Sequence[str]) -> str:
    faces = [FT2Font(font_manager.findfont(font)) for font in fonts]
    used = {character for text in figure.findobj(Text) for character in text.get_text().strip()}
    lacking = (c for c in used - {"\n"} if not any(face.get_char_index(ord(c)) for face in faces))
    return "".join(sorted(lacking))


class _ShownFigure(Figure):
    """A notebook shows it, although pyplot does not know it."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def figure_of(draw: Draw) -> Figure:
    with mpl.rc_context(_STYLE | {"font.family": _fonts()}):
        figure = _ShownFigure(figsize=(9, 5.4), layout="constrained")
        FigureCanvasAgg(figure)
        draw(figure)
    return figure


def save(draw: Draw, path: str) -> list[str]:
    """Draw and write a plot. Returns a note if a font is missing."""
    fonts, image, form = _fonts(), io.BytesIO(), Path(path).suffix.lower()[1:]
    with mpl.rc_context(_STYLE | {"font.family": fonts}), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # missing glyphs, which the note reports
        figure = figure_of(draw)
        figure.savefig(
            image, format=form, dpi=130, metadata={"Date": None} if form == "svg" else None
        )
        missing = _missing_glyphs(figure, fonts)
    write_atomically(path, image.getvalue())
    if not missing:
        return []
    note = _(
        "No installed font has {characters}, so the plot shows boxes. Install the font {font} "
        "(Debian: fonts-noto-cjk) and clear matplotlib's cache.",
        characters=missing[:20],
        font=_CJK_FONTS[0],
    )
    return [note]
