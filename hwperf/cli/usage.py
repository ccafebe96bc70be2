"""The typer application: help, usage errors, `--version` and shell completion."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, get_args

import typer

from hwperf.basics.version import __version__
from hwperf.cli.parameters import Command, field_of, flags_of


def _print_version(asked: bool) -> None:
    if asked:
        print(f"hwperf {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Predict what a GPU or NPU can do, show the arithmetic, and prove it on real hardware."""


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter:
    field = field_of(parameter)
    shared: dict[str, Any] = {"help": field.description, "metavar": field.metavar}
    shared |= {"show_default": False, "autocompletion": field.complete}
    default = ... if parameter.default is parameter.empty else parameter.default
    info = (
        typer.Argument(default, **shared)
        if field.positional
        else typer.Option(default, *flags_of(parameter), **shared)
    )
    hint = get_args(parameter.annotation)[0]
    return parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=hint, default=info)


def _function(command: Command) -> Callable[..., None]:
    def run(**arguments: Any) -> None:
        raise typer.Exit(command.run(**arguments))

    parameters = [_for_typer(parameter) for parameter in command.parameters]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def application(commands: Mapping[str, Command]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )  # fmt: skip
    app.callback()(_root)
    for name, command in commands.items():
        app.command(name, help=command.description)(_function(command))
    return app
