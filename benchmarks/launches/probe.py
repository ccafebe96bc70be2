"""Catches the Triton launches that a call makes, and times or profiles each. record.py uses it."""

import math
import statistics
from functools import cache, partial
from unittest.mock import patch

import torch
import triton
from triton.runtime.jit import JITFunction

FLUSH_BYTES = 256 << 20  # the size that triton.testing.do_bench flushes with
ROUNDS, LONG_ROUNDS, LONG_US = 25, 9, 1000
HOLD_CYCLES = 8_000_000  # about 4 ms


def describe():
    return f"{torch.cuda.get_device_name()}, torch {torch.__version__}, Triton {triton.__version__}"


@cache
def flush_buffer():
    return torch.empty(FLUSH_BYTES // 4, dtype=torch.int32, device="cuda")


def mark():
    event = torch.cuda.Event(enable_timing=True)
    event.record()
    return event


def drifting(launch, arguments):
    """Returns the memory that changes with every launch, each piece with its first contents."""
    tensors = [each for each in arguments if isinstance(each, torch.Tensor)]
    pieces = [t.new_empty(0, dtype=torch.uint8).set_(t.untyped_storage()) for t in tensors]
    before = [piece.clone() for piece in pieces]
    launch()
    after = [piece.clone() for piece in pieces]
    launch()
    states = zip(pieces, before, after, strict=True)
    return [(piece, first) for piece, first, second in states if not torch.equal(piece, second)]


def cold_us(launch, restored, rounds):
    """Returns the median time of a launch. The device is held until every round is queued."""
    for doubling in range(8):
        torch.cuda._sleep(HOLD_CYCLES << doubling)
        released, marks = mark(), []
        for _ in range(rounds + 1):
            for piece, first in restored:  # in place, data would decay to zeros or NaN
                piece.copy_(first)
            flush_buffer().zero_()
            start = mark()
            launch()
            marks.append((start, mark()))
        queued_in_time = not released.query()
        torch.cuda.synchronize()
        if queued_in_time:
            return statistics.median(start.elapsed_time(end) for start, end in marks[1:]) * 1e3
    raise RuntimeError("The host could not queue the launches ahead of the device")


def timed(launch, arguments):
    restored = drifting(launch, arguments)
    rounds = LONG_ROUNDS if cold_us(launch, restored, 1) > LONG_US else ROUNDS
    return round(cold_us(launch, restored, rounds), 2)


def resources(kernel, grid):
    return {
        "programs": math.prod(grid),
        "warps": kernel.metadata.num_warps,
        "registers": kernel.n_regs,
        "spills": kernel.n_spills,
        "shared_bytes": kernel.metadata.shared,
    }


def watch(stage, call):
    """Runs a call, and returns a row for each Triton function's first launch, and any error."""
    rows, run = {}, JITFunction.run

    def hook(function, *args, grid, warmup, **kwargs):
        name = function.__name__
        launch = partial(run, function, *args, grid=grid, warmup=warmup, **kwargs)
        if warmup or name in rows:
            return launch()
        kernel = launch(warmup=True)
        kernel._init_handles()  # builds the launcher, and reads the registers and spills
        if callable(grid):
            grid = grid(dict(zip(function.arg_names, args, strict=False)) | kwargs)
        row = {"kernel": name, **resources(kernel, grid)}
        if stage == "count":
            with torch.cuda.profiler.profile():
                launch()
        elif stage != "compile":
            row[f"{stage}_us"] = timed(launch, [*args, *kwargs.values()])
        rows[name] = row
        return kernel

    torch.manual_seed(0)
    try:
        with patch.object(JITFunction, "run", hook):
            call("cuda")
        torch.cuda.synchronize()
    except Exception as error:
        return list(rows.values()), f"{type(error).__name__}: {str(error)[-300:]}"
    return list(rows.values()), None


def recover():
    """Frees a call's memory if much is held, and returns whether the device still works."""
    try:
        torch.cuda.synchronize()
        if torch.cuda.memory_reserved() > 2 << 30:
            torch.cuda.empty_cache()
    except RuntimeError:
        return False
    return True
