"""`tile`."""

from collections.abc import Sequence

from hwperf.hardware.schema import Hardware
from hwperf.model.resources import CHECKED_TARGETS, CHECKED_TRITON, Shortage
from hwperf.model.tile import TileAnalysis
from hwperf.report import words
from hwperf.report.document import Page, Report, Row, Table, one_page
from hwperf.report.working import Working


def _is_checked(t: TileAnalysis) -> bool:
    return t.hardware.target in CHECKED_TARGETS and t.dtype in (
        "fp32",
        "tf32",
        "fp16",
        "bf16",
        "fp8",
    )


def _row(t: TileAnalysis) -> Row:
    tile, used = t.tile, t.resources
    return {
        "hardware": t.hardware.name, "dtype": t.dtype, "bm": tile.bm, "bn": tile.bn, "bk": tile.bk,
        **({} if t.hardware.is_npu else {"stages": tile.stages, "warps": tile.warps}),
        "flops_per_byte": t.flops_per_byte, "shared_feeds": t.shared_feeds,
        "dram_only_fraction": t.dram_only_fraction, "stage_bytes": t.stage_bytes,
        "max_stages": t.max_stages, "shared_bytes": t.shared_bytes,
        "shared_limit_bytes": t.hardware.shared.per_block, "checked": _is_checked(t),
        "accumulator_bytes": used.accumulator_bytes, "registers": used.registers,
        "spills": used.spilled_registers > 0, "resident_blocks": used.resident_blocks,
        "fits": t.fits, "limiter": used.shortage and used.shortage.resource,
        "nearest": "; ".join(words.config(t.hardware, other) for other in t.nearest),
    }  # fmt: skip


def feeding_table(tiles: Sequence[TileAnalysis]) -> Table:
    hw = tiles[0].hardware
    headers = (
        "<Tile", "FLOP/B", f"{words.capital(hw.shared.name)}\nkeeps up",
        f"Share of peak\nfrom {hw.dram.name}", "Stage",
        f"Stages in\n{words.size(hw.shared.capacity)}",
    )  # fmt: skip
    cells = [
        [
            str(t.tile), words.number(t.flops_per_byte), words.yes_no(t.shared_feeds),
            words.percent(t.dram_only_fraction), words.size(t.stage_bytes), str(t.max_stages),
        ]
        for t in tiles
    ]  # fmt: skip
    return Table(headers, cells)


def _buffer(t: TileAnalysis, index: int) -> str:
    buffers = t.resources.buffers[index]
    return f"{buffers.copies}×{words.size(buffers.each_bytes)}" if buffers.copies else "reused"


def _fitting_table(tiles: Sequence[TileAnalysis]) -> Table:
    hw = tiles[0].hardware
    if hw.is_npu and hw.accumulator:
        held = [f"{b.name} of\n{words.size(b.capacity)}" for b in (hw.shared, hw.accumulator)]
        cells = [
            [
                str(t.tile), _buffer(t, 0), _buffer(t, 1), words.size(t.shared_bytes),
                words.size(t.resources.accumulator_bytes), words.yes_no(t.fits),
            ]
            for t in tiles
        ]  # fmt: skip
        return Table(["<Tile", "A buffers", "B buffers", *held, "Fits"], cells, "In Triton-Ascend")
    headers = (
        "<Tile", "Warps", "A buffers", "B buffers", "Epilogue", "Shared\nbytes", "Regs",
        f"Blocks\nper {hw.core_name}", "Fits",
    )  # fmt: skip
    cells = [
        [
            str(t.tile), str(t.tile.warps), _buffer(t, 0), _buffer(t, 1),
            words.size(t.resources.scratch_bytes), f"{t.shared_bytes:,}",
            "spills" if t.resources.spilled_registers else str(t.resources.registers),
            str(t.resources.resident_blocks), words.yes_no(t.fits),
        ]
        for t in tiles
    ]  # fmt: skip
    return Table(headers, cells, f"In Triton, with {words.counted(tiles[0].tile.stages, 'stage')}")


def why_not(hw: Hardware, short: Shortage) -> str:
    """The reason that a tile does not fit, as a clause."""
    if short.rule:
        return short.rule
    need, have = short.needed_bytes, short.available_bytes
    bits = f" ({8 * need} bits of {8 * have}, as the compiler counts)" if hw.is_npu else ""
    return f"it needs {need:,} B of {short.resource}, and {have:,} B are available{bits}"


def _trouble(t: TileAnalysis) -> list[str]:
    hw, used, lines = t.hardware, t.resources, []
    if used.shortage:
        lines.append(f"{t.tile} does not fit: {why_not(hw, used.shortage)}.")
        if t.nearest:
            lines.append(f"Nearest that fit: {'; '.join(words.config(hw, c) for c in t.nearest)}.")
    if hw.threads and t.accumulator_spills:
        lines.append(
            f"{t.tile.bm}x{t.tile.bn} cannot hold its fp32 accumulator in registers: it takes "
            f"{words.size(used.accumulator_bytes)}, and {words.counted(t.tile.warps, 'warp')} have "
            f"{words.size(4 * t.block_registers)} for everything."
            + " It launches, but spills."
            * t.fits
        )
    elif used.spilled_registers and t.fits:
        lines.append(
            f"{t.tile} launches, but may spill about {used.spilled_registers} registers a thread."
        )
    return lines


def verdict(tiles: Sequence[TileAnalysis]) -> list[str]:
    best = max(tiles, key=lambda t: (t.fits and not t.accumulator_spills, t.flops_per_byte))
    hw, name = best.hardware, f"{best.tile.bm}x{best.tile.bn}"
    shared = "enough" if best.shared_feeds else "too little"
    dram = (
        f"{hw.dram.name} alone needs {words.number(best.dram_ridge)}, so without reuse in L2 it "
        f"would stop at {best.dram_only_fraction:.0%} of the peak"
        if best.dram_only_fraction < 1
        else f"{hw.dram.name} needs {words.number(best.dram_ridge)}, and keeps up by itself"
    )
    first = (
        f"{name} does {words.number(best.flops_per_byte)} FLOPs a byte: {shared} for "
        f"{hw.shared.name}, which needs {words.number(best.shared_ridge)}. {dram}."
    )
    return [first, *(line for t in tiles for line in _trouble(t))]


def _basis(t: TileAnalysis) -> str:
    hw = t.hardware
    if hw.is_npu:
        return (
            "An estimate from published compiler errors; it was not checked on the compiler itself."
        )
    checked = f"Triton {CHECKED_TRITON} on {words.listed(CHECKED_TARGETS)}"
    rest = "The epilogue reuses the buffers' space. Registers are an estimate."
    if _is_checked(t):
        return (
            f"Bytes were checked against {checked}; for other versions they are estimates. {rest}"
        )
    return f"Bytes are an estimate for {t.dtype} on {hw.name}: only {checked} was checked. {rest}"


def _working(t: TileAnalysis) -> Working:
    hw, tile, used = t.hardware, t.tile, t.resources
    w = Working(
        f"{tile} in {t.dtype}", BM=tile.bm, BN=tile.bn, BK=tile.bk, width=(t.element_bytes, "B"),
        flops_per_clock=t.peak.flops_per_core_clock, bytes_per_clock=hw.shared.bytes_per_clock,
        peak=(t.peak.flops_per_s, "FLOP/s"), bandwidth=(hw.dram.bandwidth, "B/s"),
        capacity=(hw.shared.capacity, "B"), epilogue=(used.scratch_bytes, "B"),
    )  # fmt: skip
    w.step("intensity", "2 * BM * BN / ((BM + BN) * width)", t.flops_per_byte, "FLOP/B")
    w.step("on_chip_ridge", "flops_per_clock / bytes_per_clock", t.shared_ridge, "FLOP/B")
    w.step("dram_ridge", "peak / bandwidth", t.dram_ridge, "FLOP/B")
    w.step("share", "min(1, intensity / dram_ridge)", t.dram_only_fraction, "%")
    w.step("stage", "ceil((BM + BN) * BK * width)", t.stage_bytes, "B")
    w.step("stages", "floor(capacity / stage)", t.max_stages)
    for b in used.buffers:
        w.given(**{f"{b.name}_count": (b.copies, ""), f"{b.name}_size": (b.each_bytes, "B")})
    buffers = " + ".join(f"{b.name}_count * {b.name}_size" for b in used.buffers)
    w.step("allocated", buffers if hw.is_npu else f"max({buffers}, epilogue)", t.shared_bytes, "B")
    w.step("accumulator", "BM * BN * 4", used.accumulator_bytes, "B")
    return w


def view(tiles: Sequence[TileAnalysis]) -> Report:
    first, hw = tiles[0], tiles[0].hardware
    doubts = first.peak.doubts + hw.doubts("dram.bandwidth", "shared", "accumulator")
    page = Page(
        f"Tiles on {hw.name}, {first.dtype}",
        [feeding_table(tiles), _fitting_table(tiles)],
        verdict(tiles),
        [_basis(first), *doubts],
    )
    return one_page([_row(t) for t in tiles], page, lambda: [*map(_working, tiles)])
