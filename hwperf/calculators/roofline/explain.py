"""The first steps of every roofline derivation that `--explain` prints."""

from hwperf.calculators.roofline.model import Roofline
from hwperf.report.derivation import Derivation


def add_cost(w: Derivation, r: Roofline) -> None:
    """Adds the terms `flops`, `bytes`, `peak` and `bandwidth` to a derivation."""
    cost, hw = r.cost, r.peak.hardware
    w.given(peak=(r.peak.flops_per_s, "FLOP/s"), bandwidth=(hw.dram.bandwidth, "B/s"))
    w.given(flops=(cost.flops, "FLOP"), bytes=(cost.bytes, "B"))
    if cost.formulas:
        w.given(**cost.formulas.terms)
        w.step("flops", cost.formulas.flops, float(cost.flops), "FLOP")
        w.step("bytes", cost.formulas.bytes, float(cost.bytes), "B")
