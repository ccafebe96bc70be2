"""The working of `launch --explain`."""

from hwperf.basics.messages import _
from hwperf.calculators.launch.model import Launch
from hwperf.model.occupancy import Resource
from hwperf.report.working import Working

_BLOCKS_ALLOWED = {
    Resource.WARPS: "floor(max_warps / warps)",
    Resource.BLOCKS: "max_blocks",
    Resource.REGISTERS: "floor(parts * floor(reg_file / parts / warp_regs) / warps)",
    Resource.SHARED: "floor(capacity / allocated)",
}


def working(x: Launch) -> Working:
    hw, o, limits = x.hardware, x.residency, x.hardware.threads
    w = Working(_("Launch"), cores=hw.cores, per_core=x.slots // hw.cores)
    w.given(**dict(zip(("bx", "by", "bz", "gx", "gy", "gz"), x.block + x.grid, strict=True)))
    w.step("block", "bx * by * bz", x.threads_per_block)
    w.step("grid", "gx * gy * gz", x.blocks)
    if o and limits:
        w.given(lanes=limits.warp_size, regs=x.registers, granule=limits.register_granule)
        w.given(reg_file=limits.registers_per_core, parts=limits.register_partitions)
        w.given(max_warps=limits.warps_per_core, max_blocks=limits.blocks_per_core)
        w.given(capacity=(hw.shared.capacity, "B"), allocated=(o.shared_per_block, "B"))
        w.step("warps", "ceil(block / lanes)", o.warps_per_block)
        w.step("warp_regs", "ceil(regs * lanes / granule) * granule", o.registers_per_warp)
        for resource, blocks in o.limits.items():
            w.step(f"by_{resource}", _BLOCKS_ALLOWED[resource], blocks)
        w.step("per_core", f"min({', '.join(f'by_{name}' for name in o.limits)})", o.blocks)
        w.step("occupancy", "per_core * warps / max_warps", o.fraction, "%")
    if x.waves:
        w.step("waves", "ceil(grid / (cores * per_core))", x.waves)
    return w
