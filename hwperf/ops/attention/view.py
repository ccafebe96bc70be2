"""The report of `attention`: fused beside naive."""

from collections.abc import Sequence
from functools import partial

from hwperf.basics.messages import N_, _, ngettext, phrase
from hwperf.calculators.tile.verdict import does_not_fit, idle_in_attention, with_settings
from hwperf.model.limiter import Limiter
from hwperf.ops import common_view, sequence_view
from hwperf.ops.attention.model import FusedEstimate
from hwperf.ops.attention.plan import default_backend
from hwperf.ops.attention.plot import over_length
from hwperf.ops.attention.rivals import AttentionEstimate, Rivals, rivals_of
from hwperf.ops.attention.working import working
from hwperf.report import terms, words
from hwperf.report.document import Cells, Left, Page, Report, Row, Table, facts
from hwperf.report.working import Working

_VERDICTS = {
    Limiter.MATRIX: N_("Fused, it reaches {share:.0%} of the bound, limited by the {limiter}."),
    Limiter.EXPONENTIALS: N_(
        "Fused, it reaches {share:.0%} of the bound, limited by the softmax: its exponentials "
        "take longer than the two products."
    ),
    Limiter.DRAM: N_(
        "Fused, it reaches {share:.0%} of the bound, limited by the bandwidth of {limiter}: too "
        "few queries meet each key to pay for reading it."
    ),
    Limiter.LATENCY: N_(
        "Fused, it reaches {share:.0%} of the bound, limited by how fast each block gets its keys."
    ),
    Limiter.EPILOGUE: N_(
        "Fused, it reaches {share:.0%} of the bound, limited by starting and storing tiles: there "
        "are too few keys to pay for them."
    ),
    Limiter.LAUNCH: N_(
        "Fused, it reaches {share:.0%} of the bound, limited by its launches and helper kernels."
    ),
}


def _row(r: Rivals) -> Row:
    e, flops = r.asked, r.asked.problem.cost().flops
    row = common_view.row(e) | {"phase": e.problem.phase, "flops": flops}
    row |= {"flops_per_s": e.time_s and flops / e.time_s}
    for prefix, each in (("", e), ("fused_", r.fused), ("naive_", r.naive)):
        sizes = {"moved_bytes": each.moved_bytes, "memory_bytes": each.memory_bytes}
        row |= {prefix + key: value for key, value in {"time_s": each.time_s, **sizes}.items()}
    return row | {"blocks": r.fused.plan.blocks, "splits": r.fused.plan.splits}


def _name(e: AttentionEstimate) -> str:
    return str(e.case.implementation.name)


def _side_by_side(r: Rivals) -> Table:
    headers = (
        Left(_("Kernel")),
        _("Moves"),
        _("Memory"),
        _("Estimate"),
        _("{share:.0%} range", share=0.9),
        "TFLOP/s",
        Left(_("Limiter")),
    )
    cells = [
        [
            _name(e),
            words.size(e.moved_bytes),
            words.size(e.memory_bytes),
            words.seconds(e.time_s),
            words.span(*e.band_s),
            words.number(e.time_s and e.problem.cost().flops / e.time_s, 1e12),
            common_view.limiter_name(e),
        ]
        for e in (r.fused, r.naive)
    ]
    return Table(headers, cells)


def _facts(e: FusedEstimate) -> Table:
    hw, plan, kernel = e.hardware, e.plan, e.case.implementation
    if kernel.tile:
        fused = _("Triton, {tile}", tile=with_settings(hw, kernel.tile))
    else:
        usual = kernel.backend is default_backend(hw, e.problem)
        fused = _(
            N_("{backend}, this chip's default, with {bm}x{bn} tiles")
            if usual
            else N_("{backend}, with {bm}x{bn} tiles"),
            backend=kernel.backend,
            bm=plan.bm,
            bn=plan.bn,
        )
    blocks = ngettext(
        "{blocks:,} of {count} step, {slots:,} at a time",
        "{blocks:,} of up to {count:,} steps, {slots:,} at a time",
        plan.longest,
        blocks=plan.blocks,
        slots=plan.resident * hw.cores,
    )
    pairs = [
        (_("Datasheet bound"), words.seconds(e.bound_time_s)),
        (_("Fused kernel"), fused),
        (_("Blocks"), blocks),
    ]
    if plan.splits > 1:
        pairs.append((_("Split"), _("{count} blocks share each cache", count=plan.splits)))
    return facts(pairs)


def _step(e: FusedEstimate) -> Table:
    cells = [
        [terms.limiter(e.hardware, pipe, e.working_dtype), f"{cycles:,.0f}"]
        for pipe, cycles in e.pipes.items()
    ]
    return Table((Left(_("In one fused step")), _("Cycles")), cells)


def _verdict(r: Rivals) -> list[str]:
    e, tile = r.fused, r.fused.case.implementation.tile
    if tile and e.obstacle:
        return [does_not_fit(e.hardware, tile, e.obstacle)]
    beside = _(
        "Naive attention writes its scores to {memory}: it moves {more:.1f}x the bytes, and takes "
        "{slower:.1f}x the time.",
        memory=e.hardware.dram.name,
        more=r.naive.moved_bytes / e.moved_bytes,
        slower=r.naive.time_s / e.timing.time_s,
    )
    lines = [common_view.verdict(e, _VERDICTS), beside]
    if r.naive.exceeds_memory and not e.exceeds_memory:
        warning = _(
            "Its {needed} exceed the {capacity} of {memory}, so only the fused kernel can run.",
            needed=words.size(r.naive.memory_bytes),
            capacity=words.size(e.hardware.dram.capacity),
            memory=e.hardware.dram.name,
        )
        lines.append(warning)
    return lines + common_view.beyond_memory([e])


def _cells(r: Rivals) -> list[str]:
    e = r.fused
    return [
        e.problem.shown_size,
        _name(e),
        words.seconds(e.time_s),
        words.seconds(e.bound_time_s),
        common_view.limiter_name(e),
        words.seconds(r.naive.time_s),
    ]


def _summary(pairs: Sequence[Rivals]) -> Table:
    headers = (
        Left("BxHxSxD"),
        Left(_("Kernel")),
        _("Fused"),
        _("Bound"),
        Left(_("Limiter")),
        _("Naive"),
    )
    return Table(headers, Cells(pairs, _cells))


def _notes(pairs: Sequence[Rivals]) -> list[str]:
    hw, fused = pairs[0].fused.hardware, [r.fused for r in pairs]
    notes = idle_in_attention(hw) if any(e.case.implementation.tile for e in fused) else []
    notes += common_view.trust_notes([*fused, *(r.naive for r in pairs)])
    if hw.vector.exponentials_per_clock is None:
        assumed = _(
            "The spec gives no rate of exponentials, so {rate:g} a clock and {core} is assumed.",
            rate=hw.exponentials_per_clock,
            core=phrase(hw.core_name),
        )
        notes.append(assumed)
    figures = ("cores", "clock", "dram.bandwidth", "vector.exponentials_per_clock")
    return notes + terms.unconfirmed(hw, *figures)


def _working(e: AttentionEstimate) -> list[Working]:
    return working(e) if isinstance(e, FusedEstimate) else sequence_view.working(e)


def report(estimates: Sequence[AttentionEstimate]) -> Report:
    pairs = rivals_of(estimates)
    first = pairs[0]
    if len(pairs) > 1:
        title, tables = common_view.title(_("Attention"), estimates), [_summary(pairs)]
        verdict = common_view.beyond_memory(estimates)
    else:
        title, verdict = common_view.own_title(first.asked), _verdict(first)
        inside = _step(first.fused)
        if first.asked is first.naive:
            inside = sequence_view.steps_table(first.naive)
        tables = [_side_by_side(first), _facts(first.fused), *[inside] * first.fused.fits]
    page = Page(
        title=title,
        blocks=tables,
        verdict=verdict,
        notes=_notes(pairs),
        explain=lambda: [part for e in estimates for part in _working(e)],
    )
    return Report([_row(r) for r in pairs], [page], partial(over_length, first))
