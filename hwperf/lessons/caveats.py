"""What a lesson's cover says about its figures, since its slides have no footnotes."""

from collections.abc import Sequence

from hwperf.basics.groups import distinct
from hwperf.basics.messages import _, all_of
from hwperf.hardware.schema import Hardware
from hwperf.report.document import Row


def caveats(hw: Hardware, rows: Sequence[Row]) -> list[str]:
    """From the rows of all its commands. A measured row is one that names a provider."""
    measured, found = [row for row in rows if "provider" in row and "error" in row], []
    if others := distinct(row["hardware"] for row in measured if row["hardware"] != hw.name):
        sentence = _(
            "This lesson's measurements are from {others}, not from {chip}.",
            others=all_of(others),
            chip=hw.name,
        )
        found.append(sentence)
    if any(row.get("source") for row in measured):
        found.append(_("The measurements were published by others."))
    if untested := distinct(row["hardware"] for row in rows if row.get("validated") is False):
        sentence = _(
            "Some estimates for {chips} have not been checked against a measurement.",
            chips=all_of(untested),
        )
        found.append(sentence)
    if hw.unconfirmed_among("cores", "clock", "dram", "matrix.fma_per_clock"):
        sentence = _("Some figures of {chip} are unconfirmed.", chip=hw.name)
        found.append(sentence)
    return found
