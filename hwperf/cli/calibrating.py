"""`calibrate`: a fit to files, or to a sweep of the local device."""

import time
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from hwperf.basics.errors import InputError, RunError, missing_extra
from hwperf.basics.files import check_writable, is_file, write_atomically
from hwperf.basics.numerals import parse_count
from hwperf.cli.measuring import DeviceName, FoundHw, on_device
from hwperf.cli.options import Answer, Layout, Text, Timer, Words, command, plot_of
from hwperf.cli.parameters import argument, option
from hwperf.cli.recordings import opened
from hwperf.evaluate.calibration import save_calibration
from hwperf.evaluate.fit import calibrate, with_checks
from hwperf.evaluate.records import Recording, save_recording
from hwperf.hardware.schema import Hardware
from hwperf.report.output import progress, warn
from hwperf.report.views import scores

if TYPE_CHECKING:
    from hwperf.measure.device import Device

_LONGEST_SWEEP_S = 110  # with the compilation in flight at the end, under two minutes


def _spec_for(device: "Device", hw: Text, save: str) -> tuple[Hardware, list[str]]:
    """The device's spec. An unknown device gets a draft beside the calibration file."""
    from hwperf.measure import identify

    if hw is not None or identify.spec_of(device):
        return identify.identify(device, hw)
    draft = str(Path(save).with_suffix(".spec.yaml"))
    if not is_file(draft):  # one that is there may hold the user's corrections
        write_atomically(draft, identify.draft_spec(device))
    chip, notes = identify.identify(device, draft)
    return chip, [*notes, f"No spec matches this device, so one was drafted: use --hw {draft}."]


def _sweep(name: Text, hw: Text, seconds: int, save: str) -> tuple[Hardware, Recording]:
    with on_device(name) as device:
        from hwperf.measure.identify import recording_of
        from hwperf.measure.survey import Survey

        if not device.timed:
            raise RunError("No accelerator was found to sweep. Give measurement files instead.")
        chip, notes = _spec_for(device, hw, save)
        rows, start = [], time.monotonic()
        with progress("Measuring", seconds) as advance:
            try:
                for group in Survey(device, chip).run(seconds):
                    rows += group
                    advance(time.monotonic() - start)
            except KeyboardInterrupt:
                warn("Interrupted: fitting the rows that had finished.")
        return chip, recording_of(device, chip, rows, notes)


@command("plot")
def calibrate_command(
    save: Annotated[str, option("FILE", "Where to write the constants.")],
    files: Annotated[
        Words, argument("FILE", "Measurements. Without any, sweep the device.")
    ] = None,
    hw: FoundHw = None,
    timer: Timer = "cold",
    layout: Layout = "nn",
    check: Annotated[Words, option("FILE", "A sibling chip's recording to score, not fit.")] = None,
    credit: Annotated[Words, option("TEXT", "A line on where the data came from.")] = None,
    seconds: Annotated[str, option("N", "Length of the sweep. [default: 75]")] = "75",
    record: Annotated[Text, option("FILE", "Keep the sweep's rows.")] = None,
    device: DeviceName = None,
) -> Answer:
    """Fit the constants, and report the held-out error."""
    targets = [Path(path) for path in (save, record) if path is not None]
    for target in targets:
        check_writable(target)
    used = [*targets, *(Path(path) for path in (*(files or ()), *(check or ()), hw) if path)]
    if any([path.resolve() for path in used].count(target.resolve()) > 1 for target in targets):
        raise InputError("--save and --record each need a file of their own, which is no input")
    length = parse_count(seconds, "seconds", _LONGEST_SWEEP_S)
    if find_spec("scipy") is None:
        raise missing_extra("fit", "scipy")
    siblings = opened(check, None, timer, layout) if check else None
    if files:
        chip, recordings = opened(files, hw, timer, layout)
        data, notes = [Path(name).name for name in files], []
    else:
        chip, swept = _sweep(device, hw, length, save)
        recordings, data, notes = (
            [swept],
            [f"a sweep of {swept.device}, {swept.date}"],
            [*swept.notes],
        )
        if record is not None:
            save_recording(swept, record)
    fit = calibrate(chip, [row for r in recordings for row in r.rows], [*data, *(credit or ())])
    calibration = fit.calibration
    if siblings:
        calibration = with_checks(
            calibration, siblings[0], [row for r in siblings[1] for row in r.rows]
        )
    save_calibration(calibration, save)
    notes += [
        "Each row was scored by a fit that left its shape out (four folds). The saved constants "
        "come from all rows.",
        f"Saved. Use it with --calibration {save}.",
    ]
    title = f"Calibration of {chip.name}: error on held-out rows"
    plot = plot_of("measured.parity", title, fit.held_out)
    return Answer(scores.view(title, chip, fit.held_out, notes), plot)
