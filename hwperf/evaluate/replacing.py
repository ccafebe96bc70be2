"""A result may be saved over an earlier one of its kind, and never over any other file."""

from contextlib import suppress
from enum import Enum
from pathlib import Path

from hwperf.basics.errors import InputError
from hwperf.basics.files import PathLike, check_writable, read_text
from hwperf.basics.limits import MAX_DATA_BYTES, MAX_ROWS
from hwperf.basics.messages import N_, _
from hwperf.evaluate.calibration import read_calibration
from hwperf.evaluate.recording import parse_recording


class Stored(Enum):
    """Each kind of file, with its refusal."""

    CALIBRATION = N_("{path} is not a calibration, so it was left alone. Save under another name.")
    RECORDING = N_("{path} is not a recording, so it was left alone. Save under another name.")


def check_replaceable(path: PathLike, kind: Stored) -> None:
    check_writable(path)
    if not Path(path).is_file() or Path(path).stat().st_size == 0:
        return
    with suppress(InputError):
        if kind is Stored.CALIBRATION:
            read_calibration(path)
        else:
            parse_recording(read_text(path, MAX_DATA_BYTES, MAX_ROWS), path)
        return
    raise InputError(_(kind.value, path=path))
