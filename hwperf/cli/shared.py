"""The options that every command takes. A command finds their values here."""

import inspect
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import fields
from functools import wraps
from typing import Annotated, Any, NamedTuple

from typer import Option

from hwperf.basics.context import holding
from hwperf.basics.errors import InputError
from hwperf.basics.messages import _, language, language_named, speaking
from hwperf.hardware.catalogue import load
from hwperf.hardware.schema import Hardware
from hwperf.report.selection import Selection

OUTPUT_PANEL = _("Output")
LANGUAGE_HELP = _("The language: by default, that of HWPERF_LANG or the locale.")


def _text(flag: str, metavar: str, text: str) -> object:
    return Annotated[
        str | None, Option(flag, metavar=metavar, help=text, rich_help_panel=OUTPUT_PANEL)
    ]


_OPTIONS = {
    "changes": Annotated[
        list[str] | None,
        Option(
            "--set", metavar="FIELD=VALUE", help=_("A what-if, like power=350W. May be repeated.")
        ),
    ],
    "brief": Annotated[
        bool | None,
        Option(
            "--brief", help=_("The main table and its verdict alone."), rich_help_panel=OUTPUT_PANEL
        ),
    ],
    "title": _text("--title", "TEXT", _("A title of your own.")),
    "table": _text("--table", "N", _("Show this table of the answer, instead of all.")),
    "rows": _text("--rows", "LIST", _("Rows by number or by a cell, like 1,3-5 or bf16.")),
    "columns": _text("--columns", "LIST", _("Columns by number or by heading.")),
    "lang": _text("--lang", "en|zh", LANGUAGE_HELP),
}


class Shared(NamedTuple):
    changes: Sequence[str] = ()
    selection: Selection = Selection()


_shared = ContextVar("shared", default=Shared())  # noqa: B039  (it cannot be changed)


def selection() -> Selection:
    return _shared.get().selection


def as_set(hw: Hardware) -> Hardware:
    """The chip as --set changes it."""
    try:
        return load(hw, _shared.get().changes)
    except InputError as error:
        raise error.at("--set") from None


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """typer reads the options from the signature. `main` has already read --lang, for the help."""

    @wraps(command)
    def run(*, changes: Sequence[str] | None, lang: str | None, **options: Any) -> None:
        chosen = Selection(**{field.name: options.pop(field.name) for field in fields(Selection)})
        code = (lang and language_named(lang)) or language()
        with holding(_shared, Shared(changes or (), chosen)), speaking(code):
            command(**options)

    signature = inspect.signature(command)
    added = (
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _OPTIONS.items()
    )
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), *added])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | _OPTIONS
    return run
