"""The command line: parse, call, and hand the result to `report`."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from hwperf import __version__
from hwperf.basics.errors import HwperfError, InputError
from hwperf.report.output import warn

# Each command's module. Only the one that is called gets imported, which keeps start-up short.
COMMANDS = {
    "list": "chips", "show": "chips",
    "peak": "bounds", "roofline": "bounds", "energy": "bounds", "tile": "bounds", "launch": "bounds",
    "matmul": "estimates", "add": "estimates", "tune": "estimates",
    "comm": "network", "overlap": "network",
    "measure": "measuring", "replay": "recordings", "validate": "recordings",
    "calibrate": "calibrating", "lecture": "teaching",
}  # fmt: skip
INTERRUPTED = 130


def _print_version(asked: bool) -> None:
    if asked:
        print(f"hwperf {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show it.")
    ] = False,
) -> None:
    """Predict what a GPU or NPU can do, show the arithmetic, and prove it on real hardware."""


def _application(arguments: Sequence[str]) -> typer.Typer:
    called = [word for word in arguments[:1] if word in COMMANDS]
    app = typer.Typer(
        add_completion=not called, no_args_is_help=True, pretty_exceptions_enable=False,
        rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]},
    )  # fmt: skip
    app.callback()(_root)
    for name in called or COMMANDS:
        app.command(name)(getattr(import_module(f"hwperf.cli.{COMMANDS[name]}"), f"{name}_command"))
    return app


def _run(arguments: Sequence[str]) -> object:
    try:
        try:
            _application(arguments)(list(arguments), prog_name="hwperf")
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
    return 0


def main(arguments: Sequence[str] | None = None) -> None:
    if sys.stdout is None:  # it was closed before the start
        sys.exit(1)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")
    raise SystemExit(_run(sys.argv[1:] if arguments is None else arguments))
