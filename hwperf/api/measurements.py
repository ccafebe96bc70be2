"""What the commands do with stored measurements. None of this is public."""

from collections.abc import Sequence

from hwperf.api.cases import any_layout
from hwperf.basics.dtypes import parse_dtype
from hwperf.basics.errors import InputError
from hwperf.basics.groups import distinct
from hwperf.basics.messages import _, series
from hwperf.basics.words import parse_choice
from hwperf.calculators.roofline.plot import Cloud
from hwperf.evaluate import plausibility, sources
from hwperf.evaluate.borrowing import lookup_for
from hwperf.evaluate.calibration import CalibrationLike
from hwperf.evaluate.cases import Defaults
from hwperf.evaluate.compare import compare
from hwperf.evaluate.recording import Recording
from hwperf.evaluate.score import scorable
from hwperf.evaluate.sources import Measurements
from hwperf.evaluate.views import measured, scores
from hwperf.hardware.catalogue import load
from hwperf.hardware.schema import Hardware
from hwperf.model.timer import Timer
from hwperf.ops.problem import TRITON, KernelProblem
from hwperf.ops.registry import parse_op
from hwperf.report.document import Report


def open_files(
    names: Sequence[str],
    hw: Hardware | None,
    *,
    timer: str = "cold",
    layout: str | None = None,
    dtype: str | None = None,
    op: str | None = None,
    link: str | None = None,
) -> Measurements:
    """The keyword arguments hold for rows that do not say."""
    defaults = Defaults(
        hw or load(),
        timer=parse_choice(timer, "timer", Timer),
        layout=any_layout(layout),
        dtype=None if dtype is None else parse_dtype(dtype),
        op=None if op is None else parse_op(op),
        link=link,
        chip_given=hw is not None,
    )
    return sources.open_measurements(names, defaults)


def cloud_of(name: str, fallback: Hardware) -> Cloud:
    """A recording's rows for the roofline plot, under its device and date."""
    hw, (recording,) = sources.open_measurements([name], Defaults(fallback), fallback)
    timed = [(row.problem, row.sample.time_s) for row in recording.rows if row.sample.time_s]
    on_one_chip = [(p, time_s) for p, time_s in timed if isinstance(p, KernelProblem)]
    ops = series(distinct(pair[0].op for pair in on_one_chip))
    label = _("{work} on {chip}", work=ops, chip=measured.label(recording, hw))
    return Cloud(label, [problem.roofline(hw, time_s) for problem, time_s in on_one_chip])


def catalogue(hw: Hardware | None) -> Report:
    return measured.catalogue_report(sources.recordings_of(hw) if hw else sources.shipped_by_name())


def replay(recording: Recording, hw: Hardware, calibration: CalibrationLike) -> Report:
    hw = hw.under_triton(recording.versions.get(TRITON))
    return measured.report(recording, hw, compare(hw, recording.rows, lookup_for(hw, calibration)))


def excerpt(hw: Hardware, calibration: CalibrationLike) -> Report:
    recorded, recording = sources.excerpt(hw)
    if recorded is hw:
        return replay(recording, hw, calibration)
    note = _("No recording of {chip} is shipped, so this is another chip.", chip=hw.name)
    return replay(recording, recorded, None).with_notes([note])


def _scored(title: str, found: Measurements, calibration: CalibrationLike) -> Report:
    hw, every = found.hardware, found.rows
    compared = compare(hw, every, lookup_for(hw, calibration))
    if not (rows := scorable(compared)):
        raise InputError(
            _("Nothing to score: no row has a time, a right result and a tile that fits")
        )
    notes = plausibility.notes(compared)
    if left_out := sum(c.error is None and c.sample.correct is not False for c in compared):
        notes.append(
            _("Left out, as untimed or as tiles that do not fit: {count:,} rows.", count=left_out)
        )
    return scores.report(title, hw, rows, notes + scores.trust_notes(hw, rows))


def validate(found: Measurements, names: Sequence[str], calibration: CalibrationLike) -> Report:
    title = _("The model of {chip} on {files}", chip=found.hardware.name, files=series(names))
    return _scored(title, found, calibration)


def validate_shipped(hw: Hardware, modelled: Hardware, calibration: CalibrationLike) -> Report:
    """The recordings of `hw`, beside a model of that chip or of a what-if."""
    if not (recordings := list(sources.recordings_of(hw).values())):
        message = _(
            "No recording of {chip} is shipped, only of {others}. Give a measurement file: hwperf "
            "validate FILE --hw ...",
            chip=hw.name,
            others=series(distinct(str(r.hardware) for r in sources.shipped_by_name().values())),
        )
        raise InputError(message)
    title = _("The model of {chip} on its shipped recordings", chip=modelled.name)
    return _scored(title, Measurements(modelled, recordings), calibration)
