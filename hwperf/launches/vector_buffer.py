"""How much of an NPU's vector buffer (Ascend's UB) a kernel needs. Read `live_bytes`."""

from collections import defaultdict
from itertools import accumulate

from hwperf.basics.arithmetic import round_up
from hwperf.hardware.spec import Hardware
from hwperf.ir.dataflow import Dataflow
from hwperf.ir.locations import Line
from hwperf.ir.ttir import Operation, Value, walk
from hwperf.launches.kernel import Kernel

_VIEWS = ("tt.broadcast", "tt.expand_dims", "tt.reshape")  # these share their operand's data
_LOOPS = ("scf.for", "scf.while")
_NOT_HELD = ("arith.constant", "tt.splat", "tt.make_range", "tt.dot", "scf.for", *_VIEWS)


class _Lifetimes:
    """When each block is alive. Time is an operation's position in the kernel's text."""

    def __init__(self, flow: Dataflow) -> None:
        self.flow = flow
        self.position = {operation: index for index, operation in enumerate(flow.operations)}
        self.users: dict[Value, list[Operation]] = defaultdict(list)
        for operation in flow.operations:
            for operand in operation.operands:
                self.users[operand].append(operation)

    def last_use(self, value: Value, made: int) -> int:
        """A block that was made before a loop lives until the end of any loop that uses it."""
        users = self.users[value]
        views = (self.last_use(user.results[0], made) for user in users if user.name in _VIEWS)
        last = max([made, *(self.position[user] for user in users), *views])
        loops = (op for op in self.flow.operations[made + 1 : last] if op.name in _LOOPS)
        inside = (op for loop in loops for _block, op in walk(loop.regions[-1]))
        return max([last, *(self.position[op] for op in inside)])

    def is_moved(self, value: Value) -> bool:
        """Tells whether a block is loaded or stored."""
        ends = (self.flow.producers[value], *self.users[value])
        return any(operation in self.flow.accesses for operation in ends)

    def is_held(self, value: Value) -> bool:
        """Tells whether a block lies in the vector buffer, and not with the copy engine or cube."""
        flow, maker = self.flow, self.flow.producers[value]
        is_address = value in flow.steering and maker not in flow.accesses
        feeds_dot = all(user.name in ("tt.dot", "tt.trans") for user in self.users[value])
        has_dot = any(operation.name == "tt.dot" for operation in flow.operations)
        # The cube narrows its sum on the way out.
        leaves_cube = has_dot and maker.name == "arith.truncf" and self.is_moved(value)
        is_elsewhere = is_address or feeds_dot or leaves_cube
        return bool(value.shape) and maker.name not in _NOT_HELD and not is_elsewhere


def live_bytes(kernel: Kernel, hw: Hardware) -> tuple[int, Line]:
    """Returns the most bytes that the vector buffer holds at once, and the line where it does.

        bytes = the sum of the live blocks' sizes, with loaded and stored blocks counted twice

    A block is live from the operation that makes it until its last use. Triton-Ascend gives loads
    and stores two buffers each, unless `multibuffer` is off. The count has not been checked against
    that compiler, which can reuse a buffer in place and can add temporaries of its own.
    """
    flow, lives = kernel.flow, _Lifetimes(kernel.flow)
    copies = 2 if getattr(kernel.compiled.metadata, "multibuffer", True) else 1
    changes = [0] * (len(flow.operations) + 1)
    for value in filter(lives.is_held, flow.producers):
        size = round_up(value.size * value.element_bytes, hw.shared.granule)
        size *= copies if lives.is_moved(value) else 1
        made = lives.position[flow.producers[value]]
        changes[made] += size
        changes[lives.last_use(value, made) + 1] -= size
    held = list(accumulate(changes))
    return max(held), kernel.line_of(flow.operations[held.index(max(held))])
