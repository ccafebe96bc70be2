"""Reads the output of nccl-tests and rccl-tests, skipping whatever a launcher printed around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hwperf.basics.errors import InputError, errors_at, quoted
from hwperf.basics.groups import distinct
from hwperf.basics.messages import _, ngettext, one_of
from hwperf.basics.notes import add_note
from hwperf.basics.numbers import normalise
from hwperf.basics.schema import validate
from hwperf.measure.sample import Sample
from hwperf.model.timer import Timer
from hwperf.ops.collective.problem import Collective, CollectiveLibrary
from hwperf.ops.common.measurement import Measurement
from hwperf.ops.common.operation import Log
from hwperf.ops.registry import names_in, parse_op

_LAUNCHER_PREFIX = re.compile(r"^(\[\d+,\d+\]<std\w+>:|\d+:(?= |#))\s*")  # from mpirun or srun
_HEADER = re.compile(r"#? ?(size|bytes) .*algbw busbw")
_NAME = re.compile(r"# ?Collective test (starting|concluded): (\S+?)_perf")
_RANK = re.compile(r"# ?Rank (\d{1,9}) (?:Group (\d+) )?Pid \d+ on (\S+) device \d+ \[\S*\] ?(.*)")
_ROW_START = re.compile(r"\d+ \d+ [a-z]")
_ROW = re.compile(
    r"(?P<size>\d{1,18}) \d+ [a-z]\w* (?:(?P<redop>[a-z]+) )?(?:(?P<root>-?\d+) )?"
    r"(?P<time>{n}) (?P<algbw>\d+\.\d+) (?P<busbw>\d+\.\d+) (?P<wrong>\S+)"
    r"(?: \S+ \S+ \S+ (?P<in_place_wrong>\S+).*)?".replace("{n}", r"\d+(?:\.\d+)?(?:e\+\d+)?")
)
_ROUNDING_GB_PER_S = 0.005  # the rounding error of a printed bandwidth
_MOST_INFERRED_RANKS = 256


class _Rank(NamedTuple):
    host: str
    device: str


@dataclass
class _Test:
    """The output of one run of one test program, such as all_reduce_perf."""

    name: str | None = None
    ranks: dict[int, _Rank] = field(default_factory=dict)  # only the first group's, if several
    rows: list[tuple[int, re.Match[str]]] = field(default_factory=list)
    broken_rows: int = 0


def _tests(lines: Sequence[str]) -> list[_Test]:
    """Splits the log into tests. A header or a `Rank` line after some rows starts a new one."""
    tests = [_Test()]
    for number, line in enumerate(lines, 1):
        name, rank = _NAME.match(line), _RANK.match(line)
        starts = rank or _HEADER.match(line) or (name and name[1] == "starting")
        if starts and tests[-1].rows:
            tests.append(_Test())
        test = tests[-1]
        if name:
            test.name = name[2].rpartition("/")[2]
        elif rank and rank[2] in (None, "0"):
            test.ranks[int(rank[1])] = _Rank(rank[3], rank[4])
        elif row := _ROW.fullmatch(line):
            test.rows.append((number, row))
        elif _ROW_START.match(line):
            test.broken_rows += 1
    return [test for test in tests if test.rows]


def _possible_ops(row: re.Match[str]) -> list[str]:
    """Lists the collectives that suit a row: whether it reduces, has a root, and ran in place."""
    has_root, reduces = int(row["root"] or -1) >= 0, row["redop"] not in (None, "none")
    if has_root:
        return [] if reduces else ["broadcast"]
    if row["wrong"] != "N/A" and row["in_place_wrong"] == "N/A":
        return ["all-to-all", "p2p"]
    ops = ["all-reduce", "reduce-scatter"] if reduces else ["all-gather"]
    checked = row["wrong"] != "N/A" and row["in_place_wrong"]
    return ops if checked else [*ops, "p2p" if reduces else "all-to-all"]


def _agrees(row: re.Match[str], op: str, ranks: int) -> bool:
    """Tells whether the row's busbw / algbw is the bus factor of this collective and rank count."""
    factor = Collective.model_construct(op=op, bytes=1, ranks=ranks).bus_factor
    algorithm, bus = float(row["algbw"]), float(row["busbw"])
    return abs(factor * algorithm - bus) <= 1.01 * _ROUNDING_GB_PER_S * (1 + factor)


def _what_ran(test: _Test, op: str | None) -> tuple[str, int]:
    """Returns the collective and its ranks: from the log or the user, or else from bandwidths."""
    fastest = max((row for _line, row in test.rows), key=lambda row: float(row["algbw"]))
    if len(test.ranks) == 1:
        raise InputError(_("the test ran on one rank, so nothing was sent"))
    ops = [op] if op else _possible_ops(fastest)
    counts = [len(test.ranks)] if test.ranks else range(2, _MOST_INFERRED_RANKS + 1)
    found = [(name, ranks) for name in ops for ranks in counts if _agrees(fastest, name, ranks)]
    if not found:
        message = _(
            "busbw over algbw does not suit {ops}; check --op, and that no `Rank` line is missing",
            ops=one_of(ops or names_in("collective")),
        )
        raise InputError(message)
    name, ranks = found[0]
    if len({pair[1] for pair in found}) > 1:
        raise InputError(_("the number of ranks is unknown; include the log's `Rank` lines"))
    if len(found) > 1:
        raise InputError(_("this could be {ops}; say which with --op", ops=one_of(dict(found))))
    if not (op and test.ranks):
        add_note(
            _("From busbw over algbw, the log is of {op} on {ranks} ranks.", op=name, ranks=ranks)
        )
    return name, ranks


def _is_right(wrong: str) -> bool | None:
    """Reads the count of wrong values. Old logs print the largest error, which gives None."""
    return int(wrong) == 0 if wrong.isdecimal() and len(wrong) < 20 else None


def _measurements(test: _Test, op: str | None) -> Iterator[Measurement]:
    try:
        op, ranks = _what_ran(test, op)
    except InputError as error:
        raise error.on_line(test.rows[0][0]) from None
    nodes = len({rank.host for rank in test.ranks.values()}) or None
    for line, row in test.rows:
        size, time_s = int(row["size"]), float(row["time"]) / 1e6
        try:
            if size:  # a buffer too small to divide among the ranks is printed as 0
                sample = {
                    "timer": Timer.STREAM,
                    "time_s": time_s,
                    "correct": _is_right(row["wrong"]),
                }
                problem = Collective.of(op, (size, ranks), None, nodes=nodes)
                yield Measurement(problem, CollectiveLibrary(), validate(Sample, sample))
        except InputError as error:
            raise error.on_line(line) from None


def _read(tests: Sequence[_Test], given_op: str | None) -> Iterator[Measurement]:
    for test in tests:
        try:
            named = test.name and parse_op(test.name, among="collective")
        except InputError:
            name = quoted(test.name)
            add_note(_("Left out the test of {name}, which is not modelled.", name=name))
            continue
        if named and given_op not in (None, named):
            add_note(_("The log names its collective, {op}, so --op was not used.", op=named))
        yield from _measurements(test, named or given_op)
    if broken := sum(test.broken_rows for test in tests):
        note = ngettext(
            "Left out {count:,} row that other output broke up.",
            "Left out {count:,} rows that other output broke up.",
            broken,
        )
        add_note(note)


def read_log(lines: Sequence[str], source: str, op: str | None) -> Log | None:
    """Returns the out-of-place times of every test, or None if the lines are not such a log."""
    if not any("algbw" in line for line in lines):
        return None
    plain = [_LAUNCHER_PREFIX.sub("", " ".join(normalise(line[:1000]).split())) for line in lines]
    if not any(map(_HEADER.match, plain)):
        return None
    with errors_at(source):
        tests = _tests(plain)
        if not (rows := list(_read(tests, op and parse_op(op, "collective", among="collective")))):
            ops = one_of(names_in("collective"))
            raise InputError(_("the log has no finished row of {ops}", ops=ops))
    devices = (rank.device for test in tests for rank in test.ranks.values())
    return Log(rows, distinct(filter(None, devices)))
