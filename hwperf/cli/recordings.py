"""Commands that read measurements. None needs a device."""

from collections.abc import Sequence
from typing import Annotated

from hwperf.api.arguments import read_layout
from hwperf.basics.errors import InputError
from hwperf.basics.words import parse_choice
from hwperf.cli.options import (
    Answer,
    Calibration,
    Hw,
    Layout,
    Text,
    Timer,
    Words,
    chip_of,
    command,
    plot_of,
)
from hwperf.cli.parameters import argument
from hwperf.evaluate.calibration import lookup_for
from hwperf.evaluate.predict import Comparison, compare
from hwperf.evaluate.records import ALL_TIMERS, Recording
from hwperf.evaluate.score import scorable
from hwperf.evaluate.sources import (
    is_measurement,
    open_measurements,
    recordings_of,
    shipped_by_name,
)
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Lookup
from hwperf.report.views import measured, scores


def opened(
    names: Sequence[str], hw: Text, timer: str, layout: str
) -> tuple[Hardware, list[Recording]]:
    chip = None if hw is None else chip_of(hw)
    return open_measurements(
        names, chip, parse_choice(timer, "timer", ALL_TIMERS), read_layout(layout)
    )


def labelled_rows(name: str, chip: Hardware) -> tuple[str, list[Comparison]]:
    """A recording's rows for a plot, under its device and date."""
    hw, (recording,) = open_measurements([name], None, fallback=chip)
    return measured.label(recording, hw), compare(hw, recording.rows, lookup_for(hw))


def shown(recording: Recording, hw: Hardware, lookup: Lookup, status: int = 0) -> Answer:
    rows = compare(hw, recording.rows, lookup)
    plot = plot_of("measured.over_size", measured.label(recording, hw), rows)
    return Answer(measured.view(recording, hw, rows), plot, status=status)


@command("plot")
def replay_command(
    name: Annotated[Text, argument("FILE|NAME", "Without one, list the shipped ones.")] = None,
    hw: Hw = None,
    timer: Timer = "cold",
    layout: Layout = "nn",
    calibration: Calibration = None,
) -> Answer:
    """Show a saved or shipped recording beside the model."""
    if name is None:
        listed = shipped_by_name() if hw is None else recordings_of(chip_of(hw))
        return Answer(measured.catalogue_view(listed))
    chip, (recording,) = opened([name], hw, timer, layout)
    return shown(recording, chip, lookup_for(chip, calibration))


@command("plot")
def validate_command(
    names: Annotated[Words, argument("FILE|HW", "Measurements, or a chip's shipped ones.")] = None,
    hw: Hw = None,
    timer: Timer = "cold",
    layout: Layout = "nn",
    calibration: Calibration = None,
) -> Answer:
    """Score the model on measurements."""
    if names and is_measurement(names[0]):
        (chip, recordings), source = opened(names, hw, timer, layout), ", ".join(names)
    else:
        chip, source = chip_of(hw, names), "its shipped recordings"
        if not (recordings := list(recordings_of(chip).values())):
            others = dict.fromkeys(str(r.hardware) for r in shipped_by_name().values())
            raise InputError(
                f"No recording of {chip.name} is shipped, only of {', '.join(others)}. "
                f"Give a measurement file: hwperf validate FILE --hw ..."
            )
    records = [row for recording in recordings for row in recording.rows]
    rows = scorable(compare(chip, records, lookup_for(chip, calibration)))
    if not rows:
        raise InputError(f"Nothing to score in {source}: no row has a time and a tile that fits")
    left_out = (
        f"Left out, as untimed or as tiles that do not fit: {len(records) - len(rows):,} rows."
    )
    notes = [left_out] * (len(rows) < len(records)) + scores.trust_notes(chip, rows)
    title = f"The model of {chip.name} on {source}"
    return Answer(scores.view(title, chip, rows, notes), plot_of("measured.parity", title, rows))
