"""Puts together what the compiler and the interpreter know of a launch, line by line."""

import linecache
from collections import defaultdict
from functools import cache

from hwperf.hardware.spec import Hardware
from hwperf.ir.locations import Line
from hwperf.launches import instructions
from hwperf.launches.caches import Caches
from hwperf.launches.call import KernelCall
from hwperf.launches.footprints import uses_of
from hwperf.launches.resources import resource_faults, resources_of
from hwperf.launches.sampler import Sampler, naming_the_line
from hwperf.launches.sectors import Counts
from hwperf.launches.trace import AccessSummary, Trace
from hwperf.model.constants import Values
from hwperf.model.work import Work


def _summary(call: KernelCall, counts: Counts, work: Work) -> AccessSummary:
    kernel, access = call.kernel, counts.access
    layout, width = kernel.layouts.get(access.operation), access.pointer.element_bytes
    return AccessSummary(
        line=kernel.line_of(access.operation),
        kind=access.kind,
        tensor=" ".join(pointer.name for pointer in call.pointers(access)),
        block=access.pointer.size,
        vector_bytes=layout.vector * width if layout else None,
        thread_bytes=layout.instructions * layout.vector * width if layout else 0,
        is_gather=any(index.size > 1 for index in kernel.flow.indices_of(access)),
        sectors=float(counts.sectors),
        block_sectors=float(counts.block_sectors),
        repeats=float(counts.repeats),
        work=work,
    )


def trace_launch(sampler: Sampler, hw: Hardware, constants: Values) -> Trace:
    """Counts what a launch does on each line of its kernel, and looks for its faults."""
    call, kernel = sampler.call, sampler.call.kernel
    resources = resources_of(kernel, hw)
    with naming_the_line(kernel):
        caches = Caches(
            hw,
            constants,
            call,
            uses_of(call, sampler.sample()),
            resources.resident,
            cache(sampler.corners),
        )
        accesses = [_summary(call, counts, work) for counts, work in caches.work()]
        faults = [*resource_faults(call, hw), *sampler.faults()]
    lines: dict[Line, Work] = defaultdict(Work, {kernel.first_line: Work()})
    for line, work in instructions.source_work(kernel, hw, sampler.runs):
        lines[line] += work * call.programs
    for line, work in instructions.machine_work(kernel, sampler.runs).items():
        lines[line] += caches.with_spills(work * (call.programs * kernel.warps))
    for access in accesses:
        lines[access.line] += access.work
    in_order = sorted(lines, key=lambda line: (line.file != kernel.first_line.file, line))
    return Trace(
        kernel=kernel.name,
        first_line=kernel.first_line,
        constants=kernel.constants,
        grid=call.grid,
        resources=resources,
        stages=kernel.stages,
        dot_dtype=instructions.dot_dtype(kernel, hw),
        lines={line: lines[line] for line in in_order},
        source={line: linecache.getline(*line).rstrip() for line in lines},
        accesses=sorted(accesses, key=lambda access: in_order.index(access.line)),
        longest_share=float(sampler.longest_share),
        faults=faults,
        unmeasured=kernel.unmeasured,
        has_data=sampler.has_data,
    )
