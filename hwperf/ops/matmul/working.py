"""The working of a matmul estimate, for the wave that takes most of its time."""

from hwperf.basics.messages import _
from hwperf.model.waves import LATENCY_OVERLAP, MEMORY_OVERLAP, main_wave
from hwperf.ops.matmul.model import MatmulEstimate
from hwperf.report.working import Working


def _one_step(w: Working, e: MatmulEstimate) -> None:
    """One k step, in cycles."""
    hw, c, grid, t, wave = e.hardware, e.constants.values, e.grid, e.timing, main_wave(e.timing)
    efficiency = c["warp_mma_efficiency" if grid.warp_mma else "matrix_efficiency"]
    w.given(per_core=wave.per_core, rate=grid.flops_per_cycle, efficiency=efficiency)
    w.step("matrix", "per_core * 2 * BM * BN * BK / (rate * efficiency)", wave.matrix, "cycles")

    w.given(running=e.slots if t.full_waves else int(t.tail_blocks))
    w.given(fetched=(grid.load_bytes + c["straddle_cost"] * grid.straddled_bytes, "B"))
    w.given(l2_rate=hw.l2.bytes_per_clock, l2_efficiency=c["l2_efficiency"])
    w.step("l2", "running * fetched / (l2_rate * l2_efficiency)", wave.l2, "cycles")

    w.given(read=(t.traffic.read_bytes, "B"), bandwidth=(hw.dram.bandwidth, "B/s"))
    w.given(dram_efficiency=c["dram_efficiency"], latency=(wave.latency, "cycles"))
    share = "running * read / (tiles * steps)"
    w.step("dram", f"{share} * clock / (bandwidth * dram_efficiency)", wave.dram, "cycles")
    memory = f"soft({MEMORY_OVERLAP:g}, dram, l2)"
    w.step("loading", f"soft({LATENCY_OVERLAP:g}, {memory}, latency)", wave.loading, "cycles")

    w.given(working=(wave.working, "cycles"), alone=(wave.one_block, "cycles"), p=c["pipe_overlap"])
    w.step("step", "soft(p, loading, working, alone)", wave.step, "cycles")


def working(e: MatmulEstimate) -> Working:
    hw, p, tiling, t, wave = e.hardware, e.problem, e.tiling, e.timing, main_wave(e.timing)
    title = _("{shape} with {tile}", shape=p, tile=e.tile) if e.tile else str(p)
    w = Working(title, M=p.m, N=p.n, K=p.k)
    w.given(B=p.products)
    batch = "B * " if p.products > 1 else ""
    w.step("flops", f"{batch}2 * M * N * K", p.flops, "FLOP")
    if not e.fits:
        return w
    w.given(BM=int(tiling.bm), BN=int(tiling.bn), BK=int(tiling.bk), split=int(tiling.split))
    w.given(cores=hw.cores, resident=int(e.grid.resident), steps=e.grid.steps)
    w.given(clock=(hw.clock, "Hz"))
    w.step("tiles", f"{batch}ceil(M / BM) * ceil(N / BN) * split", e.blocks)
    w.step("waves", "ceil(tiles / (cores * resident))", e.waves)
    _one_step(w, e)

    w.given(q=wave.overlap, epilogue=(wave.epilogue, "cycles"), last_wave=(t.tail.total, "cycles"))
    name = "wave" if t.full_waves else "last_wave"
    w.step(name, "soft(q, steps * step, epilogue)", wave.total, "cycles")
    cycles = "((waves - 1) * wave + last_wave)" if t.full_waves else "last_wave"
    w.step("tiled", f"{cycles} / clock", t.waves_s + t.tail_s, "s")

    w.given(launch=(t.launch_s, "s"), first_bytes=(t.start_s, "s"))
    w.given(split_sum=(t.split_s, "s"), power_cap=(t.power_s, "s"))
    w.step("time", "launch + first_bytes + tiled + split_sum + power_cap", t.time_s, "s")
    return w
