"""The `calibrate` command, which fits constants to files or to a sweep of the local device."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from hwperf.basics.errors import InputError, RunError, missing_extra
from hwperf.basics.files import is_file, write_atomically
from hwperf.basics.groups import grouped
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.messages import _
from hwperf.basics.numbers import parse_count
from hwperf.cli import option_types as opt
from hwperf.cli.answer import Answer, print_error
from hwperf.cli.option_types import Text, Words, with_overrides
from hwperf.hardware.catalogue import load
from hwperf.hardware.spec import Hardware
from hwperf.ops.registry import parse_op

if TYPE_CHECKING:
    from hwperf.measure.device import Device
    from hwperf.recordings.sources import Measurements


_LONGEST_SWEEP_S = 110  # leaves time for a last compilation to end within two minutes
_OP_HELP = _("The operation to sweep, or that of files which name none.")


def _spec_for(device: "Device", hw: Text, save: str) -> tuple[Hardware, list[str]]:
    """Returns the device's spec and notes. An unknown device gets a draft beside `save`."""
    from hwperf.measure import identify

    if hw is not None or identify.spec_of(device):
        return identify.identify(device, hw)
    draft = str(Path(save).with_suffix(".spec.yaml"))
    if not is_file(draft):  # an existing draft may hold the user's corrections
        write_atomically(draft, identify.draft_spec(device))
    chip, notes = identify.identify(device, draft)
    drafted = _("No spec matches this device, so one was drafted: use --hw {path}.", path=draft)
    return chip, [*notes, drafted]


def _sweep(
    name: Text, hw: Text, seconds: int, seed: int | None, save: str, *, op: Text
) -> "Measurements":
    from hwperf.calibration import borrowing
    from hwperf.recordings import runner, sources

    with runner.on_device(name) as device:
        if not device.timed:
            raise RunError(_("No accelerator was found to sweep. Give measurement files instead."))
        run = runner.MeasuringRun(device, *_spec_for(device, hw, save))
        modelled = with_overrides(run.hw)
        runner.sweep(run, borrowing.lookup_for(run.hw), seconds, seed, op)
        if run.failure:
            print_error(run.failure)
        return sources.Measurements(modelled, [run.recording])


def _check_targets(save: str, record: Text, inputs: Sequence[Text]) -> None:
    """Refuses a --save or --record that would overwrite an input or another kind of file."""
    from hwperf.recordings.files import FileKind, check_replaceable

    check_replaceable(save, FileKind.CALIBRATION)
    if record is not None:
        check_replaceable(record, FileKind.RECORDING)
    written = [Path(path).resolve() for path in (save, record) if path]
    used = written + [Path(path).resolve() for path in inputs if path]
    if any(used.count(target) > 1 for target in written):
        raise InputError(_("--save and --record each need a file of their own, which is no input"))


def calibrate(
    answer: Answer,
    files: Annotated[
        Words, Argument(metavar="FILE", help=_("Measurements. Without any, sweep the device."))
    ] = None,
    *,
    save: Annotated[str, Option(metavar="FILE", help=_("Where to write the constants."))],
    hw: opt.FoundHw = None,
    op: Annotated[Text, Option("--op", metavar="OP", help=_OP_HELP)] = None,
    dtype: opt.Dtype = None,
    timer: opt.Timer = "cold",
    layout: opt.Layout = None,
    link: opt.Link = None,
    check: Annotated[
        Words, Option(metavar="FILE", help=_("Rows to score and not fit, of a sibling chip too."))
    ] = None,
    prior: Annotated[
        Text, Option(metavar="FILE", help=_("Constants that are known: kept, and not fitted."))
    ] = None,
    credit: Annotated[
        Words, Option(metavar="TEXT", help=_("A line on where the data came from."))
    ] = None,
    seconds: Annotated[str, Option(metavar="N", help=_("Length of the sweep."))] = "75",
    seed: Annotated[
        Text, Option(metavar="N", help=_("Repeat a sweep's cases: by default, they are new."))
    ] = None,
    record: Annotated[Text, Option(metavar="FILE", help=_("Keep the sweep's rows."))] = None,
    device: opt.DeviceName = None,
) -> None:
    from hwperf.api.measurements import open_files
    from hwperf.calibration import fit, plausibility
    from hwperf.calibration import view as calibration_view
    from hwperf.calibration.files import read_prior, save_calibration
    from hwperf.recordings.files import save_recording

    sweep_s = parse_count(seconds, "seconds", _LONGEST_SWEEP_S)
    sweep_seed = None if seed is None else parse_count(seed, "seed", MAX_DIMENSION, least=0)
    if files and seed is not None:
        raise InputError(_("--seed draws the cases of a sweep, and with files there is no sweep"))
    if files and record is not None:
        raise InputError(_("--record keeps the rows of a sweep, and with files there is no sweep"))
    if not files and (dtype, link) != (None, None):
        raise InputError(_("--dtype and --link describe files, and none was given"))
    swept_op = None if files or op is None else parse_op(op)
    _check_targets(save, record, [*(files or ()), *(check or ()), prior, hw])
    if find_spec("scipy") is None:
        raise missing_extra("fit", "scipy")
    read = partial(open_files, op=op, dtype=dtype, timer=timer, layout=layout, link=link)
    priors = None if prior is None else read_prior(prior)
    checks = [read([file], None) for file in check or ()]
    if files:
        measured = read(files, None if hw is None else load(hw))
        measured = measured._replace(hardware=with_overrides(measured.hardware))
        data_sources, notes = [Path(file).name for file in files], []
    else:
        measured = _sweep(device, hw, sweep_s, sweep_seed, save, op=swept_op)
        (swept,) = measured.recordings
        data_sources = [_("a sweep of {device}, {date}", device=swept.device, date=swept.date)]
        notes = [*swept.notes]
        if record is not None:
            save_recording(swept, record)
    fitted = fit.calibrate(
        measured.hardware,
        measured.rows,
        [*data_sources, *(credit or ())],
        priors,
        adjusting=not files,
    )
    calibration = fitted.calibration
    for chip, same_chip in grouped(checks, lambda each: each.hardware).items():
        rows = [row for each in same_chip for row in each.rows]
        calibration = fit.with_held_out_scores(calibration, chip, rows)
    save_calibration(calibration, save)
    notes += [
        *plausibility.notes(fitted.held_out),
        *calibration_view.bound_warnings(fit.on_bounds(calibration)),
        _(
            "Each row was scored by a fit that left its shape out (four folds). The saved "
            "constants come from all rows."
        ),
        _("Saved. Use it with --calibration {path}.", path=save),
    ]
    title = _("Calibration of {chip}: error on held-out rows", chip=measured.hardware.name)
    answer.give(calibration_view.report(title, measured.hardware, fitted.held_out, notes))
