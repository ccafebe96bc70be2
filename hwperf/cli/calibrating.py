"""`calibrate`: a fit to files, or to a sweep of the local device."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hwperf.basics.errors import InputError, RunError, missing_extra
from hwperf.basics.files import check_writable, is_file, write_atomically
from hwperf.basics.messages import _
from hwperf.basics.numerals import parse_count
from hwperf.cli.answer import Answer, complain
from hwperf.cli.options import DeviceName, Export, Format, FoundHw, Layout, Plot, Text, Timer, Words
from hwperf.cli.recordings import opened
from hwperf.hardware.schema import Hardware

if TYPE_CHECKING:
    from hwperf.evaluate.sources import Measurements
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
    return chip, [
        *notes,
        _("No spec matches this device, so one was drafted: use --hw {path}.", path=draft),
    ]


def _sweep(name: Text, hw: Text, seconds: int, save: str) -> "Measurements":
    from hwperf.evaluate import borrowing, running, sources

    with running.on_device(name) as device:
        if not device.timed:
            raise RunError(_("No accelerator was found to sweep. Give measurement files instead."))
        run = running.Run(device, *_spec_for(device, hw, save))
        running.survey(run, borrowing.lookup_for(run.hw), seconds)
        if run.failure:
            complain(run.failure)
        return sources.Measurements(run.hw, [run.recording])


def _check_targets(targets: Sequence[Text], inputs: Sequence[Text]) -> None:
    written = [Path(path) for path in targets if path is not None]
    for target in written:
        check_writable(target)
    used = [Path(path).resolve() for path in (*targets, *inputs) if path]
    if any(used.count(target.resolve()) > 1 for target in written):
        raise InputError(_("--save and --record each need a file of their own, which is no input"))


def calibrate(
    files: Annotated[
        Words, Argument(metavar="FILE", help=_("Measurements. Without any, sweep the device."))
    ] = None,
    *,
    save: Annotated[str, Option(metavar="FILE", help=_("Where to write the constants."))],
    hw: FoundHw = None,
    timer: Timer = "cold",
    layout: Layout = "nn",
    check: Annotated[
        Words, Option(metavar="FILE", help=_("A sibling chip's recording to score, not fit."))
    ] = None,
    credit: Annotated[
        Words, Option(metavar="TEXT", help=_("A line on where the data came from."))
    ] = None,
    seconds: Annotated[str, Option(metavar="N", help=_("Length of the sweep."))] = "75",
    record: Annotated[Text, Option(metavar="FILE", help=_("Keep the sweep's rows."))] = None,
    device: DeviceName = None,
    form: Format = "table",
    export: Export = None,
    plot: Plot = None,
) -> None:
    from hwperf.evaluate import fit
    from hwperf.evaluate.calibration import save_calibration
    from hwperf.evaluate.recording import save_recording
    from hwperf.evaluate.views import scores

    answer, length = Answer(form, export, plot), parse_count(seconds, "seconds", _LONGEST_SWEEP_S)
    _check_targets([save, record], [*(files or ()), *(check or ()), hw])
    if find_spec("scipy") is None:
        raise missing_extra("fit", "scipy")
    siblings = opened(check, None, timer, layout) if check else None
    if files:
        found, data, notes = opened(files, hw, timer, layout), [Path(f).name for f in files], []
    else:
        found = _sweep(device, hw, length, save)
        (swept,) = found.recordings
        data, notes = (
            [_("a sweep of {device}, {date}", device=swept.device, date=swept.date)],
            [*swept.notes],
        )
        if record is not None:
            save_recording(swept, record)
    fitted = fit.calibrate(found.hardware, found.rows, [*data, *(credit or ())])
    calibration = fitted.calibration
    if siblings:
        calibration = fit.with_checks(calibration, siblings.hardware, siblings.rows)
    save_calibration(calibration, save)
    notes += [
        _(
            "Each row was scored by a fit that left its shape out (four folds). The saved "
            "constants come from all rows."
        ),
        _("Saved. Use it with --calibration {path}.", path=save),
    ]
    title = _("Calibration of {chip}: error on held-out rows", chip=found.hardware.name)
    answer.give(scores.report(title, found.hardware, fitted.held_out, notes))
