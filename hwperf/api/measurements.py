"""The work that the commands do on stored measurements. None of this is public API."""

from collections.abc import Sequence

from hwperf.basics.dtypes import parse_dtype
from hwperf.basics.errors import InputError
from hwperf.basics.groups import distinct
from hwperf.basics.keywords import parse_choice
from hwperf.basics.messages import _, series
from hwperf.calculators.roofline.plot import MeasuredPoints
from hwperf.calibration import plausibility
from hwperf.calibration import view as calibration_view
from hwperf.calibration.borrowing import lookup_for
from hwperf.calibration.files import CalibrationLike, families
from hwperf.calibration.scoring import compare, scorable
from hwperf.hardware.catalogue import load
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Constants
from hwperf.model.timer import Timer
from hwperf.ops.common.cases import CaseDefaults, parse_layout
from hwperf.ops.common.problem import TRITON, KernelProblem
from hwperf.ops.matmul.families import LIBRARY
from hwperf.ops.registry import parse_op
from hwperf.recordings import sources
from hwperf.recordings import view as recording_view
from hwperf.recordings.files import Recording
from hwperf.recordings.sources import Measurements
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
    """Opens files of measurements. The keyword arguments are defaults for rows that lack them."""
    defaults = CaseDefaults(
        hw or load(),
        timer=parse_choice(timer, "timer", Timer),
        layout=parse_layout(layout),
        dtype=None if dtype is None else parse_dtype(dtype),
        op=None if op is None else parse_op(op),
        link=link,
        chip_given=hw is not None,
    )
    return sources.open_measurements(names, defaults)


def measured_points(name: str, fallback: Hardware) -> MeasuredPoints:
    """Returns a recording's rows as points for the roofline plot, labelled by device and date."""
    hw, (recording,) = sources.open_measurements([name], CaseDefaults(fallback), fallback)
    timed = [(row.problem, row.sample.time_s) for row in recording.rows if row.sample.time_s]
    on_one_chip = [(p, time_s) for p, time_s in timed if isinstance(p, KernelProblem)]
    ops = series(distinct(pair[0].op for pair in on_one_chip))
    label = _("{work} on {chip}", work=ops, chip=recording_view.label(recording, hw))
    return MeasuredPoints(label, [problem.roofline(hw, time_s) for problem, time_s in on_one_chip])


def catalogue(hw: Hardware | None) -> Report:
    return recording_view.catalogue_report(
        sources.recordings_of(hw) if hw else sources.shipped_by_name()
    )


def replay(recording: Recording, hw: Hardware, calibration: CalibrationLike) -> Report:
    hw = hw.under_triton(recording.versions.get(TRITON))
    return recording_view.report(
        recording, hw, compare(hw, recording.rows, lookup_for(hw, calibration))
    )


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
    return calibration_view.report(title, hw, rows, notes + calibration_view.trust_notes(hw, rows))


def validate(found: Measurements, names: Sequence[str], calibration: CalibrationLike) -> Report:
    title = _("The model of {chip} on {files}", chip=found.hardware.name, files=series(names))
    return _scored(title, found, calibration)


def validate_shipped(hw: Hardware, modelled: Hardware, calibration: CalibrationLike) -> Report:
    """Scores the model of `modelled`, which is `hw` or a what-if of it, on `hw`'s recordings."""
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


def constants_by_family(hw: Hardware) -> list[Constants]:
    """Lists the chip's constants for every family, starting with the library's 16-bit matmul."""
    others = (family for family in families().values() if family is not LIBRARY)
    return list(map(lookup_for(hw), (LIBRARY, *others)))
