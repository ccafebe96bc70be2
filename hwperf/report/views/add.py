"""`add`."""

from collections.abc import Sequence

from hwperf.basics.dtypes import DTYPE_BYTES
from hwperf.model.elementwise import StreamEstimate, buffer_bytes, grid_limit, working_launch
from hwperf.report import document, words
from hwperf.report.document import Cells, Report, Row, facts
from hwperf.report.views.common import Page, Table, one_page
from hwperf.report.working import Working

_PIPES = ("dram", "l2", "dispatch", "cores")
_CAUSES = {
    "launch": "the launch itself: the vectors are too short to fill the time",
    "dispatch": "how fast blocks can be started: use larger ones",
    "cores": "how fast the cores get through their blocks",
}


def _buffer(e: StreamEstimate) -> int | None:
    return buffer_bytes(e.hardware, e.stream, e.block) if e.hardware.vector_buffer else None


def _row(e: StreamEstimate) -> Row:
    x, (low, high), used = e.stream, e.band_s, _buffer(e)
    block, grid = working_launch(e.hardware, x)
    return {
        "hardware": e.hardware.name, "n": x.n, "dtype": x.dtype, "timer": x.timer, "block": x.block,
        "grid": e.blocks, "fits": e.fits, "time_s": e.time_s, "time_low_s": low,
        "time_high_s": high, "bound_time_s": e.bound_time_s, "bytes": x.bytes,
        "bytes_per_s": e.bytes_per_s, "limiter": e.limiter, "launch_s": e.launch_s,
        **{f"{pipe}_s": getattr(e, f"{pipe}_s") for pipe in _PIPES},
        "buffer_bytes": used, "buffer_bits": used and 8 * used,
        "suggested_block": block, "suggested_grid": grid,
        **words.constants_keys(e.constants, x.timer),
    }  # fmt: skip


def _details(e: StreamEstimate) -> list[document.Table]:
    hw, x, used = e.hardware, e.stream, _buffer(e)
    pairs = [
        ("Estimate", f"{words.seconds(e.time_s)}, {words.number(e.bytes_per_s, 1e9)} GB/s"),
        ("90% range", words.span(*e.band_s)),
    ] * e.fits + [
        ("Datasheet bound", f"{words.seconds(e.bound_time_s)} for {words.size(x.bytes)}"),
        (
            "Kernel",
            f"Triton, {words.counted(e.blocks, 'block')} of {x.block:,}" if x.block else "torch",
        ),
    ]
    if used and hw.vector_buffer and x.block:
        capacity, copies = hw.vector_buffer.capacity, "2 copies of " * x.multibuffer
        amounts = f"{used:,} B of {capacity:,} ({8 * used} bits of {8 * capacity})"
        pairs.append((hw.vector_buffer.name, f"{amounts}, for {copies}3 blocks"))
    parts = [
        [words.limiter(hw, name), words.seconds(getattr(e, f"{name}_s")), role]
        for name, role in (("launch", "adds"), *((pipe, "overlaps") for pipe in _PIPES))
    ]
    return [facts(pairs), *[Table(("<Part", "Time", "<"), parts)] * e.fits]


def _cells(e: StreamEstimate) -> list[str]:
    return [
        words.elements(e.stream.n), e.stream.dtype, str(e.stream.block or "torch"),
        words.seconds(e.time_s), words.seconds(e.bound_time_s), words.number(e.bytes_per_s, 1e9),
        words.limiter(e.hardware, e.limiter),
    ]  # fmt: skip


def _summary(estimates: Sequence[StreamEstimate]) -> document.Table:
    headers = ("Elements", "<dtype", "Block", "Estimate", "Bound", "GB/s", "<Limiter")
    return Table(headers, Cells(estimates, _cells))


def _obstacle(e: StreamEstimate, name: str) -> str:
    hw, buffer = e.hardware, e.hardware.vector_buffer
    if name == "buffer" and buffer:
        bits, room = 8 * (_buffer(e) or 0), 8 * buffer.capacity
        return f"{buffer.name} overflow, requires {bits} bits while {room} bits available"
    if name == "grid":
        return f"a grid of {e.blocks:,} is over the limit of {grid_limit(hw):,}"
    return "a Triton block has at most 2^20 elements" + ", and is a power of two" * (not hw.is_npu)


def _verdict(e: StreamEstimate) -> list[str]:
    if e.time_s is None:
        block, grid = working_launch(e.hardware, e.stream)
        reasons = "; ".join(_obstacle(e, name) for name in e.obstacles)
        loop = ", each looping over its share of the blocks" * (block * grid < e.stream.n)
        return [
            f"A block of {e.block:,} does not fit: {reasons}.",
            f"A block of {block:,} works, with a grid of {words.counted(grid, 'program')}{loop}.",
        ]
    cause = _CAUSES.get(e.limiter, f"the bandwidth of {words.limiter(e.hardware, e.limiter)}")
    return [f"It reaches {e.bound_time_s / e.time_s:.0%} of the bound, limited by {cause}."]


def _working(e: StreamEstimate) -> Working:
    hw, x, c = e.hardware, e.stream, e.constants.values
    w = Working(
        f"add:{x.n}", N=x.n, width=(DTYPE_BYTES[x.dtype], "B"), block=e.block,
        bandwidth=(hw.dram.bandwidth, "B/s"), dram_efficiency=c["dram_efficiency"],
        dram_bytes=(e.dram_bytes, "B"), l2_bandwidth=(hw.l2_bytes_per_s, "B/s"),
        l2_efficiency=min(1, c["l2_efficiency"]), dispatch_cycles=c["dispatch_cycles"],
        clock=(hw.clock, "Hz"), cores=(e.cores_s, "s"), launch=(e.launch_s, "s"),
        p=c["pipe_overlap"], copies=1 + x.multibuffer, align=(hw.shared.granule, "B"),
    )  # fmt: skip
    w.step("bytes", "3 * N * width", x.bytes, "B")
    w.step("blocks", "ceil(N / block)", e.blocks)
    if used := _buffer(e):
        w.step("buffer", "3 * copies * ceil(block * width / align) * align", used, "B")
    w.step("bound", "bytes / bandwidth", e.bound_time_s, "s")
    if e.time_s:
        w.step("dram", "dram_bytes / (bandwidth * dram_efficiency)", e.dram_s, "s")
        w.step("l2", "bytes / (l2_bandwidth * l2_efficiency)", e.l2_s, "s")
        w.step("dispatch", "blocks * dispatch_cycles / clock", e.dispatch_s, "s")
        w.step("time", "launch + soft(p, dram, l2, dispatch, cores)", e.time_s, "s")
    return w


def view(estimates: Sequence[StreamEstimate]) -> Report:
    first, hw = estimates[0], estimates[0].hardware
    timers = words.distinct(e.stream.timer for e in estimates)
    if len(estimates) == 1:
        what = f"Add of {words.elements(first.stream.n)} {first.stream.dtype} elements"
        tables, verdict = _details(first), _verdict(first)
    else:
        what, tables = "Adds", [_summary(estimates)]
        shown = next((e for e in estimates if not e.fits), max(estimates, key=lambda e: e.stream.n))
        verdict = [f"Take {words.elements(shown.stream.n)} elements. {' '.join(_verdict(shown))}"]
    notes = [words.trust(hw, first.constants, timer) for timer in timers]
    notes += hw.doubts("dram.bandwidth", "l2", "cores", "vector_buffer")
    page = Page(f"{what} on {hw.name}, {words.listed(timers)} timer", tables, verdict, notes)
    return one_page([_row(e) for e in estimates], page, lambda: [*map(_working, estimates)])
