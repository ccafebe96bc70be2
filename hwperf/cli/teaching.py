"""`lecture`."""

from hwperf.api import bounds
from hwperf.cli.bounds import LECTURE_TILES
from hwperf.cli.options import Answer, Calibration, Chips, Hw, Text, chip_of, command
from hwperf.cli.recordings import shown
from hwperf.evaluate.calibration import lookup_for
from hwperf.evaluate.sources import excerpt
from hwperf.hardware.catalogue import load
from hwperf.hardware.schema import Hardware
from hwperf.report.document import Report
from hwperf.report.result import Results
from hwperf.report.views import lecture

_FORERUNNERS = ("V100", "A100")


def _device_part(chip: Hardware, calibration: Text) -> Report:
    recorded, recording = excerpt(chip)
    own = recorded is chip
    lookup = lookup_for(recorded, calibration if own else None)
    report = shown(recording.model_copy(update={"versions": {}}), recorded, lookup).report
    return report.with_notes(
        [f"No recording of {chip.name} is shipped, so this is another chip."] * (not own)
    )


@command("explain")
def lecture_command(names: Chips = None, hw: Hw = None, calibration: Calibration = None) -> Answer:
    """The tensor-core story for one chip, a screen at a time."""
    chip = chip_of(hw, names)
    chips = dict.fromkeys([*map(load, _FORERUNNERS), chip])
    peaks = [bounds.peak(each, dtype=each.matmul_dtype())[0] for each in chips]
    parts = [
        ("peak", Results(peaks).report()),
        ("energy", bounds.energy(chip).report()),
        ("tile", Results(bounds.tile(shape, hw=chip) for shape in LECTURE_TILES).report()),
        ("device", _device_part(chip, calibration)),
    ]
    return Answer(lecture.view(parts))
