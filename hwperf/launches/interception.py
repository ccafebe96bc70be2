"""Steps in between a script and Triton: at each launch, each autotuner's trial and each timer."""

import operator
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from types import ModuleType
from typing import Any
from unittest.mock import patch

import triton.testing
from triton.compiler import CompiledKernel
from triton.runtime import Autotuner

from hwperf.interpreter.programs import Grid
from hwperf.launches.kernel import Kernel

# It gets the kernel, the grid, the arguments, and a function that would make the real launch.
OnLaunch = Callable[[Kernel, Grid, Sequence[Any], Callable[[], None]], None]
_LAUNCHERS_OWN = 6  # arguments between the grid and the kernel's: the stream, hooks and so on


def kernel_of(compiled: Any) -> Kernel:
    """Returns the one `Kernel` of a compiled kernel, which lives no longer than Triton keeps it."""
    kernel: Kernel = vars(compiled).setdefault("hwperf_kernel", Kernel(compiled))
    return kernel


@contextmanager
def intercepting_launches(on_launch: OnLaunch) -> Iterator[None]:
    """Sends every launch to `on_launch`. All of them pass through a compiled kernel's `run`."""

    def run(compiled: Any, *given: Any) -> None:
        compiled._init_handles()
        grid = (operator.index(given[0]), operator.index(given[1]), operator.index(given[2]))
        arguments = given[3 + _LAUNCHERS_OWN :]
        if min(grid) > 0:  # Triton launches nothing for an empty grid
            on_launch(kernel_of(compiled), grid, arguments, lambda: compiled._run(*given))

    def keep(compiled: Any, launcher: Any) -> None:  # Triton 3.2 and 3.3 assign to `run`
        vars(compiled).update(run=launcher, _run=launcher)

    with patch.object(
        CompiledKernel, "run", property(lambda c: partial(run, c), keep), create=True
    ):
        yield


@contextmanager
def watching_autotuners(during_trial: Callable[[Any], Any]) -> Iterator[None]:
    """Runs each trial of a configuration inside the context `during_trial(autotuner)`."""
    bench = Autotuner._bench

    def trial(autotuner: Any, *args: Any, **kwargs: Any) -> Any:
        with during_trial(autotuner):
            return bench(autotuner, *args, **kwargs)

    with patch.object(Autotuner, "_bench", trial):
        yield


@contextmanager
def replacing_timers(timers: Mapping[str, Callable[..., Any]]) -> Iterator[None]:
    """Replaces functions of `triton.testing`, also in modules that have imported them by name."""
    originals = {name: getattr(triton.testing, name) for name in timers}

    def swap(old: Mapping[str, Any], new: Mapping[str, Any]) -> None:
        for module in list(sys.modules.values()):
            names = vars(module) if type(module) is ModuleType else {}
            names.update({name: new[name] for name in old if names.get(name) is old[name]})

    swap(originals, timers)
    try:
        yield
    finally:
        swap(timers, originals)
