"""The steps that `--explain` prints for the power cap. They follow `model.power.throttle`.

The derivation must already hold the term `free`, which is the kernel's time without a cap.
"""

from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Values
from hwperf.model.power import Power, counts_on_chip
from hwperf.report.derivation import Derivation


def _add_energy(w: Derivation, c: Values, p: Power[float]) -> None:
    activity, products = p.activity, []
    for consumer, count in counts_on_chip(activity).items():
        amount, energy = consumer.activity_field, consumer.energy_constant
        w.given(**{amount: (count, "FLOP" if consumer.computes else "B")})
        w.given(**{energy: (c[energy], "J")})
        products.append(f"{amount} * {energy}")
    w.given(energy_scale=c["energy_scale"], static_w=(p.static_w, "W"))
    w.given(dram_bytes=(activity.dram_bytes, "B"), dram_byte_j=(c["dram_byte_j"], "J"))
    w.step("chip", f"energy_scale * ({' + '.join(products)})", p.chip_j, "J")
    w.step("dram_energy", "dram_bytes * dram_byte_j", p.dram_j, "J")


def add_settled_time(w: Derivation, hw: Hardware, c: Values, p: Power[float]) -> None:
    """Adds the steps up to `settled`, a launch's time once the cap has had its full effect."""
    _add_energy(w, c, p)
    if hw.power is None:
        w.step("settled", "free", p.settled_s, "s")
        return
    w.given(cap=(hw.power, "W"), clocked=(p.activity.clocked_s, "s"))
    w.given(lowest_voltage=c["lowest_voltage"])
    w.step("spare", "cap - static_w", hw.power - p.static_w, "W")
    slowed = "(chip * clocked ** 2 / spare) ** (1 / 3) + dram_energy / (3 * spare)"
    w.step("slowed", slowed, p.slowed_s, "s")
    lowest = "(chip * lowest_voltage ** 2 + dram_energy) / spare"
    w.step("at_lowest", lowest, p.lowest_voltage_s, "s")
    w.step("settled", "max(free, slowed, at_lowest)", p.settled_s, "s")


def add_power_cap(w: Derivation, hw: Hardware, c: Values, p: Power[float]) -> None:
    """Adds the steps from `free` to `time`, in a short form if the cap costs the kernel nothing."""
    if hw.power is None:
        w.step("time", "free", p.activity.uncapped_s, "s")
        return
    if not p.overdraft_s and not p.lost_s:
        _add_energy(w, c, p)
        w.given(cap=(hw.power, "W"))
        w.step("power_cap", "max(0, (chip + dram_energy) / (cap - static_w) - free)", 0, "s")
    elif p.activity.sustained:
        add_settled_time(w, hw, c, p)
        w.step("power_cap", "settled - free", p.lost_s, "s")
    else:
        add_settled_time(w, hw, c, p)
        w.given(burst_s=(c["burst_s"], "s"))
        w.step("overdraft", "max(0, (chip + dram_energy) / spare - free)", p.overdraft_s, "s")
        w.step("power_cap", "overdraft / (overdraft + burst_s) * (settled - free)", p.lost_s, "s")
    w.step("time", "free + power_cap", p.activity.uncapped_s + p.lost_s, "s")
