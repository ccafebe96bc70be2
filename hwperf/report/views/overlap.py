"""`overlap`."""

from hwperf.model.overlap import Overlap, Span
from hwperf.report import words
from hwperf.report.document import Report, Row, facts
from hwperf.report.views import comm
from hwperf.report.views.common import Page, Table, one_page
from hwperf.report.working import Working

LANES = {"cores": ("compute", "wait"), "link": ("transfer", "notify")}
SHOWN_RANKS = 4
_MARKS = {"compute": "#", "wait": ".", "transfer": "=", "notify": "|"}
_COLUMNS = 64


def primitives(x: Overlap) -> dict[str, str]:
    """A pointer from symm_at reaches only the same node; beyond it, a put does the work."""
    return {
        "compute": "matmul tiles",
        "wait": "wait + consume_token",
        "transfer": "SHMEM put (extern_call)" if x.scope == "inter_node" else "symm_at copy",
        "notify": f"notify ({x.scope})",
    }


def _row(x: Overlap) -> Row:
    p, c, plan = x.matmul.problem, x.comm.collective, x.plan
    return {
        "hardware": x.hardware.name, "pattern": x.pattern, "m": p.m, "n": p.n, "k": p.k,
        "dtype": p.dtype, "ranks": c.ranks, "nodes": c.nodes, "bytes": c.bytes,
        "compute_time_s": x.compute_time_s, "comm_time_s": x.comm_time_s,
        "serial_time_s": x.serial_time_s, "time_s": x.time_s, "exposed_time_s": x.exposed_time_s,
        "speedup": x.speedup, "chunks": plan.chunks, "comm_cores": plan.comm_cores,
        "scope": x.scope,
    }  # fmt: skip


def _lane(x: Overlap, rank: int, spans: list[Span]) -> str:
    """A transfer is drawn with its peer's last digit, or with = where it goes to every rank."""
    line = [" "] * _COLUMNS
    for span in spans:
        start, end = (round(_COLUMNS * t / x.time_s) for t in (span.start_s, span.end_s))
        peer = x.peer(rank, span.chunk or 0) if span.kind == "transfer" else None
        if span.kind == "notify" and x.plan.chunks <= _COLUMNS // 4:
            start = max(0, min(start, end - 1))
        line[start:end] = (_MARKS[span.kind] if peer is None else str(peer % 10)) * (end - start)
    return "".join(line)


def _timeline(x: Overlap) -> list[str]:
    ranks, names = x.comm.collective.ranks, primitives(x)
    lines = [f"{'Timeline':<14}0{words.seconds(x.time_s):>{_COLUMNS - 1}}"]
    for rank in range(min(ranks, SHOWN_RANKS)):
        for lane, kinds in LANES.items():
            label = f"rank {rank}" if lane == "cores" else ""
            spans = [span for span in x.plan.spans if span.kind in kinds]
            lines.append(f"{label:<7}{lane:<7}{_lane(x, rank, spans)}")
    sent = "=" if x.peer(0, 0) is None else "0-9"
    peer = "with every rank" if sent == "=" else "with that rank"
    return [
        *lines,
        *[f"... and {ranks - SHOWN_RANKS:,} more, alike"] * (ranks > SHOWN_RANKS),
        f"# {names['compute']}   . {names['wait']}",
        f"{sent} {names['transfer']} {peer}   | {names['notify']}",
    ]


def _verdict(x: Overlap) -> list[str]:
    plan = x.plan
    if x.speedup <= 1:
        return [
            f"Overlap loses: it takes {words.seconds(x.time_s - x.serial_time_s)} longer than "
            "running the two in turn. Its barrier, its signals and the cores that it takes cost "
            "more than it hides."
        ]
    hidden = min(1.0, (x.serial_time_s - x.time_s) / min(x.comm_time_s, x.compute_time_s))
    link_s = plan.chunks * (plan.transfer_s + plan.notify_s)
    limit = "the link" if link_s > plan.compute_s else "the matmul"
    return [
        f"Overlap gains {x.speedup:.2f}x, hiding {hidden:.0%} of the shorter phase; "
        f"{limit} sets the pace."
    ]


def _working(x: Overlap) -> Working:
    plan = x.plan
    w = Working(
        x.pattern, compute=(x.compute_time_s, "s"), comm=(x.comm_time_s, "s"), chunks=plan.chunks,
        transfer=(plan.transfer_s, "s"), notify=(plan.notify_s, "s"), tiles=(plan.compute_s, "s"),
        barrier=(min(span.start_s for span in plan.spans), "s"),
        waits=(sum(s.end_s - s.start_s for s in plan.spans if s.kind == "wait"), "s"),
    )  # fmt: skip
    w.step("serial", "compute + comm", x.serial_time_s, "s")
    link_s = sum(s.end_s - s.start_s for s in plan.spans if s.kind in LANES["link"])
    w.step("link_busy", "chunks * (transfer + notify)", link_s, "s")
    w.step("overlapped", "barrier + tiles + waits", x.time_s, "s")
    w.step("exposed", "overlapped - compute", x.exposed_time_s, "s")
    w.step("speedup", "serial / overlapped", x.speedup)
    return w


def view(x: Overlap) -> Report:
    hw, p, c, plan = x.hardware, x.matmul.problem, x.comm.collective, x.plan
    source = "measured" if x.comm_measured else x.comm.route.algorithm
    copiers = (
        f"{hw.vector.name}s"
        if hw.is_npu and not plan.comm_cores
        else words.counted(plan.comm_cores, hw.core_name)
    )
    pairs = [
        ("Compute alone", words.seconds(x.compute_time_s)),
        (
            "Communication alone",
            f"{words.seconds(x.comm_time_s)} ({c.op} of {words.size(c.bytes)}, {source})",
        ),
        ("Serial", words.seconds(x.serial_time_s)),
        (
            "Overlapped",
            f"{words.seconds(x.time_s)} ({words.counted(plan.chunks, 'chunk')}; {copiers} copy)",
        ),
        ("Exposed communication", words.seconds(x.exposed_time_s)),
    ]
    near = sorted(
        x.alternatives,
        key=lambda other: abs(other.chunks / plan.chunks - plan.chunks / other.chunks),
    )
    shown = sorted(
        {o.chunks: o for o in (x.alternatives[0], *near[:4], x.alternatives[-1])}.items()
    )
    counts = Table(
        ["<Chunks", *(str(n) for n, _ in shown)],
        [["Time", *(words.seconds(o.time_s) for _, o in shown)]],
    )
    notes = [
        "The pipeline has no fitted constant, and was compared only with published runs.",
        words.trust(hw, x.matmul.constants, p.timer),
        *comm.notes(x.comm),
    ]
    title = f"{x.pattern} {p} {p.dtype} on {comm.where(x.comm)}"
    page = Page(
        title, [facts(pairs), *[counts] * (len(shown) > 1)], _verdict(x), notes, _timeline(x)
    )
    names = primitives(x)
    timeline = [
        {"rank": rank, "kind": s.kind, "primitive": names[s.kind], "chunk": s.chunk}
        | {
            "peer": None if s.chunk is None else x.peer(rank, s.chunk),
            "start_s": s.start_s,
            "end_s": s.end_s,
        }
        for rank in range(min(c.ranks, SHOWN_RANKS))
        for s in plan.spans
    ]
    return one_page([_row(x)], page, lambda: [_working(x)], timeline=timeline)
