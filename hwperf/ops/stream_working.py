"""The steps that the working of every streaming kernel shares."""

import math

from hwperf.basics.messages import _
from hwperf.hardware.schema import Hardware
from hwperf.model.constants import Values
from hwperf.model.streams import Stream, StreamTiming
from hwperf.model.timer import ROTATED_COPIES
from hwperf.report import power_working
from hwperf.report.working import Working


def _dram_bytes(
    w: Working, hw: Hardware, c: Values, x: Stream[float], t: StreamTiming[float]
) -> None:
    w.given(l2_size=(hw.l2.capacity, "B"))
    if x.graph:
        w.given(l2_usable_share=c["l2_usable_share"], footprint=(x.footprint_bytes, "B"))
        kept = f"l2_usable_share * l2_size / ({ROTATED_COPIES} * footprint)"
        w.step("cold", f"1 / (1 + ({kept}) ** 8)", t.cold_share, "%")
        w.step("dram_bytes", "bytes * cold", t.dram_bytes, "B")
    else:
        w.given(dirty_share=c["dirty_share"], read=(x.read_bytes, "B"))
        w.step("flushed", "dirty_share * min(read, l2_size / 2)", t.flush_bytes, "B")
        w.step("dram_bytes", "bytes + flushed", t.dram_bytes, "B")


def _cores_and_launch(
    w: Working, hw: Hardware, c: Values, x: Stream[float], t: StreamTiming[float]
) -> None:
    w.given(units=hw.vector_units, resident=x.resident, launches=x.launches)
    w.given(block_cycles=t.block_cycles, block_bytes_per_clock=t.block_bytes_per_clock)
    w.step("per_core", "ceil(blocks / units)", math.ceil(x.blocks / hw.vector_units))
    streaming = "per_core * bytes / blocks / block_bytes_per_clock"
    waiting = "(ceil(per_core / resident) - 1) * block_cycles"
    w.step("cores", f"({streaming} + {waiting}) / clock", t.cores_s, "s")
    first = "launch_graph_s" if x.graph else "launch_cold_s"
    w.given(**{name: (c[name], "s") for name in (first, "launch_graph_s")})
    launch = f"{first} + block_cycles / clock"
    if x.launches > 1:
        launch += f" + (launches - 1) * (min({first}, launch_graph_s) + block_cycles / clock)"
    w.step("launch", launch, t.launch_s, "s")


def finish(
    w: Working, hw: Hardware, c: Values, x: Stream[float], t: StreamTiming[float]
) -> list[Working]:
    """From `bytes`, `blocks` and `bandwidth` to the time."""
    _dram_bytes(w, hw, c, x, t)
    w.given(dram_efficiency=c["dram_efficiency"])
    w.step("dram", "dram_bytes / (bandwidth * dram_efficiency)", t.dram_s, "s")
    w.given(l2_bandwidth=(hw.l2_bytes_per_s, "B/s"), l2_efficiency=c["l2_efficiency"])
    w.step("l2", "bytes / (l2_bandwidth * l2_efficiency)", t.l2_s, "s")
    w.given(dispatch_cycles=c["dispatch_cycles"], clock=(hw.clock, "Hz"))
    w.step("dispatch", "blocks * dispatch_cycles / clock", t.dispatch_s, "s")
    _cores_and_launch(w, hw, c, x, t)
    w.given(p=c["pipe_overlap"])
    w.step("free", "launch + soft(p, dram, l2, dispatch, cores)", t.power.activity.free_s, "s")
    power = w.continued(_("The power cap"))
    power_working.finish(power, hw, c, t.power)
    return [w, power]
