"""The command line: parse, call, and hand the result to `report`."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from hwperf.basics.errors import HwperfError, InputError
from hwperf.cli.parameters import Command, read
from hwperf.report.output import warn

# Each command's module. Only the one that is called gets imported, which keeps start-up short.
COMMANDS = {
    "list": "chips", "show": "chips",
    "peak": "bounds", "roofline": "bounds", "energy": "bounds", "tile": "bounds",
    "launch": "bounds", "matmul": "estimates", "add": "estimates", "tune": "estimates",
    "comm": "network", "overlap": "network",
    "measure": "measuring", "replay": "recordings", "validate": "recordings",
    "calibrate": "calibrating", "lecture": "teaching",
}  # fmt: skip
INTERRUPTED = 130


def command_named(name: str) -> Command:
    found: Command = getattr(import_module(f"hwperf.cli.{COMMANDS[name]}"), f"{name}_command")
    return found


def _dispatch(words: Sequence[str]) -> object:
    if words and words[0] in COMMANDS:
        command = command_named(words[0])
        if (arguments := read(command, words[1:])) is not None:
            return command.run(**arguments)
    from hwperf.cli.usage import application

    return application({name: command_named(name) for name in COMMANDS})(words, prog_name="hwperf")


def _run(arguments: Sequence[str]) -> object:
    try:
        try:
            return _dispatch(list(arguments))
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return stop.code
    except HwperfError as error:
        warn(f"Error: {error}")
        return 2 if isinstance(error, InputError) else 1
    except OSError as error:
        # Python flushes stdout once more as it exits, which would fail again.
        with suppress(OSError, ValueError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            warn(f"Error: {error}")
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(100_000)  # results hold no cycles, and a long file makes millions of objects
    if sys.stdout is None:  # it was closed before the start
        sys.exit(1)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    raise SystemExit(_run(sys.argv[1:] if arguments is None else arguments))
