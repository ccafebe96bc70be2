"""An image file of the user's, as a drawing."""

from pathlib import Path
from typing import TYPE_CHECKING

from hwperf.basics.errors import InputError
from hwperf.basics.messages import _
from hwperf.report.document import Draw

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def photo_of(path: Path) -> Draw:
    from PIL import Image

    try:
        with Image.open(path, formats=("PNG", "JPEG")) as file:
            pixels = file.convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise InputError(_("{path} is no PNG or JPEG file on this computer", path=path)) from None

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.imshow(pixels, interpolation="none")
        axes.set_axis_off()

    return draw
