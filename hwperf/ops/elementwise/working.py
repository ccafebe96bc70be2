"""The working of an elementwise estimate."""

from hwperf.ops.elementwise.model import ElementwiseEstimate
from hwperf.report.working import Working


def working(e: ElementwiseEstimate) -> Working:
    hw, c, p, t = e.hardware, e.constants.values, e.problem, e.timing
    w = Working(p.label, N=p.n, width=(p.element_bytes, "B"), block=e.block)
    w.step("bytes", "3 * N * width", p.bytes, "B")
    w.step("blocks", "ceil(N / block)", e.blocks)
    if e.buffer_bytes:
        w.given(copies=e.case.implementation.buffer_copies, align=(hw.shared.granule, "B"))
        w.step("buffer", "3 * copies * ceil(block * width / align) * align", e.buffer_bytes, "B")
    w.given(bandwidth=(hw.dram.bandwidth, "B/s"))
    w.step("bound", "bytes / bandwidth", e.bound_time_s, "s")
    if not e.fits:
        return w
    if e.stream.moved_bytes > p.bytes:  # torch passes over the arrays more than once
        w.given(passes=e.stream.moved_bytes / (p.n * p.element_bytes), launches=e.stream.launches)
        w.step("bytes", "passes * N * width", e.stream.moved_bytes, "B")
        w.step("blocks", "launches * blocks", e.stream.blocks)
    w.given(dram_bytes=(t.dram_bytes, "B"), dram_efficiency=c["dram_efficiency"])
    w.step("dram", "dram_bytes / (bandwidth * dram_efficiency)", t.dram_s, "s")
    w.given(l2_bandwidth=(hw.l2_bytes_per_s, "B/s"), l2_efficiency=min(1, c["l2_efficiency"]))
    w.step("l2", "bytes / (l2_bandwidth * l2_efficiency)", t.l2_s, "s")
    w.given(dispatch_cycles=c["dispatch_cycles"], clock=(hw.clock, "Hz"))
    w.step("dispatch", "blocks * dispatch_cycles / clock", t.dispatch_s, "s")
    w.given(cores=(t.cores_s, "s"), launch=(t.launch_s, "s"), p=c["pipe_overlap"])
    w.step("time", "launch + soft(p, dram, l2, dispatch, cores)", t.time_s, "s")
    return w
