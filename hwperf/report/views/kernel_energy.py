"""`energy --op`: a whole kernel's energy."""

from hwperf.basics.units import format_quantity
from hwperf.model.kernel_energy import TIMER, KernelEnergy
from hwperf.report import words
from hwperf.report.document import Report, facts
from hwperf.report.views.common import Page, Table, one_page
from hwperf.report.working import Working


def part_names(e: KernelEnergy) -> dict[str, str]:
    hw = e.hardware
    return {
        "matrix_flop_j": f"math ({hw.matrix.name})", "vector_flop_j": f"math ({hw.vector.name})",
        "shared_byte_j": hw.shared.name, "l2_byte_j": "L2", "dram_byte_j": hw.dram.name,
        "static_w": "static power",
    }  # fmt: skip


def _key(constant: str) -> str:
    return constant.split("_")[0]


def _working(e: KernelEnergy) -> Working:
    w = Working(
        e.activity.name, time=(e.time_s, "s"), static_w=(e.parts_j["static_w"] / e.time_s, "W")
    )
    for name, count in e.activity.counts.items():
        amount, unit = ("flops", "FLOP") if "flop" in name else ("bytes", "B")
        w.given(**{amount: (count, unit), name: (e.constants.values[name], "J")})
        w.step(_key(name), f"{amount} * {name}", e.parts_j[name], "J")
    w.step("static", "static_w * time", e.parts_j["static_w"], "J")
    w.step("energy", " + ".join(map(_key, e.parts_j)), e.joules, "J")
    w.step("power", "energy / time", e.watts, "W")
    return w


def view(e: KernelEnergy) -> Report:
    hw, activity, labels = e.hardware, e.activity, part_names(e)
    low, high = e.constants.interval(e.joules, TIMER)
    row = {
        "hardware": hw.name, "op": activity.name, "joules": e.joules, "joules_low": low,
        "joules_high": high, "watts": e.watts, "time_s": e.time_s,
        "j_per_flop": e.joules / activity.flops, "j_per_byte": e.joules / activity.bytes,
        **{f"{_key(name)}_j": joules for name, joules in e.parts_j.items()},
        **words.constants_keys(e.constants, TIMER),
    }  # fmt: skip
    parts = [
        [labels[name], format_quantity(joules, "J"), words.percent(joules / e.joules)]
        for name, joules in e.parts_j.items()
    ]
    totals = [
        ("Energy", f"{format_quantity(e.joules, 'J')} a launch"),
        ("Power", f"{format_quantity(e.watts, 'W')} for {words.seconds(e.time_s)}"),
        ("Per FLOP", format_quantity(e.joules / activity.flops, "J")),
        ("Per byte", format_quantity(e.joules / activity.bytes, "J")),
    ]
    largest = max(e.parts_j, key=e.parts_j.__getitem__)
    verdict = [
        f"The largest share, {e.parts_j[largest] / e.joules:.0%}, goes to {labels[largest]}."
    ]
    if e.time_s > activity.free_time_s:
        verdict.append(f"The power cap makes it {e.time_s / activity.free_time_s:.2f}x slower.")
    notes = [
        "For launches back to back; it is unrelated to the teaching estimate by instruction.",
        "Only totals were measured: the split among the parts is fitted, and less certain.",
        words.trust(hw, e.constants, TIMER),
    ]
    tables = [facts(totals), Table(("<Part", "Energy", "Share"), parts)]
    page = Page(f"Energy of {activity.name} on {hw.name}", tables, verdict, notes)
    return one_page([row], page, lambda: [_working(e)])
