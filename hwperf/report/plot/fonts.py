"""Finds the fonts for images. DejaVu comes with matplotlib, but a Chinese font may be missing."""

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from hwperf.basics.messages import _
from hwperf.basics.notes import add_note

MONOSPACE = "DejaVu Sans Mono"
_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
)


def installed() -> list[str]:
    """Lists DejaVu Sans, followed by the first installed Chinese font if there is one."""
    names = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *[font for font in _CJK_FONTS if font in names][:1]]


def file_of(family: str, bold: bool = False) -> str:
    wanted = font_manager.FontProperties(family=[family], weight="bold" if bold else "normal")
    return str(font_manager.findfont(wanted))


def check(text: str) -> None:
    """Adds a note if the text has characters that none of the fonts can draw."""
    faces = [FT2Font(file_of(family)) for family in installed()]
    used = (character for character in set(text) if not character.isspace())
    if missing := sorted(c for c in used if not any(f.get_char_index(ord(c)) for f in faces)):
        note = _(
            "No installed font has {characters}, so the image shows boxes. Install the font {font} "
            "(Debian: fonts-noto-cjk) and clear matplotlib's cache.",
            characters="".join(missing[:20]),
            font=_CJK_FONTS[0],
        )
        add_note(note)
