"""Commands about the specs."""

from hwperf.cli import options as opt
from hwperf.cli.answer import Answer
from hwperf.cli.options import as_set, chips_of
from hwperf.hardware.catalogue import shipped
from hwperf.report.chips import list_report, show_report


def list_chips(
    answer: Answer,
    *,
    hw: opt.Hw = None,
) -> None:
    from hwperf.api.evidence import constants_by_family

    chips = chips_of(hw) if hw else map(as_set, shipped())
    answer.give(list_report({chip: constants_by_family(chip) for chip in chips}))


def show(
    answer: Answer,
    names: opt.Chips = None,
    *,
    hw: opt.Hw = None,
) -> None:
    answer.give(show_report(chips_of(hw, names)))
