"""The working of a matmul's DRAM traffic."""

from hwperf.model.memory import flush_bytes
from hwperf.model.timer import ROTATED_COPIES
from hwperf.ops.matmul.model import MatmulEstimate
from hwperf.ops.matmul.tiling import Reuse, reuse
from hwperf.report.working import Working

_NEGLIGIBLE = 1e-12  # of the bytes read: such a term is left out


def _missed(working_set: str, steepness: int = 4) -> str:
    return f"1 / (1 + (kept / ({working_set})) ** {steepness})"


def _reads_again(w: Working, e: MatmulEstimate, r: Reuse[float]) -> list[str]:
    """Adds a step for each kind of re-read that misses L2, and returns their terms."""
    w.step("rows", "min(tiles_m, max(group, running / split / tiles_n))", r.rows)
    w.step("columns", "min(tiles_n, max(1, running / split / rows))", r.columns)
    w.step("panel_a", "A * rows / tiles_m", r.panel_a, "B")
    w.step("panel_b", "B * columns / tiles_n", r.panel_b, "B")
    w.step("a_passes", "tiles_n / columns", r.a_passes)
    w.step("b_passes", "tiles_m / rows", r.b_passes)
    kinds = {
        "a_missed": (r.a_missed, "panel_a + panel_b", "A * (a_passes - 1)"),
        "b_missed": (r.b_missed, "panel_a + B", "B * (b_passes - 1)"),
        "slice_missed": (
            r.slice_missed,
            "(panel_a + panel_b) * min(1, stages / steps)",
            "(A * (tiles_n - a_passes) + B * (tiles_m - b_passes))",
        ),
    }
    terms = []
    for name, (share, working_set, wanted_again) in kinds.items():
        if share * e.blocks > _NEGLIGIBLE:
            w.step(name, _missed(working_set), share, "%")
            terms.append(f"{wanted_again} * {name}")
    return terms


def add_traffic(w: Working, e: MatmulEstimate) -> None:
    """Up to `read` and `written`, the bytes that cross DRAM."""
    hw, c, t, traffic = e.hardware, e.constants.values, e.tiling, e.timing.traffic
    r: Reuse[float] = reuse(hw, c, t, e.grid)
    p = e.problem
    w.given(a_width=(p.a_element_bytes, "B"), b_width=(p.b_element_bytes, "B"))
    w.given(
        out_width=(p.out_element_bytes, "B"), repeats=p.rows * p.k * p.a_element_bytes / t.a_bytes
    )
    w.given(l2_size=(hw.l2.capacity, "B"), l2_usable_share=c["l2_usable_share"], group=t.group_m)
    is_gathered = t.a_bytes != p.rows * p.k * p.a_element_bytes  # as a convolution's patches are
    w.step("A", "M * K * a_width" + " / repeats" * is_gathered, t.a_bytes, "B")
    w.step("B", "K * N * b_width" + " + N * out_width" * bool(p.bias), t.b_bytes, "B")
    w.step("C", "M * N * out_width", t.c_bytes, "B")
    w.step("kept", "l2_usable_share * l2_size", hw.l2.capacity * c["l2_usable_share"], "B")
    again, batch = _reads_again(w, e, r), "batch * " if t.batch > 1 else ""
    if e.grid.graph:
        inputs = f"{ROTATED_COPIES} * (A + B) + C"
        w.step("cold", _missed(f"{batch}({inputs})" if batch else inputs, 8), r.cold_inputs, "%")
        cycled = f"{batch}(A + B + C)" if batch else "A + B + C"
        w.step("written", f"{batch}C / (1 + (kept / ({cycled})) ** 8)", traffic.write_bytes, "B")
        read, flushed = " + ".join(["(A + B) * cold", *again]), ""
    else:
        w.given(cold=1, dirty_share=c["dirty_share"])
        dirty = float(flush_bytes(hw, c, e.grid.graph, t.batch * (t.a_bytes + t.b_bytes)))
        inputs = f"{batch}(A + B)" if batch else "A + B"
        w.step("flushed", f"dirty_share * min({inputs}, l2_size / 2)", dirty, "B")
        w.step("written", f"{batch}C", traffic.write_bytes, "B")
        read, flushed = " + ".join(["A + B", *again]), " + flushed"
    w.step("read", (f"{batch}({read})" if batch else read) + flushed, traffic.read_bytes, "B")
