"""The report of `energy --op`: a whole kernel's energy."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from hwperf.basics.messages import _, all_of
from hwperf.basics.units import format_quantity
from hwperf.calculators.energy.explain import add_settled_time
from hwperf.calculators.energy.kernel_model import KernelEnergy
from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Basis
from hwperf.model.power import Consumer, counts_on_chip
from hwperf.model.timer import Timer
from hwperf.report import formatting as fmt
from hwperf.report import provenance
from hwperf.report.derivation import Derivation
from hwperf.report.document import Left, Page, Report, Row, Table, key_value_table
from hwperf.report.merging import merged
from hwperf.report.plot import canvas

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _names(hw: Hardware) -> dict[Consumer, str]:
    return {
        Consumer.MATRIX: _("math ({unit})", unit=hw.matrix.label),
        Consumer.VECTOR: _("math ({unit})", unit=hw.vector.label),
        Consumer.SHARED: hw.shared.label,
        Consumer.L2: _("L2"),
        Consumer.DRAM: hw.dram.name,
        Consumer.STATIC: _("static power"),
    }


def _row(e: KernelEnergy) -> Row:
    low, high = e.constants.interval(e.joules, Timer.SUSTAINED)
    return {
        "hardware": e.hardware.name,
        "op": e.name,
        "joules": e.joules,
        "joules_low": low,
        "joules_high": high,
        "watts": e.watts,
        "time_s": e.time_s,
        "j_per_flop": e.joules / e.cost.flops,
        "j_per_byte": e.joules / e.cost.bytes,
        **{f"{consumer}_j": joules for consumer, joules in e.parts_j.items()},
        **provenance.json_keys(e.constants, Timer.SUSTAINED),
    }


def _tables(e: KernelEnergy) -> list[Table]:
    names, cost = _names(e.hardware), e.cost
    power = _("{power} for {time}", power=format_quantity(e.watts, "W"), time=fmt.seconds(e.time_s))
    totals = [
        (_("Energy"), _("{energy} a launch", energy=format_quantity(e.joules, "J"))),
        (_("Power"), power),
        (_("Per FLOP"), format_quantity(e.joules / cost.flops, "J")),
        (_("Per byte"), format_quantity(e.joules / cost.bytes, "J")),
    ]
    parts = [
        [names[consumer], format_quantity(joules, "J"), fmt.share(joules / e.joules)]
        for consumer, joules in e.parts_j.items()
    ]
    return [key_value_table(totals), Table((Left(_("Part")), _("Energy"), _("Share")), parts)]


def _verdict(e: KernelEnergy) -> list[str]:
    consumer, joules = max(e.parts_j.items(), key=lambda part: part[1])
    lines = [
        _(
            "The largest share, {share:.0%}, goes to {part}.",
            share=joules / e.joules,
            part=_names(e.hardware)[consumer],
        )
    ]
    if (slowdown := e.time_s / e.power.activity.uncapped_s) > 1:
        lines.append(_("The power cap makes it {slowdown:.2f}x slower.", slowdown=slowdown))
    return lines


def _derivation(e: KernelEnergy) -> Derivation:
    hw, p, w = e.hardware, e.power, Derivation(e.name, free=(e.power.activity.uncapped_s, "s"))
    add_settled_time(w, hw, e.values, p)
    wanted = "chip + dram_energy + static_w * settled"
    w.step("energy", f"min({wanted}, cap * settled)" if hw.power else wanted, e.joules, "J")
    w.step("power", "energy / settled", e.watts, "W")
    w.step("static", "static_w * settled", e.parts_j[Consumer.STATIC], "J")
    w.step("voltage_squared", "(energy - dram_energy - static) / chip", e.voltage_squared)
    for consumer in counts_on_chip(p.activity):
        unscaled = f"{consumer.activity_field} * {consumer.energy_constant}"
        w.step(consumer, f"{unscaled} * energy_scale * voltage_squared", e.parts_j[consumer], "J")
    return w


def _title(e: KernelEnergy) -> str:
    return _("Energy of {kernel} on {chip}", kernel=e.name, chip=e.hardware.name)


def _draw(e: KernelEnergy, figure: "Figure") -> None:
    axes, names = figure.subplots(), _names(e.hardware)
    labels = [canvas.legend_label(names[consumer]) for consumer in e.parts_j]
    axes.barh(labels, [joules * 1e3 for joules in e.parts_j.values()], color=canvas.colour(0))
    axes.set(xlabel=_("mJ a launch"))
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    canvas.title(figure, _title(e))


def _report_one(e: KernelEnergy) -> Report:
    notes = [
        _(
            "For launches back to back, as `--timer sustained` times them. It is unrelated to the "
            "teaching estimate by instruction."
        ),
        provenance.note(e.hardware, e.constants, Timer.SUSTAINED),
    ]
    if not e.constants.origin.priors:
        notes.append(_("These prices were not measured one by one: the split is less certain."))
    elif e.constants.origin.basis is not Basis.FILE:
        measured = _(
            "Each price was measured on {chips}, with kernels that do nothing else.",
            chips=all_of(e.constants.origin.chips),
        )
        notes.append(measured)
    page = Page(
        title=_title(e),
        blocks=_tables(e),
        verdict=_verdict(e),
        notes=notes,
        explain=lambda: [_derivation(e)],
    )
    return Report([_row(e)], [page], partial(_draw, e))


def report(results: Sequence[KernelEnergy]) -> Report:
    return merged([_report_one(result) for result in results])
