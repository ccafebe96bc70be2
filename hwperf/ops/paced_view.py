"""The report of a stream whose threads set their own pace."""

from collections.abc import Sequence

from hwperf.basics.messages import N_, _
from hwperf.model.limiter import Limiter
from hwperf.ops import common_view, stream_working
from hwperf.ops.paced import PacedEstimate, is_widened
from hwperf.report import words
from hwperf.report.document import Page, Report
from hwperf.report.working import Working

_VERDICTS = {
    Limiter.LAUNCH: N_(
        "It reaches {share:.0%} of the bound, limited by the launch and the wait for one block: "
        "there are too few blocks to fill the time."
    ),
    Limiter.DISPATCH: N_(
        "It reaches {share:.0%} of the bound, limited by how fast blocks can be started."
    ),
    Limiter.CORES: N_(
        "It reaches {share:.0%} of the bound, limited by the cores, whose threads wait for their "
        "elements in turn."
    ),
}


def _working(e: PacedEstimate) -> list[Working]:
    hw, c, plan, x = e.hardware, e.constants.values, e.plan, e.stream
    w = common_view.bound_working(e)
    w.given(blocks=plan.blocks, steps=plan.steps, elements=plan.elements, resident=x.resident)
    if plan.rereads:
        w.given(rereads=plan.rereads, one_pass=(plan.read_bytes, "B"), units=hw.vector_units)
        w.given(l2_usable_share=c["l2_usable_share"], l2_size=(hw.l2.capacity, "B"))
        in_flight = "min(1, resident * units / blocks) * bytes"
        missed = f"rereads * one_pass / (1 + (l2_usable_share * l2_size / ({in_flight})) ** 4)"
        w.step("bytes", f"bytes + {missed}", x.moved_bytes, "B")
    w.given(**{name: c[name] for name in ("row_cycles", "element_cycles", "widen_cycles")})
    wait = "(element_cycles + widen_cycles)" if is_widened(e.case) else "element_cycles"
    w.step("block_cycles", f"row_cycles + steps * {wait}", e.timing.block_cycles, "cycles")
    w.given(elements_per_clock=c["elements_per_clock"])
    rate = "elements_per_clock * bytes / elements"
    w.step("block_bytes_per_clock", rate, e.timing.block_bytes_per_clock)
    return stream_working.finish(w, hw, c, x, e.timing)


def _page(e: PacedEstimate) -> Page:
    kernel = _(
        "{kernel}: {blocks}, {steps:.3g} elements a thread",
        kernel=_(e.plan.family.title),
        blocks=words.blocks(e.plan.blocks),
        steps=e.plan.steps,
    )
    return common_view.one_page(
        e,
        f"{words.number(e.problem.cost().bytes / e.timing.time_s, 1e9)} GB/s",
        more_facts=[(_("Kernel"), kernel)],
        parts=common_view.pipes_table(e.hardware, e.timing),
        verdicts=_VERDICTS,
        explain=lambda: _working(e),
    )


def report(estimates: Sequence[PacedEstimate]) -> Report:
    return Report([common_view.row(e) for e in estimates], [_page(e) for e in estimates])
