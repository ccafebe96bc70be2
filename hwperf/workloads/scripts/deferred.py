"""Puts off slow work until a value that depends on it is read.

A benchmark fills gigabytes with random numbers, and launches kernels whose results nobody reads.
None of that needs computing. A check does read its result, and then all that the result depends
on is computed, in the order in which it was asked for. So a script never sees a made-up value.
"""

import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch.utils._python_dispatch import _disable_current_modes

Storage = torch.UntypedStorage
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


class Step:
    """Work that was put off. It does not keep its outputs alive, so it can tell when they are gone."""

    def __init__(
        self,
        name: str,
        reads: Iterable[Storage],
        writes: Sequence[Storage],
        computing_s: float,
        run: Callable[[Sequence[Storage]], None],
    ) -> None:
        self.name, self.reads, self.computing_s, self._run = name, set(reads), computing_s, run
        self._outputs = [(weakref.ref(storage), storage.nbytes()) for storage in writes]

    @property
    def writes(self) -> set[Storage]:
        return {
            storage for reference, _size in self._outputs if (storage := reference()) is not None
        }

    def run(self) -> None:
        """Hands the work its outputs, and scratch space in place of any that are gone."""
        with as_plain_torch(), torch.inference_mode():
            alive = ((reference(), size) for reference, size in self._outputs)
            self._run([Storage(size) if storage is None else storage for storage, size in alive])


@dataclass
class Deferred:
    on_slow_work: Callable[[str, float], None]  # it is told of work that the user will wait for

    def __post_init__(self) -> None:
        self.steps: list[Step] = []

    def before(self, reads: Iterable[Storage], writes: Iterable[Storage] = ()) -> list[Step]:
        """Returns the steps that must run before these storages are read and written, in order."""
        written = set(writes)
        touched, found = {*reads, *written}, []
        for step in reversed(self.steps):
            if (own := step.writes) and (own & touched or step.reads & written):
                found.append(step)
                touched |= step.reads | own
                written |= own
        return found[::-1]

    def run(self, steps: Sequence[Step], most_s: float) -> None:
        """Runs the steps, or raises NotComputed if they would take longer than `most_s`."""
        if not steps:
            return
        computing_s = sum(step.computing_s for step in steps)
        slowest = max(steps, key=lambda step: step.computing_s).name
        if computing_s > most_s:
            raise NotComputed(slowest, computing_s)
        self.on_slow_work(slowest, computing_s)
        for step in steps:
            self.steps.remove(step)
            step.run()

    def add(self, step: Step, at_once_s: float = AT_ONCE_S) -> None:
        """Runs the step if that is quick, and otherwise keeps it. Steps that nobody can read go."""
        steps = [*self.before(step.reads, step.writes), step]
        self.steps = [*(earlier for earlier in self.steps if earlier.writes), step]
        if sum(each.computing_s for each in steps) <= at_once_s:
            self.run(steps, at_once_s)
