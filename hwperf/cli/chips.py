"""Commands about the specs."""

from hwperf.cli.answer import Answer
from hwperf.cli.options import Chips, Export, Format, Hw, chips_of
from hwperf.hardware.catalogue import shipped
from hwperf.report.chips import list_report, show_report


def list_chips(*, hw: Hw = None, form: Format = "table", export: Export = None) -> None:
    Answer(form, export).give(list_report(chips_of(hw) if hw else shipped()))


def show(
    names: Chips = None, *, hw: Hw = None, form: Format = "table", export: Export = None
) -> None:
    Answer(form, export).give_each(map(show_report, chips_of(hw, names)))
