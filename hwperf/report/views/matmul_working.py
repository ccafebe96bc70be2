"""The working of a matmul estimate, for the wave that takes most of its time."""

from hwperf.model.matmul import MatmulEstimate, Schedule
from hwperf.model.rates import matrix_rate
from hwperf.model.waves import LATENCY_OVERLAP, MEMORY_OVERLAP
from hwperf.report.working import Working


def _step(w: Working, e: MatmulEstimate, s: Schedule) -> None:
    """One k step, in cycles."""
    hw, c, wave = e.hardware, e.constants.values, s.main_wave
    w.given(
        running=s.resident * hw.cores if s.full_waves else s.tail_blocks, per_core=wave.per_core,
        rate=matrix_rate(hw, e.problem.dtype).flops_per_core_clock,
        efficiency=c["warp_mma_efficiency" if s.warp_mma else "matrix_efficiency"],
        fetched=(s.load_bytes + c["straddle_cost"] * s.straddled_bytes, "B"),
        l2_rate=hw.l2.bytes_per_clock, l2_efficiency=c["l2_efficiency"], read=(s.read_bytes, "B"),
        bandwidth=(hw.dram.bandwidth, "B/s"), dram_efficiency=c["dram_efficiency"],
        latency=(wave.latency, "cycles"), working=(wave.working, "cycles"),
        alone=(wave.alone, "cycles"), p=c["pipe_overlap"],
    )  # fmt: skip
    w.step("matrix", "per_core * 2 * BM * BN * BK / (rate * efficiency)", wave.matrix, "cycles")
    w.step("l2", "running * fetched / (l2_rate * l2_efficiency)", wave.l2, "cycles")
    share = "running * read / (tiles * steps)"
    w.step("dram", f"{share} * clock / (bandwidth * dram_efficiency)", wave.dram, "cycles")
    memory = f"soft({MEMORY_OVERLAP:g}, dram, l2)"
    w.step("loading", f"soft({LATENCY_OVERLAP:g}, {memory}, latency)", wave.loading, "cycles")
    w.step("step", "soft(p, loading, working, alone)", wave.step, "cycles")


def working(e: MatmulEstimate) -> Working:
    hw, p, s = e.hardware, e.problem, e.schedule
    w = Working(f"{p}" + (f" with {p.tile}" if p.tile else ""), M=p.m, N=p.n, K=p.k)
    w.step("flops", "2 * M * N * K", p.flops, "FLOP")
    if s is None:
        return w
    w.given(
        BM=s.bm, BN=s.bn, BK=s.bk, split=s.split, cores=hw.cores, resident=s.resident,
        steps=s.steps, clock=(hw.clock, "Hz"), q=s.main_wave.overlap,
        epilogue=(s.main_wave.epilogue, "cycles"), last_wave=(s.tail.total, "cycles"),
        launch=(s.launch_s, "s"), first_bytes=(s.start_s, "s"), split_sum=(s.split_s, "s"),
        power_cap=(s.power_s, "s"),
    )  # fmt: skip
    w.step("tiles", "ceil(M / BM) * ceil(N / BN) * split", s.blocks)
    w.step("waves", "ceil(tiles / (cores * resident))", s.waves)
    _step(w, e, s)
    name = "wave" if s.full_waves else "last_wave"
    w.step(name, "soft(q, steps * step, epilogue)", s.main_wave.total, "cycles")
    cycles = "((waves - 1) * wave + last_wave)" if s.full_waves else "last_wave"
    w.step("tiled", f"{cycles} / clock", s.waves_s + s.tail_s, "s")
    w.step("time", "launch + first_bytes + tiled + split_sum + power_cap", s.time_s, "s")
    return w
