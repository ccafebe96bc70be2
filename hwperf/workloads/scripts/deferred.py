"""Puts off slow work until a value that depends on it is read.

A benchmark fills gigabytes with random numbers, and launches kernels whose results nobody reads.
None of that needs computing. A check does read its result, and then all that the result depends
on is computed, in the order in which it was asked for. So a script never sees a made-up value.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import torch
from torch.utils._python_dispatch import _disable_current_modes

from hwperf.launches.call import Storage

AT_ONCE_S = 0.05  # work that takes no longer than this is not put off


class NotComputed(BaseException):
    """A script read a value that would take too long. `except Exception` must not hide that."""

    def __init__(self, slowest: str, computing_s: float) -> None:
        self.slowest, self.computing_s = slowest, computing_s


@contextmanager
def as_plain_torch() -> Iterator[None]:
    """Lets hwperf's own code use torch, unseen by the modes that watch the script."""
    with torch._C.DisableTorchFunction(), _disable_current_modes(), torch._C._DisableAutocast():
        yield


@dataclass(frozen=True, eq=False)
class Step:
    """Work that was put off. It holds storages and no tensors: see `has_tensor`."""

    name: str
    reads: set[Storage]
    writes: set[Storage]
    computing_s: float  # roughly how long it will take
    run: Callable[[], None]


def has_tensor(storage: Storage) -> bool:
    """Tells whether the script can still reach a storage. Its Python object is one of its users."""
    return bool(torch._C._storage_Use_Count(storage._cdata) > 1)


@dataclass
class Deferred:
    on_slow_work: Callable[[str, float], None]  # it is told of the work that is about to run
    steps: list[Step] = field(default_factory=list)

    def before(self, reads: Iterable[Storage], writes: Iterable[Storage] = ()) -> list[Step]:
        """Returns the steps that must run before these storages are read and written, in order."""
        written = set(writes)
        touched, found = {*reads, *written}, []
        for step in reversed(self.steps):
            if step.writes & touched or step.reads & written:
                found.append(step)
                touched |= step.reads | step.writes
                written |= step.writes
        return found[::-1]

    def drop_unreadable(self) -> None:
        """Forgets the steps whose results neither the script nor a later step can read."""
        wanted, kept = set[Storage](), []
        for step in reversed(self.steps):
            if step.writes & wanted or any(map(has_tensor, step.writes)):
                kept.append(step)
                wanted |= step.reads | step.writes
        self.steps = kept[::-1]

    def run(self, steps: Sequence[Step], most_s: float) -> None:
        """Runs the steps, or raises NotComputed if they would take longer than `most_s`."""
        if not steps:
            return
        computing_s = sum(step.computing_s for step in steps)
        slowest = max(steps, key=lambda step: step.computing_s).name
        if computing_s > most_s:
            raise NotComputed(slowest, computing_s)
        self.on_slow_work(slowest, computing_s)
        with as_plain_torch(), torch.inference_mode():
            for step in list(steps):
                self.steps.remove(step)
                step.run()

    def compute(self, reads: Iterable[Storage], writes: Iterable[Storage], most_s: float) -> None:
        """Runs what is needed before these storages can be read and written."""
        self.drop_unreadable()
        self.run(self.before(reads, writes), most_s)

    def add(self, step: Step, at_once_s: float = 0) -> None:
        """Keeps a step for later, or runs it if that takes no longer than `at_once_s`."""
        self.drop_unreadable()
        steps = [*self.before(step.reads, step.writes), step]
        self.steps.append(step)
        if sum(each.computing_s for each in steps) <= at_once_s:
            self.run(steps, at_once_s)
