"""`lecture`."""

from hwperf.cli.answer import Answer
from hwperf.cli.options import Calibration, Chips, Explain, Export, Format, OneHw, chip_of


def lecture(
    names: Chips = None,
    *,
    hw: OneHw = None,
    calibration: Calibration = None,
    explain: Explain = False,
    form: Format = "table",
    export: Export = None,
) -> None:
    from hwperf.lessons.tensor_cores import lesson

    Answer(form, export, explain=explain).give(lesson(chip_of(hw, names), calibration))
