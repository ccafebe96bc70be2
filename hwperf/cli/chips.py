"""Commands about the specs."""

from hwperf.cli.answer import Answer
from hwperf.cli.options import Chips, Export, Format, Hw, chips_of
from hwperf.cli.shared import as_set
from hwperf.hardware.catalogue import shipped
from hwperf.report.chips import list_report, show_report


def list_chips(*, hw: Hw = None, form: Format = "table", export: Export = None) -> None:
    from hwperf.api.evidence import constants_by_family

    answer, chips = Answer(form, export), chips_of(hw) if hw else map(as_set, shipped())
    answer.give(list_report({chip: constants_by_family(chip) for chip in chips}))


def show(
    names: Chips = None, *, hw: Hw = None, form: Format = "table", export: Export = None
) -> None:
    Answer(form, export).give(show_report(chips_of(hw, names)))
