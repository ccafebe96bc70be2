"""The steps of the power cap, which every kernel's working shares.

`free`, the time without a cap, must be a term of the working already.
"""

from hwperf.hardware.spec import Hardware
from hwperf.model.constants import Values
from hwperf.model.power import Power, counts_on_chip
from hwperf.report.derivation import Derivation


def _energy(w: Derivation, c: Values, p: Power[float]) -> None:
    done, products = p.activity, []
    for consumer, count in counts_on_chip(done).items():
        w.given(**{consumer.amount: (count, "FLOP" if consumer.computes else "B")})
        w.given(**{consumer.price: (c[consumer.price], "J")})
        products.append(f"{consumer.amount} * {consumer.price}")
    w.given(energy_scale=c["energy_scale"], static_w=(p.static_w, "W"))
    w.given(dram_bytes=(done.dram_bytes, "B"), dram_byte_j=(c["dram_byte_j"], "J"))
    w.step("chip", f"energy_scale * ({' + '.join(products)})", p.chip_j, "J")
    w.step("dram_energy", "dram_bytes * dram_byte_j", p.dram_j, "J")


def add_settled_time(w: Derivation, hw: Hardware, c: Values, p: Power[float]) -> None:
    """Up to `settled`, the time of a launch once the cap has had its full effect."""
    _energy(w, c, p)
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
    """From `free` to `time`. A kernel that the cap leaves alone gets the short form."""
    if hw.power is None:
        w.step("time", "free", p.activity.uncapped_s, "s")
        return
    if not p.overdraft_s and not p.lost_s:
        _energy(w, c, p)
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
