"""Commands that read measurements. None needs a device."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from hwperf.basics.messages import _
from hwperf.cli.answer import Answer
from hwperf.cli.options import (
    Calibration,
    Export,
    Format,
    Hw,
    Layout,
    Plot,
    Text,
    Timer,
    Words,
    chip_of,
)
from hwperf.hardware.schema import Hardware

if TYPE_CHECKING:
    from hwperf.calculators.roofline.plot import Cloud
    from hwperf.evaluate.sources import Measurements


def opened(names: Sequence[str], hw: Text, timer: str, layout: str) -> "Measurements":
    from hwperf.api.measurements import open_files

    return open_files(names, chip_of(hw) if hw else None, timer=timer, layout=layout)


def cloud_of(name: str, chip: Hardware) -> "Cloud":
    from hwperf.api import measurements

    return measurements.cloud_of(name, chip)


def replay(
    name: Annotated[
        Text, Argument(metavar="FILE|NAME", help=_("Without one, list the shipped ones."))
    ] = None,
    *,
    hw: Hw = None,
    timer: Timer = "cold",
    layout: Layout = "nn",
    calibration: Calibration = None,
    form: Format = "table",
    export: Export = None,
    plot: Plot = None,
) -> None:
    from hwperf.api import measurements

    answer = Answer(form, export, plot)
    if name is None:
        answer.give(measurements.catalogue(chip_of(hw) if hw else None))
        return
    chip, (recording,) = opened([name], hw, timer, layout)
    answer.give(measurements.replay(recording, chip, calibration))


def validate(
    names: Annotated[
        Words, Argument(metavar="FILE|HW", help=_("Measurements, or a chip's shipped ones."))
    ] = None,
    *,
    hw: Hw = None,
    timer: Timer = "cold",
    layout: Layout = "nn",
    calibration: Calibration = None,
    form: Format = "table",
    export: Export = None,
    plot: Plot = None,
) -> None:
    from hwperf.api import measurements
    from hwperf.evaluate.sources import is_measurement

    answer = Answer(form, export, plot)
    if names and is_measurement(names[0]):
        answer.give(measurements.validate(opened(names, hw, timer, layout), names, calibration))
    else:
        answer.give(measurements.validate_shipped(chip_of(hw, names), calibration))
