"""Options that several commands share, and the decorator that gives a command its output."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.files import check_writable
from hwperf.basics.words import join_spaced_shapes, parse_choice
from hwperf.cli.parameters import Command, Field, option, switch
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, load, shipped
from hwperf.hardware.schema import Hardware
from hwperf.report import output
from hwperf.report.document import Report

Text = str | None
Words = list[str] | None


def _complete_chip(incomplete: str) -> list[str]:
    names = (hw.name.replace(" ", "-") for hw in shipped())
    matches = (name for name in names if name.lower().startswith(incomplete.lower()))
    return [incomplete + name[len(incomplete) :] for name in matches]


Hw = Annotated[Text, Field("NAME|FILE", "The chip. [default: H100]", complete=_complete_chip)]
Chips = Annotated[Words, Field("HW", "Names or spec files.", (), True, _complete_chip)]
Dtype = Annotated[Text, option("DTYPE", "Like bf16, half or torch.float32.")]
Stages = Annotated[Text, option("N", "Triton's num_stages. [default: 3]")]
Warps = Annotated[Text, option("N", "Triton's num_warps. [default: 4; 8 above 128x128]")]
Tile = Annotated[Text, option("BMxBN[xBK]", "A Triton kernel's tile.")]
Block = Annotated[Text, option("N", "Elements in a Triton kernel's block.")]
Layout = Annotated[str, option("nn|nt", "nn is row-major; nt is F.linear's. [default: nn]")]
Timer = Annotated[str, option("cold|graph", "One flushed launch, or graph replay. [default: cold]")]
Calibration = Annotated[Text, option("FILE", "Constants from `hwperf calibrate`.")]
Shapes = Annotated[Text, option("FILE", "A CSV file with one case a row.")]
Ranks = Annotated[str, option("P", "Ranks on all nodes together.")]
Nodes = Annotated[Text, option("N", "Nodes. [default: as few as hold the ranks]")]

_OUTPUT_OPTIONS: dict[str, tuple[Any, object]] = {
    "explain": (Annotated[bool, switch("Show the working.")], False),
    "form": (
        Annotated[str, option("FORMAT", f"{', '.join(output.Format)}.", "--format")],
        "table",
    ),
    "export": (Annotated[Text, option("FILE", "Save the table as .svg or .html.")], None),
    "plot": (Annotated[Text, option("FILE", "Draw a plot as .png, .svg or .pdf.")], None),
}


def chips_of(names: Words, hw: Text) -> list[Hardware]:
    """The chips named by position and by --hw. `H100 PCIe` may come as two words."""
    words, chips = list(names or ()), []
    while words:
        for length in range(min(len(words), 5), 0, -1):
            try:
                chips.append(load(" ".join(words[:length])))
            except InputError:
                if length == 1:
                    raise
            else:
                del words[:length]
                break
    if hw is not None or not chips:
        chips.append(chip_of(hw))
    return list(dict.fromkeys(chips))


def chip_of(hw: Text, names: Words = None) -> Hardware:
    """The one chip of a command."""
    if not names:
        return load(DEFAULT_HARDWARE if hw is None else hw)
    first, *others = chips_of(names, hw)
    if others:
        raise InputError(f"This command takes one chip, not {first.name} and {others[0].name}")
    return first


def one_shape(words: Sequence[str]) -> str:
    return " ".join(join_spaced_shapes(words))


@dataclass(frozen=True)
class Plot:
    """A function of `report.plots`, named so that matplotlib is imported only if it is drawn."""

    function: str
    arguments: tuple[object, ...]

    def save(self, path: str) -> list[str]:
        from hwperf.report import image

        module, name = self.function.split(".")
        draw = getattr(import_module(f"hwperf.report.plots.{module}"), name)
        return image.save(lambda figure: draw(figure, *self.arguments), path)


def plot_of(function: str, *arguments: object) -> Plot:
    return Plot(function, arguments)


@dataclass(frozen=True)
class Answer:
    """`text` replaces the table, and `status` is the exit code once everything is written."""

    report: Report
    plot: Plot | None = None
    text: str | None = None
    status: int = 0


def _check_target(path: Text, suffixes: Sequence[str], flag: str) -> None:
    if path is not None:
        if Path(path).suffix.lower() not in suffixes:
            raise InputError(f"{flag}: {quoted(path)} must end in one of {', '.join(suffixes)}")
        check_writable(path)


def _answer(
    compute: Callable[[], Answer], form: str, export: Text, plot: Text = None, explain: bool = False
) -> int:
    style = parse_choice(
        {"md": "markdown", "tex": "latex"}.get(form, form), "format", output.Format
    )
    _check_target(export, output.EXPORTS, "--export")
    _check_target(plot, output.PLOTS, "--plot")
    if export and plot and Path(export).resolve() == Path(plot).resolve():
        raise InputError("--export and --plot name the same file")
    answer = compute()
    report = answer.report.with_working() if explain else answer.report
    if plot:
        if report.draw:
            from hwperf.report import image

            report = report.with_notes(image.save(report.draw, plot))
        elif answer.plot:
            report = report.with_notes(answer.plot.save(plot))
        else:
            raise InputError("--plot: this answer has nothing to draw")
    if export:
        output.export_report(report, export)
    if answer.text is not None and style == "table":
        print(answer.text)
    else:
        output.print_report(report, style)
    return answer.status


def command(*extras: str) -> Callable[[Callable[..., Answer]], Command]:
    """Add --format and --export to a command, and `extras` from "explain" and "plot"."""
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=hint)
        for name, (hint, default) in _OUTPUT_OPTIONS.items()
        if name in ("form", "export", *extras)
    ]

    def decorate(function: Callable[..., Answer]) -> Command:
        def run(**given: Any) -> int:
            wishes = {parameter.name: given.pop(parameter.name) for parameter in added}
            return _answer(partial(function, **given), **wishes)

        own = inspect.signature(function).parameters.values()
        return Command(function.__doc__ or "", [*own, *added], run)

    return decorate
