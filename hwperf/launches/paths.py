"""How often a warp runs each machine instruction.

The interpreter knows how often each line of source ran. Machine code differs from the source: the
compiler unrolls loops, and adds slow paths for rare inputs, such as the sine of a huge number. So
`Paths` matches the two kinds of loop by their lines, and then decides each branch. Here the
source's loop on line 7 makes 8 trips, and line 9 runs in a quarter of the programs:

    0  LDG           line 8    These four are a span. It has two loads where the source has one,
    1  LDG           line 8    so it was unrolled twice, and each instruction runs 4 times.
    2  IADD3         line 7
    3  @P0 BRA to 0  line 7
    4  @P1 BRA to 6  line 9    This branch skips instruction 5,
    5  STG           line 9    whose chance is that of its line: 0.25.
    6  EXIT
"""

import re
import statistics
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from hwperf.basics.groups import grouped
from hwperf.ir.machine_code import Instruction, Pipe, Place
from hwperf.ir.ttir import Block, Operation, walk
from hwperf.launches.kernel import Kernel

Runs = Mapping[Block, float]  # how often a program runs each block of the IR, on average
_EXITS = ("EXIT", "RET", "s_endpgm")
# This matches an instruction that adds a constant to a register, like `VIADD R8, R8, 0x4`.
_COUNTING = re.compile(r"(?:U?IADD3|VIADD|s_add_i32)\S* (\w+),.*?\b\1\b[^,]*, (-?(?:0x\w+|\d+))")
_USUAL_UNROLLING, _MOST_UNROLLING = 4, 64
_FAR_BUSIER = 4  # times as many runs


def place_of(operation: Operation) -> Place | None:
    line = operation.frames[0].line if operation.frames else None
    return line and Place(Path(line.file).name, line.number)


class Paths:
    """A span is a range of instructions that a backward branch repeats."""

    def __init__(self, kernel: Kernel, code: Sequence[Instruction], runs: Runs) -> None:
        self.kernel, self.code, self.runs = kernel, code, runs
        inside = list(walk(kernel.flow.body))
        loops = [(block, op) for block, op in inside if op.name in ("scf.for", "scf.while")]
        self.loops = grouped(loops, lambda pair: place_of(pair[1]))
        self.loop_around = {
            place_of(op): place_of(loop)
            for _outer, loop in loops
            for _block, op in walk(loop.regions[-1])
        }
        self.line_runs: dict[Place | None, float] = {}
        for block, operation in inside:
            combining = (
                walk(operation.regions[0]) if operation.name in ("tt.reduce", "tt.scan") else ()
            )
            for place in map(place_of, (operation, *(inner for _block, inner in combining))):
                self.line_runs[place] = max(self.line_runs.get(place, 0), runs.get(block, 0))

    def _trips(self, place: Place | None) -> tuple[float, float]:
        """Returns how often a program starts the source's loop on this line, and all its trips."""
        entries = sum(self.runs.get(block, 0) for block, _loop in self.loops[place])
        return entries, sum(
            self.runs.get(loop.regions[0][0], 0) for _block, loop in self.loops[place]
        )

    def _loop(self, span: range) -> Operation:
        """Returns the source's loop that a span was compiled from."""
        _block, loop = self.loops[self.spans[span]][0]
        return loop

    def _loop_body(self, span: range) -> Block:
        return self._loop(span).regions[0][0]

    def _leaves(self, index: int) -> bool:
        return self.code[index].name.startswith(_EXITS) and not self.code[index].is_conditional

    @cached_property
    def spans(self) -> dict[range, Place | None]:
        """The spans, longest first, each with the line of its loop; None if the source has none.

        Two nested loops can be merged into one, which is then the one that holds the dot.
        """
        ends = {
            i.target: at + 1
            for at, i in enumerate(self.code)
            if i.target is not None and i.target <= at
        }
        spans = sorted(map(range, ends, ends.values()), key=len, reverse=True)
        spans = [span for span in spans if len(span) > 1 and not any(map(self._leaves, span))]
        innermost, found = {index: span for span in spans for index in span}, {}
        for span in spans:
            own = [self.code[index] for index in reversed(span) if innermost[index] is span]
            headers = [each.place for each in own if each.place in self.loops]
            dots = [self.loop_around.get(each.place) for each in own if each.pipe is Pipe.MATRIX]
            found[span] = next(filter(None, [*dots, *headers])) if headers else None
        return found

    @cached_property
    def span_at(self) -> dict[int, range]:
        """The innermost span around each instruction, among those that the source has too."""
        return {index: span for span, place in self.spans.items() if place for index in span}

    def _is_slow_path(self, skipped: range) -> bool:
        """Tells whether skipped code calls a routine, or has a loop that the source does not."""
        index = skipped.start
        while index in skipped:
            each = self.code[index]
            if each.name.startswith("CALL"):
                return True
            if each.target is not None and each.target <= index:
                return each.target in skipped and self.span_at.get(index) is self.span_at.get(
                    skipped.start - 1
                )
            index = each.target if each.target is not None and each.target in skipped else index + 1
        return False

    def _is_dead_end(self, skipped: range) -> bool:
        """Tells whether skipped code jumps past a far busier loop, as it does for no trips."""
        last = self.code[skipped.stop - 1]
        end = len(self.code) if last.name.startswith(_EXITS) else last.target or 0
        if last.is_conditional or not any(
            span.start in range(skipped.stop, end) for span in self.spans
        ):
            return False
        sides = (skipped, range(skipped.stop, end))
        own, other = (
            sum(self.line_runs.get(self.code[i].place, 0) for i in side) for side in sides
        )
        return other > _FAR_BUSIER * own

    def _left_over_trips(self, skipped: range, around: range | None) -> float | None:
        """Returns the chance of code that makes the trips which an unrolled loop left over.

        Such code follows the loop and has its lines. Each branch there guards about two trips.
        """
        if any(self.span_at.get(index) is not around for index in skipped):
            return None
        places = [self.code[index].place for index in skipped]
        loop = statistics.mode([self.loop_around.get(place) for place in places] or [None])
        running = self.spans[around] if around else None
        follows = any(s.stop < skipped.start for s, place in self.spans.items() if place == loop)
        if not loop or not follows or loop in (running, self.loop_around.get(running)):
            return None
        entries, trips = self._trips(loop)
        return trips / (entries or 1) % _USUAL_UNROLLING / 2

    def _chance(self, skipped: range) -> float:
        """Returns the chance that skipped code runs, in one trip of the loop around it."""
        around = self.span_at.get(skipped.start - 1)
        if (left_over := self._left_over_trips(skipped, around)) is not None:
            return left_over
        places = [self.code[index].place for index in skipped if self.span_at.get(index) is around]
        trips = self.runs.get(self._loop_body(around), 0) if around else 1
        known = [self.line_runs[place] for place in places if place in self.line_runs]
        return statistics.median_high(known) / trips if known and trips else 1

    def _reach(self) -> list[float]:
        """Returns the chance that a warp reaches each instruction, going once round each loop."""
        reach = [1.0] + [0.0] * len(self.code)
        # The compiler puts rare cases aside, after the end. A routine there ends with a RET.
        last_exit = max(
            (at for at, each in enumerate(self.code) if each.name.startswith(("EXIT", "s_endpgm"))),
            default=len(self.code),
        )
        for index, each in enumerate(self.code):
            leaves = each.name.startswith(_EXITS)
            target, staying = len(self.code) if leaves else each.target or 0, reach[index]
            is_aside = each.is_conditional and last_exit < target < len(self.code)
            if staying and target > index and not is_aside:
                skipped = range(index + 1, target)
                if not each.is_conditional or (not leaves and self._is_slow_path(skipped)):
                    staying = 0
                elif (chance := self._chance(skipped)) < staying:
                    staying = chance
                elif self._is_dead_end(skipped):
                    staying = 0
                reach[target] += reach[index] - staying
            reach[index + 1] += staying
        return reach

    def _unrolling(self, span: range) -> int:
        """Returns how many trips of the source's loop are made by one trip of the span.

        The number of its loads and stores tells, or else the step of its counter.
        """
        own = [self.code[index] for index in span if self.span_at[index] is span]
        loop, layouts = self._loop(span), self.kernel.layouts
        body = self._loop_body(span).operations
        if accesses := sum(layouts[op].instructions for op in body if op in layouts):
            return max(
                1, sum(each.pipe in (Pipe.GLOBAL, Pipe.ASYNC_COPY) for each in own) // accesses
            )
        if loop.name != "scf.for" or any(each.pipe is Pipe.MATRIX for each in own):
            return 1
        step = self.kernel.flow.producers.get(loop.operands[2])
        size = int(step.keyword) if step and step.name == "arith.constant" else 1
        for each in own:
            if each.place == place_of(loop) and (counting := _COUNTING.match(each.text)):
                added = abs((int(counting[2], 0) + 2**31) % 2**32 - 2**31)
                times = added // size if added % size == 0 else added
                if 0 < times <= _MOST_UNROLLING:
                    return times
        return 1

    def _span_runs(self, spans: Sequence[range]) -> dict[range, float]:
        """Shares the trips of each loop in the source among its spans, the most unrolled first."""
        runs: dict[range, float] = {}
        for place, copies in grouped(spans, self.spans.get).items():
            entries, trips = self._trips(place)
            for times, alike in sorted(grouped(copies, self._unrolling).items(), reverse=True):
                done = trips / entries // times * entries if times > 1 and entries else trips
                runs |= dict.fromkeys(alike, done / len(alike))
                trips -= done * times
        return runs

    def executions(self) -> list[float]:
        """Returns how often one warp runs each instruction."""
        reach = self._reach()
        spans = [
            span for span, place in self.spans.items() if place and any(reach[i] for i in span)
        ]
        runs, counts = self._span_runs(spans), reach[:-1]
        for span in spans:
            top = max(reach[index] for index in span)
            for index in span:
                counts[index] = runs[span] * reach[index] / top
        return counts
