"""`measure`. torch and Triton are imported only once it runs."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any

from hwperf.api.arguments import read_layout, read_timer
from hwperf.basics.errors import HwperfError, InputError, RunError, missing_extra
from hwperf.basics.files import check_writable
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.numerals import optional_count, parse_count
from hwperf.basics.words import parse_choice
from hwperf.calculators.tile.config import optional_tile
from hwperf.cli import INTERRUPTED
from hwperf.cli.options import (
    Answer,
    Block,
    Calibration,
    Dtype,
    Layout,
    Stages,
    Text,
    Tile,
    Timer,
    Warps,
    Words,
    command,
)
from hwperf.cli.parameters import option, switch
from hwperf.cli.recordings import shown
from hwperf.evaluate.calibration import lookup_for
from hwperf.evaluate.records import Record, save_recording
from hwperf.measure.kernels.ops import NAMES as ELEMENTWISE
from hwperf.measure.sizes import Size, read_sizes
from hwperf.model.comm import OPS
from hwperf.report.output import progress, warn

if TYPE_CHECKING:
    from hwperf.measure.device import Device
    from hwperf.measure.jobs import Job

KERNELS = (*ELEMENTWISE, "matmul", *OPS)
DeviceName = Annotated[Text, option("DEVICE", "cuda, cuda:1, npu or cpu. [default: found]")]
FoundHw = Annotated[Text, option("NAME|FILE", "The chip's spec. [default: the device's]")]


@contextmanager
def on_device(name: Text) -> Iterator["Device"]:
    """An open device. Whatever its libraries print goes to stderr, so that stdout stays clean."""
    with redirect_stdout(sys.stderr):
        try:
            from hwperf.measure.device import open_device

            yield open_device(name)
        except Exception as error:  # the compiler's and the driver's errors share no class
            raise _failure(error) from None


def _failure(error: Exception) -> HwperfError:
    if isinstance(error, HwperfError):
        return error
    if isinstance(error, ImportError):
        return missing_extra("measure", f"torch and Triton ({error})")
    if "0-dimensional arrays" in str(error):
        return RunError(
            "Triton's interpreter before 3.7 needs numpy below 2.4: pip install 'numpy<2.4'"
        )
    return RunError(f"The run failed ({type(error).__name__}): {str(error).strip()[-600:]}")


def _collect(jobs: Sequence["Job"], leader: bool) -> tuple[list[Record], list[str], int]:
    """Rows, notes and the exit status. Finished rows outlast Ctrl-C and a later failure."""
    found: list[Record | str] = []
    status = 0
    with progress("Measuring", len(jobs), shown=leader) as advance:
        try:
            for done, job in enumerate(jobs, 1):
                for item in job():
                    found.append(item)
                advance(done)
        except KeyboardInterrupt:
            found.append("Interrupted: these are the rows that had finished.")
            status = INTERRUPTED
        except Exception as error:
            if not found:
                raise
            warn(f"Error: {_failure(error)}")
            found.append("Stopped by an error: these are the rows that had finished.")
            status = 1
    rows = [item for item in found if isinstance(item, Record)]
    return rows, list(dict.fromkeys(item for item in found if isinstance(item, str))), status


def _kernels(written: Words) -> list[str]:
    words = (word for text in written or ["add"] for word in text.split(","))
    kernels = list(dict.fromkeys(parse_choice(word, "kernel", KERNELS) for word in words))
    if len({kernel in OPS for kernel in kernels}) > 1:
        raise InputError("Measure collectives and single-device kernels in separate runs")
    return kernels


@command("plot")
def measure_command(
    kernel: Annotated[Words, option("NAME", f"{', '.join(KERNELS)}. [default: add]")] = None,
    sizes: Annotated[
        Words,
        option("SIZES", "Like 2^20,1e7 or 2^12..2^27 or 4096x4096x1024.", "--sizes", "--size"),
    ] = None,
    dtype: Dtype = None,
    block: Block = None,
    tile: Tile = None,
    stages: Stages = None,
    warps: Warps = None,
    tries: Annotated[str, option("N", "Matmul configurations timed a shape. [default: 5]")] = "5",
    layout: Layout = "nn",
    timer: Timer = "cold",
    energy: Annotated[bool, switch("Sustain the load, and read its energy.")] = False,
    device: DeviceName = None,
    hw: FoundHw = None,
    calibration: Calibration = None,
    save: Annotated[Text, option("FILE", "Keep the rows, for replay and validate.")] = None,
) -> Answer:
    """Run real Triton kernels beside torch and the model."""
    kernels = _kernels(kernel)
    if energy and kernels[0] in OPS:
        raise InputError("--energy is for single-device kernels")
    settings: dict[str, Any] = {
        "timer": "sustained" if energy else read_timer(timer),
        "layout": read_layout(layout),
        "block": optional_count(block, "block", MAX_DIMENSION),
        "tile": optional_tile(tile, stages, warps),
        "tries": parse_count(tries, "tries", MAX_DIMENSION),
    }
    asked: dict[str, list[Size]] = {name: read_sizes(sizes or (), name, dtype) for name in kernels}
    if save is not None:
        check_writable(save)
    with on_device(device) as opened:
        from hwperf.measure import identify, jobs

        chip, notes = identify.identify(opened, hw)
        lookup = lookup_for(chip, calibration)
        with jobs.prepared(opened, chip, lookup, asked, dtype, settings) as run:
            rows, more, status = _collect(run.jobs, run.leader)
        recording = identify.recording_of(opened, chip, rows, notes + more)
    if not run.leader:
        sys.exit(status)
    if save is not None and rows:
        save_recording(recording, save)
    return shown(recording, chip, lookup, status)
