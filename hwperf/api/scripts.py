"""Runs other people's Triton code on any chip: a function, or a whole script."""

import linecache
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from hwperf.basics.errors import HwperfError, InputError, RunError, missing_extra, quoted
from hwperf.basics.files import PathLike
from hwperf.basics.messages import _, paragraph
from hwperf.basics.notes import add_note
from hwperf.basics.units import format_quantity
from hwperf.calibration.borrowing import lookup_for
from hwperf.calibration.files import CalibrationLike
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, HardwareLike, load
from hwperf.hardware.spec import Hardware
from hwperf.launches.model import KernelEstimate
from hwperf.report.result import Results
from hwperf.workloads.scripts.script import own_traceback, read_script, run_script, stopped_at

if TYPE_CHECKING:
    from hwperf.launches.log import LaunchLog
    from hwperf.measure.device import Device
    from hwperf.workloads.scripts.deferred import NotComputed

_WORTH_TELLING_S = 5  # the user is told of computing that takes longer than this


def require_triton() -> None:
    """Checks that Triton can be imported and will compile, or says how to get it."""
    if sys.platform != "linux" and find_spec("triton") is None:
        message = _(
            "This needs Triton, which is made only for Linux. On macOS, run hwperf in a Linux "
            "container, such as Docker's, and on Windows under WSL. Install it there with: "
            'pip install "hwperf[interpreter]"'
        )
        raise RunError(message)
    if None in (find_spec("torch"), find_spec("triton")):
        raise missing_extra("interpreter", _("torch and Triton"))
    if "triton" not in sys.modules:
        os.environ.pop("TRITON_INTERPRET", None)  # its interpreter would replace its compiler


def _new_log(hw: Hardware, calibration: CalibrationLike) -> "LaunchLog":
    require_triton()
    from hwperf.launches.log import LaunchLog

    return LaunchLog(hw, lookup_for(hw, calibration))


def _not_computed(stop: "NotComputed", remedy: str) -> RunError:
    message = _(
        "A value was read that depends on {work}, which was only sampled: computing it would take "
        "about {time}. Nothing was checked against it. To compute it, use {remedy}, or try a "
        "smaller size.",
        work=stop.slowest,
        time=format_quantity(round(stop.computing_s, -1), "s"),
        remedy=remedy,
    )
    return RunError(message)


def kernels(
    call: Callable[..., Any],
    /,
    *args: Any,
    hw: HardwareLike = DEFAULT_HARDWARE,
    calibration: CalibrationLike = None,
    full: bool = False,
    **kwargs: Any,
) -> Results[KernelEstimate]:
    """Runs `call(*args, **kwargs)` as if on a chip, and estimates each distinct Triton launch.

    It needs torch and Triton, but no GPU. The call may make its tensors on "cuda" or "npu". Values
    that it reads are computed, unless that would take over a minute; `full` computes everything.
    """
    if not callable(call):
        raise InputError(_("{value} is no module or function", value=quoted(call)))
    log = _new_log(load(hw), calibration)
    from hwperf.launches.log import CannotLaunch
    from hwperf.workloads.scripts.deferred import NotComputed
    from hwperf.workloads.scripts.stand_in import StandIn

    stand_in = StandIn(log, lambda work, computing_s: None, full=full)
    source = "".join(
        linecache.getlines(getattr(getattr(call, "__code__", None), "co_filename", ""))
    )
    try:
        with suppress(CannotLaunch), stand_in.running(source):  # its launch has a fault
            call(*args, **kwargs)
    except NotComputed as stop:
        raise _not_computed(stop, "full=True") from None
    stand_in.finish()
    return Results(log.estimates())


def real_device(hw: Hardware | None) -> tuple["Device", Hardware]:
    """Opens the first accelerator, and finds its spec unless one is given."""
    require_triton()
    from hwperf.measure.device import open_device
    from hwperf.measure.identify import identify

    if not (device := open_device()).timed:
        raise RunError(
            _("--measure needs a GPU or an NPU, and none was found. Leave it out to predict.")
        )
    chip, mismatches = identify(device, hw)
    for note in mismatches:
        add_note(note)
    return device, chip


class ScriptRun(NamedTuple):
    estimates: Results[KernelEstimate]
    failure: str | None  # why the script did not finish: its traceback, or a message


def run(
    path: PathLike,
    arguments: Sequence[str],
    hw: Hardware,
    *,
    calibration: CalibrationLike = None,
    device: "Device | None" = None,
    full: bool = False,
) -> ScriptRun:
    """Runs a script on a stand-in for `hw`, or on a real `device`."""
    text, log = read_script(path), _new_log(hw, calibration)
    from hwperf.launches.log import CannotLaunch
    from hwperf.launches.npu_backend import needs_triton_ascend
    from hwperf.workloads.scripts.deferred import NotComputed
    from hwperf.workloads.scripts.measured import Measured
    from hwperf.workloads.scripts.stand_in import StandIn

    def on_slow_work(work: str, computing_s: float) -> None:
        if computing_s > _WORTH_TELLING_S:
            print(
                _(
                    "hwperf is computing {work} on the CPU, for about {seconds:.0f} s.",
                    work=work,
                    seconds=computing_s,
                )
            )

    if device is None:
        print(
            _(
                "Running on a stand-in for {chip}. Times from do_bench and CUDA events are "
                "predicted, not measured. Python's own clocks time this computer.",
                chip=hw.name,
            )
        )
    chip = (
        Measured(log, device).running()
        if device
        else StandIn(log, on_slow_work, full=full).running(text)
    )
    failure = None
    try:
        with chip:
            run_script(path, text, arguments)
    except SystemExit as stop:
        if stop.code:
            failure = _("The script exited with: {status}", status=stop.code)
    except NotComputed as stop:
        failure = paragraph(stopped_at(stop, path), str(_not_computed(stop, "--full")))
    except (CannotLaunch, HwperfError) as error:
        reason = (
            _("{chip} cannot launch its kernel.", chip=hw.name)
            if isinstance(error, CannotLaunch)
            else str(error)
        )
        failure = paragraph(stopped_at(error, path), reason)
    except Exception as error:
        failure = own_traceback(error).rstrip()
        if not hw.has_warps and needs_triton_ascend(error):
            failure += "\n" + _(
                "Ascend's own functions, and blocks that are no power of two, need Triton-Ascend: "
                'pip install "hwperf[ascend]", in an environment of its own.'
            )
    return ScriptRun(Results(log.estimates()), failure)
