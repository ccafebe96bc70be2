"""`launch`."""

import math

from hwperf.model.launch import Dims, Launch, Remedy
from hwperf.model.occupancy import Occupancy
from hwperf.report import words
from hwperf.report.document import Page, Report, Row, Table, facts, one_page
from hwperf.report.working import Working


def _row(x: Launch) -> Row:
    return {
        "hardware": x.hardware.name, "threads_per_block": x.threads_per_block, "blocks": x.blocks,
        **{f"{name}_{axis}": side for name, dims in (("block", x.block), ("grid", x.grid))
           for axis, side in zip("xyz", dims, strict=True)},
        "threads": x.threads, "warps_per_block": x.residency and x.residency.warps_per_block,
        "idle_lanes": x.idle_lanes, "elements": x.elements, "registers": x.registers,
        "shared_bytes": x.shared_bytes, "legal": not x.problems, "blocks_per_sm": x.blocks_per_sm,
        "occupancy": x.occupancy, "limiter": x.limiter, "waves": x.waves,
        "linear_block": x.linear_block, "linear_thread": x.linear_thread,
        "linear_index": x.linear_index,
    }  # fmt: skip


def _dims(dims: Dims, noun: str) -> str:
    total = words.counted(math.prod(dims), noun)
    return total if dims[1:] == (1, 1) else f"{' × '.join(map(str, dims))} = {total}"


def _coverage(x: Launch) -> list[tuple[str, str]]:
    if x.elements is None:
        return []
    spare = x.threads - x.elements
    rest = (
        f"{spare:,} masked off" if spare >= 0 else f"{-spare:,} not covered unless the kernel loops"
    )
    return [("Elements", f"{x.elements:,}, with {rest}")]


def _waves(x: Launch, noun: str) -> tuple[str, str]:
    return (
        "Waves",
        f"{x.waves:,} of up to {words.counted(x.slots, noun)}" if x.waves else words.BLANK,
    )


def _index_table(x: Launch) -> Table:
    def worked(at: Dims, size: Dims, result: int) -> str:
        return f"({at[2]} × {size[1]} + {at[1]}) × {size[0]} + {at[0]} = {result:,}"

    whole = f"{x.linear_block:,} × {x.threads_per_block} + {x.linear_thread} = {x.linear_index:,}"
    pairs = [
        (f"Block {x.block_index}", worked(x.block_index, x.grid, x.linear_block)),
        (f"Thread {x.thread_index}", worked(x.thread_index, x.block, x.linear_thread)),
        ("In the grid", whole),
    ]
    return facts(pairs, "Linear index of (x, y, z)")


def _limits_table(x: Launch, o: Occupancy) -> Table:
    hw, limits = x.hardware, x.hardware.threads
    assert limits is not None
    amounts = {
        "warps": (f"{o.warps_per_block}", f"{limits.warps_per_core}"),
        "blocks": ("1", f"{limits.blocks_per_core}"),
        "registers": (
            f"{o.registers_per_warp * o.warps_per_block:,}",
            f"{limits.registers_per_core:,}",
        ),
        "shared": (f"{o.shared_per_block:,} B", f"{hw.shared.capacity:,} B"),
    }
    cells = [[words.limiter(hw, name), *amounts[name], str(n)] for name, n in o.limits.items()]
    return Table(("<Resource", "A block takes", f"Per {hw.core_name}", "Blocks allowed"), cells)


def _remedy(x: Launch, r: Remedy) -> str:
    change = {
        "registers": f"{r.value} registers a thread",
        "shared": f"{r.value:,} B of {x.hardware.shared.name}",
        "threads": f"{r.value} threads a block",
    }
    return f"{change[r.setting]} ({r.occupancy:.0%})"


def _verdict(x: Launch, o: Occupancy) -> list[str]:
    hw = x.hardware
    binding = words.listed(words.limiter(hw, name) for name, n in o.limits.items() if n == o.blocks)
    if o.blocks:
        first = (
            f"{words.counted(o.blocks, 'block')} per {hw.core_name}, limited by {binding}: "
            f"{o.blocks * o.warps_per_block} of {o.warps_per_core} warps, "
            f"{o.fraction:.0%} occupancy."
        )
    else:
        first = f"0 blocks per {hw.core_name}: legal, but one block exceeds the {binding}."
    changes = [_remedy(x, remedy) for remedy in x.remedies]
    return [first, *([f"To raise it: {words.listed(changes, 'or')}."] if changes else [])]


def _gpu_page(x: Launch, o: Occupancy) -> tuple[list[Table], list[str], list[str]]:
    warps = (
        f"{words.counted(o.warps_per_block, 'warp')}, {words.counted(x.idle_lanes, 'idle lane')}"
    )
    pairs = [
        ("Block", f"{_dims(x.block, 'thread')} ({warps})"),
        ("Grid", _dims(x.grid, "block")),
        (
            "In all",
            f"{words.counted(x.threads, 'thread')}, "
            f"{words.counted(x.blocks * o.warps_per_block, 'warp')}",
        ),
        *_coverage(x),
        _waves(x, "block"),
    ]
    given = f"For {x.registers} registers a thread and {x.shared_bytes:,} shared bytes a block."
    return [facts(pairs), _index_table(x), _limits_table(x, o)], _verdict(x, o), [given]


def _npu_page(x: Launch) -> tuple[list[Table], list[str], list[str]]:
    hw, buffer = x.hardware, x.hardware.vector_buffer
    assert buffer is not None
    pairs = [
        ("Block", _dims(x.block, "element")),
        ("Grid", f"{_dims(x.grid, 'program')}, of at most {hw.max_programs:,}"),
        *_coverage(x),
        _waves(x, "program"),
    ]
    cores = f"{hw.cores * hw.vector.per_core} {hw.vector.name}s or {hw.cores} {hw.core_name}s"
    verdict = [
        f"{hw.name} has no warps or occupancy: each of its {cores} runs one program at a time."
    ]
    notes = [
        "Launch one program a core and loop over the blocks inside the kernel.",
        f"The {words.size(buffer.capacity)} {buffer.name} bounds a block; "
        "`hwperf add N --block B` checks it.",
    ]
    return [facts(pairs)], verdict, notes


def _working(x: Launch) -> Working:
    hw, o, limits = x.hardware, x.residency, x.hardware.threads
    w = Working("Launch", cores=hw.cores, per_core=x.slots // hw.cores)
    w.given(**dict(zip(("bx", "by", "bz", "gx", "gy", "gz"), x.block + x.grid, strict=True)))
    w.step("block", "bx * by * bz", x.threads_per_block)
    w.step("grid", "gx * gy * gz", x.blocks)
    if o and limits:
        w.given(
            lanes=limits.warp_size, regs=x.registers, granule=limits.register_granule,
            reg_file=limits.registers_per_core, parts=limits.register_partitions,
            max_warps=limits.warps_per_core, max_blocks=limits.blocks_per_core,
            capacity=(hw.shared.capacity, "B"), allocated=(o.shared_per_block, "B"),
        )  # fmt: skip
        w.step("warps", "ceil(block / lanes)", o.warps_per_block)
        w.step("warp_regs", "ceil(regs * lanes / granule) * granule", o.registers_per_warp)
        formulas = {
            "warps": "floor(max_warps / warps)",
            "blocks": "max_blocks",
            "registers": "floor(parts * floor(reg_file / parts / warp_regs) / warps)",
            "shared": "floor(capacity / allocated)",
        }
        for name, blocks in o.limits.items():
            w.step(f"by_{name}", formulas[name], blocks)
        w.step("per_core", f"min({', '.join(f'by_{name}' for name in o.limits)})", o.blocks)
        w.step("occupancy", "per_core * warps / max_warps", o.fraction, "%")
    if x.waves:
        w.step("waves", "ceil(grid / (cores * per_core))", x.waves)
    return w


def view(x: Launch) -> Report:
    hw = x.hardware
    tables, verdict, notes = _gpu_page(x, x.residency) if x.residency else _npu_page(x)
    if x.problems:
        refusal = f"This launch is refused: {'; '.join(x.problems)}."
        tables, verdict = tables[:1], [refusal, *verdict * hw.is_npu]
    notes += hw.doubts("threads", "shared.capacity", "cores")
    return one_page(
        [_row(x)], Page(f"Launch on {hw.name}", tables, verdict, notes), lambda: [_working(x)]
    )
