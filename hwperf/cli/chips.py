"""Commands about the specs."""

from hwperf.cli.options import Answer, Chips, Hw, chip_of, command
from hwperf.hardware.catalogue import load, shipped
from hwperf.report.views import chips


@command()
def list_command(hw: Hw = None) -> Answer:
    """List the shipped chips."""
    return Answer(chips.list_view(shipped() if hw is None else [load(hw)]))


@command()
def show_command(names: Chips = None, hw: Hw = None) -> Answer:
    """Show every figure of a chip, with its sources."""
    return Answer(chips.show_view(chip_of(hw, names)))
