"""`matmul` and `tune`."""

from collections.abc import Sequence

from hwperf.calculators.tile.config import TileConfig
from hwperf.calculators.tile.verdict import does_not_fit, with_settings
from hwperf.model.matmul import MatmulEstimate, Schedule
from hwperf.report import document, words
from hwperf.report.document import Cells, Report, Row, facts
from hwperf.report.views.common import Page, Table, launch_kind, one_page
from hwperf.report.views.matmul_working import working

_PARTS = {
    "launch_s": "launch", "start_s": "first bytes", "waves_s": "full waves", "tail_s": "last wave",
    "split_s": "split-K sum", "power_s": "power cap",
}  # fmt: skip
_CAUSES = {
    "launch": "the launch itself: the problem is too small to fill the time",
    "latency": "load latency: the pipeline is too shallow to hide it",
    "epilogue": "starting and storing tiles: k is too short to pay for them",
    "split-k": "adding up split-K partial sums",
    "power": "the power cap, which pulls the clock down",
}
_MOST_REASONS = 5


def _row(e: MatmulEstimate) -> Row:
    p, s, (low, high) = e.problem, e.schedule, e.band_s
    shape = p.tile or s
    given = p.tile if not e.hardware.is_npu else None
    return {
        "hardware": e.hardware.name, "m": p.m, "n": p.n, "k": p.k, "dtype": p.dtype,
        "layout": p.layout, "timer": p.timer, "provider": "triton" if p.tile else "library",
        "fits": e.fits, "time_s": e.time_s, "time_low_s": low, "time_high_s": high,
        "bound_time_s": e.bound_time_s, "flops_per_s": e.flops_per_s, "limiter": e.limiter,
        "bm": shape and shape.bm, "bn": shape and shape.bn, "bk": shape and shape.bk,
        "warps": p.tile and p.tile.warps, "stages": p.tile and p.tile.stages,
        "group_m": given and given.group_m, "split_k": s and s.split, "tiles": s and s.blocks,
        "waves": s and s.waves, "tail_waste": e.tail_waste,
        **{part: s and getattr(s, part) for part in _PARTS},
        **words.constants_keys(e.constants, p.timer),
    }  # fmt: skip


def _limiter(e: MatmulEstimate) -> str:
    return words.limiter(e.hardware, e.limiter, e.problem.dtype)


def _tile(e: MatmulEstimate) -> str:
    s = e.schedule
    return str(e.tile) if e.tile or not s else f"{s.bm}x{s.bn}" + f"/{s.split}" * (s.split > 1)


def _details(e: MatmulEstimate, s: Schedule) -> list[document.Table]:
    hw = e.hardware
    guess = f"the library, taken to use {s.bm}x{s.bn} tiles" + f" and split-K {s.split}" * (
        s.split > 1
    )
    slots = f"{s.resident * hw.cores:,} ({s.resident} per {hw.core_name})"
    pairs = [
        ("Estimate", f"{words.seconds(s.time_s)}, {words.number(e.flops_per_s, 1e12)} TFLOP/s"),
        ("90% range", words.span(*e.band_s)),
        ("Datasheet bound", words.seconds(e.bound_time_s)),
        ("Kernel", f"Triton, {with_settings(hw, e.tile)}" if e.tile else guess),
        ("Tiles", f"{s.blocks:,}, in {words.counted(s.waves, 'wave')} of {slots}"),
        ("Tail waste", f"{words.percent(e.tail_waste)} (the last wave holds {s.tail_blocks:,})"),
    ]
    parts = [
        [label, words.seconds(time), words.percent(time / s.time_s)]
        for part, label in _PARTS.items()
        if (time := getattr(s, part)) > 5e-4 * s.time_s
    ]
    wave = s.main_wave
    pipes = [
        [
            words.limiter(hw, name, e.problem.dtype),
            f"{cycles:,.0f}",
            words.percent(cycles / wave.step),
        ]
        for name, cycles in wave.pipes.items()
    ]
    return [
        facts(pairs),
        Table(("<Part", "Time", "Share"), parts),
        Table(("<In one k step", "Cycles", f"Of {wave.step:,.0f}"), pipes),
    ]


def _cells(e: MatmulEstimate) -> list[str]:
    return [
        str(e.problem), e.problem.dtype, _tile(e), str(e.schedule.waves if e.schedule else "-"),
        words.seconds(e.time_s), words.seconds(e.bound_time_s), words.number(e.flops_per_s, 1e12),
        _limiter(e),
    ]  # fmt: skip


def _summary(estimates: Sequence[MatmulEstimate]) -> document.Table:
    headers = ("<MxNxK", "<dtype", "<Tile", "Waves", "Estimate", "Bound", "TFLOP/s", "<Limiter")
    return Table(headers, Cells(estimates, _cells))


def _verdict(e: MatmulEstimate) -> str:
    if e.time_s is None:
        assert e.resources and e.resources.obstacle and e.tile
        return does_not_fit(e.hardware, e.tile, e.resources.obstacle)
    rate = "the rate of the " if e.limiter == "matrix" else "the bandwidth of "
    cause = _CAUSES.get(e.limiter, rate + _limiter(e))
    return f"It reaches {e.bound_time_s / e.time_s:.0%} of the bound, limited by {cause}."


def _tally(estimates: Sequence[MatmulEstimate]) -> list[str]:
    limiters = [_limiter(e) for e in estimates]
    counts = [f"{name} {limiters.count(name):,}" for name in words.distinct(limiters)]
    misfits = {e.tile: e for e in estimates if not e.fits}
    reasons = [_verdict(e) for e in list(misfits.values())[:_MOST_REASONS]]
    return [f"Rows by limiter: {', '.join(counts)}.", *reasons]


def _notes(estimates: Sequence[MatmulEstimate]) -> list[str]:
    hw = estimates[0].hardware
    kinds = ((e.constants, e.problem.timer) for e in estimates if e.fits)
    rates = {f"matrix.fma_per_clock.{e.problem.dtype}" for e in estimates}
    doubts = hw.doubts("cores", "clock", "matrix.clock", "dram.bandwidth", "l2", "shared", *rates)
    return words.trusts(hw, kinds) + doubts


def _title(what: str, estimates: Sequence[MatmulEstimate]) -> str:
    timers = words.listed(words.distinct(e.problem.timer for e in estimates))
    return f"{what} on {estimates[0].hardware.name}, {timers} timer"


def view(estimates: Sequence[MatmulEstimate]) -> Report:
    first, p = estimates[0], estimates[0].problem
    if len(estimates) > 1:
        title, tables, verdict = "Matmuls", [_summary(estimates)], _tally(estimates)
    else:
        title, verdict = f"Matmul {p} {p.dtype} {p.layout}", [_verdict(first)]
        tables = _details(first, first.schedule) if first.schedule else [_summary(estimates)]
    page = Page(_title(title, estimates), tables, verdict, _notes(estimates))
    return one_page([_row(e) for e in estimates], page, lambda: [*map(working, estimates)])


def triton_config(e: MatmulEstimate, tile: TileConfig) -> str:
    sizes = {"BLOCK_M": tile.bm, "BLOCK_N": tile.bn, "BLOCK_K": tile.bk, "GROUP_M": tile.group_m}
    options = "" if e.hardware.is_npu else f", num_warps={tile.warps}, num_stages={tile.stages}"
    return f"triton.Config({sizes}{options})".replace("'", '"')


def _ranking(ranked: Sequence[tuple[MatmulEstimate, TileConfig]]) -> document.Table:
    hw, tuned = ranked[0][0].hardware, ranked[0][1].tuned

    def cells(e: MatmulEstimate, tile: TileConfig) -> dict[str, str]:
        assert e.resources and e.schedule
        row = {"<Tile": str(tile)}
        if not hw.is_npu:
            row |= {"Warps": str(tile.warps), "Stages": str(tile.stages)}
        if tuned:
            row["<Launch"] = launch_kind(tile)
        else:
            row[hw.shared.name.split()[0].capitalize()] = words.size(e.resources.shared_bytes)
            row["Waves"] = str(e.schedule.waves)
        rate = {"TFLOP/s": words.number(e.flops_per_s, 1e12)} if not tuned else {}
        return row | {"Estimate": words.seconds(e.time_s)} | rate | {"<Limiter": _limiter(e)}

    rows = [cells(*pair) for pair in ranked]
    return Table(list(rows[0]), [list(row.values()) for row in rows])


def tune_view(estimates: Sequence[MatmulEstimate]) -> Report:
    ranked = [(e, e.tile) for e in estimates if e.tile]
    best, p = estimates[0], estimates[0].problem
    rows = [
        _row(e)
        | {"config": triton_config(e, t), "persistent": t.persistent, "tail_cut": t.tail_cut}
        for e, t in ranked
    ]
    verdict = [f"Start with {with_settings(best.hardware, ranked[0][1])}. {_verdict(best)}"]
    title = _title(f"Best tiles for {p} {p.dtype}", estimates)
    page = Page(title, [_ranking(ranked)], verdict, _notes(estimates))
    return one_page(rows, page, lambda: [working(best)])
