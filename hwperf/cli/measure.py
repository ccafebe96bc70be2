"""The `measure` command, which times real kernels on the local device beside their estimates."""

from typing import Annotated

import typer
from typer import Option

from hwperf.basics.errors import InputError
from hwperf.basics.groups import distinct
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.messages import _
from hwperf.basics.numbers import optional_count, parse_count
from hwperf.calculators.tile.config import optional_tile
from hwperf.cli import option_types as opt
from hwperf.cli.answer import INTERRUPTED, Answer, print_error
from hwperf.cli.attention import Backward, Causal, KvHeads, KvLen, Window
from hwperf.cli.option_types import Text, Words, constants_of, with_overrides
from hwperf.model.timer import Timer, read_timer
from hwperf.ops.registry import names_in, operation, parse_op

_SIZES_HELP = _("Like 2^20,1e7 or 2^12..2^27 or 4096x4096x1024.")


def _kernels(written: Words, energy: bool) -> list[str]:
    from hwperf.ops.common.problem import KernelProblem

    ops = distinct(
        parse_op(word, "kernel") for text in written or ["add"] for word in text.split(",")
    )
    for op in ops:
        if operation(op).bench is None:
            raise InputError(_("hwperf has no kernel for {op}", op=op))
    on_one_chip = {issubclass(operation(op).problem, KernelProblem) for op in ops}
    if len(on_one_chip) > 1:
        raise InputError(_("Measure collectives and single-device kernels in separate runs"))
    if energy and on_one_chip == {False}:
        raise InputError(_("--energy is for single-device kernels"))
    return ops


def measure(
    answer: Answer,
    *,
    kernel: Annotated[
        Words,
        Option(metavar="NAME", help=_("An operation, like matmul or all-reduce: by default, add.")),
    ] = None,
    sizes: Annotated[Words, Option("--sizes", "--size", metavar="LIST", help=_SIZES_HELP)] = None,
    dtype: opt.Dtype = None,
    block: opt.Block = None,
    tile: opt.Tile = None,
    stages: opt.Stages = None,
    warps: opt.Warps = None,
    tries: Annotated[
        str, Option(metavar="N", help=_("Configurations that are timed for each size."))
    ] = "5",
    layout: opt.Layout = None,
    kv_heads: KvHeads = None,
    kv_len: KvLen = None,
    causal: Causal = False,
    window: Window = None,
    backward: Backward = False,
    timer: opt.Timer = "cold",
    energy: Annotated[
        bool, Option("--energy", help=_("Sustain the load, and read its energy."))
    ] = False,
    device: opt.DeviceName = None,
    hw: opt.FoundHw = None,
    calibration: opt.Calibration = None,
    save: Annotated[
        Text, Option(metavar="FILE", help=_("Keep the rows, for replay and validate."))
    ] = None,
) -> None:
    from hwperf.api import arguments, measurements
    from hwperf.calibration import borrowing
    from hwperf.ops.common.bench import Request
    from hwperf.ops.common.cases import parse_layout
    from hwperf.ops.common.sizes import read_sizes
    from hwperf.recordings import runner
    from hwperf.recordings.files import FileKind, check_replaceable, save_recording

    constants = constants_of(calibration)
    ops, attentions = _kernels(kernel, energy), names_in("attention")
    work = {"causal": causal, "window": window, "backward": backward}
    given = work | {"kv_heads": kv_heads, "kv_len": kv_len}
    settings: dict[str, object] = {name: value for name, value in given.items() if value}
    if settings and not set(ops) & set(attentions):
        flag = next(iter(settings)).replace("_", "-")
        raise InputError(
            _("--{option} describes an attention; add --kernel attention", option=flag)
        )
    requests = [
        Request(
            op=op,
            sizes=read_sizes(sizes or (), op, dtype),
            dtype=dtype,
            timer=Timer.SUSTAINED if energy else read_timer(timer),
            layout=parse_layout(layout),
            settings=settings
            | (arguments.tile_settings(tile, stages, warps) if op in attentions else {}),
            block=optional_count(block, "block", MAX_DIMENSION),
            tile=optional_tile(tile, stages, warps),
            tries=parse_count(tries, "tries", MAX_DIMENSION),
        )
        for op in ops
    ]
    if save is not None:
        check_replaceable(save, FileKind.RECORDING)
    with runner.on_device(device) as opened:
        from hwperf.measure.identify import identify

        run = runner.MeasuringRun(opened, *identify(opened, hw))
        modelled = with_overrides(run.hw)  # --set changes the estimates, not the recording
        runner.measure(run, borrowing.lookup_for(run.hw, constants), requests)
        recording = run.recording
    if run.failure:
        print_error(run.failure)
    if run.reports:
        if save is not None and run.rows:
            save_recording(recording, save)
        answer.give(measurements.replay(recording, modelled, constants))
    if run.interrupted or run.failure:
        raise typer.Exit(INTERRUPTED if run.interrupted else 1)
