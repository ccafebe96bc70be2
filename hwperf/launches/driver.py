"""Takes over Triton's launches, and lets it compile for a chip that this computer does not have."""

import dataclasses
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest.mock import patch

import torch
import triton
import triton.testing
from triton.backends.compiler import GPUTarget
from triton.compiler import CompiledKernel
from triton.runtime import Autotuner, JITFunction, interpreter

from hwperf.basics.errors import RunError
from hwperf.basics.messages import _
from hwperf.hardware.spec import Hardware
from hwperf.interpreter.programs import Grid
from hwperf.launches.kernel import Kernel

# It gets the kernel, the grid, the arguments, and a function that would make the real launch.
OnLaunch = Callable[[Kernel, Grid, Sequence[Any], Callable[[], None]], None]
_LAUNCHERS_OWN = 6  # arguments between the grid and the kernel's: the stream, hooks and so on
_ASCEND_OPTIONS = ("multibuffer", "unit_flag", "sync_solver", "auto_blockify_size")
_FIRST_DEVICE_NUMBER = (
    1000  # Triton keeps compiled kernels by device, so these must be no real one's
)
_LIKE_AN_NPU = GPUTarget("cuda", 89, 32)  # its TTIR has every dtype, and only plain pointers
_targets: list[GPUTarget] = []


def is_interpreting() -> bool:
    """Tells whether Triton was imported with TRITON_INTERPRET=1, which turns its compiler off."""
    return not isinstance(triton.language.sum, JITFunction)


def _device_number(hw: Hardware) -> int:
    if (target := target_of(hw)) not in _targets:
        _targets.append(target)
    return _FIRST_DEVICE_NUMBER + _targets.index(target)


def target_of(hw: Hardware) -> GPUTarget:
    if hw.threads is None:
        return GPUTarget("npu", hw.name.replace(" ", ""), 0)
    if hw.target is None:
        raise RunError(
            _("The spec of {chip} needs a `target`, such as sm_90, to compile for", chip=hw.name)
        )
    if hw.target.startswith("sm_"):
        return GPUTarget("cuda", int(hw.target.removeprefix("sm_")), hw.warp_size)
    return GPUTarget("hip", hw.target, hw.warp_size)


@cache
def _kernel_of(compiled: Any) -> Kernel:
    return Kernel(compiled)


@contextmanager
def intercepting_launches(on_launch: OnLaunch) -> Iterator[None]:
    """Sends every launch to `on_launch`. All of them pass through a compiled kernel's `run`."""

    def run(compiled: Any, *given: Any) -> None:
        compiled._init_handles()
        grid = (int(given[0]), int(given[1]), int(given[2]))
        arguments = given[3 + _LAUNCHERS_OWN :]
        if min(grid) > 0:  # Triton launches nothing for an empty grid
            on_launch(_kernel_of(compiled), grid, arguments, lambda: compiled._run(*given))

    def keep(compiled: Any, launcher: Any) -> None:  # Triton 3.2 and 3.3 assign to `run`
        vars(compiled).update(run=launcher, _run=launcher)

    with patch.object(
        CompiledKernel, "run", property(lambda c: partial(run, c), keep), create=True
    ):
        yield


@contextmanager
def watching_autotuners(during_trial: Callable[[Any], Any]) -> Iterator[None]:
    """Runs each trial of a configuration inside the context that `during_trial(autotuner)` gives."""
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


@contextmanager
def _forgetting_choices() -> Iterator[None]:
    """Keeps choices that were made by prediction out of the autotuners' caches, and off the disk."""
    run, caches = Autotuner.run, dict[Any, dict[Any, Any]]()

    def run_apart(autotuner: Any, *args: Any, **kwargs: Any) -> Any:
        own = {"cache": caches.setdefault(autotuner, {}), "cache_results": False}
        with patch.multiple(autotuner, create=True, **own):
            return run(autotuner, *args, **kwargs)

    with patch.object(Autotuner, "run", run_apart):
        yield


@cache
def _npu_backend() -> Any:
    """Returns a backend that stops at TTIR. The rest of Ascend's compiler needs the CANN toolkit."""
    installed = triton.backends.backends.get("ascend") or triton.backends.backends["nvidia"]
    is_ascend = "ascend" in triton.backends.backends

    class UpToTtir(installed.compiler):  # type: ignore[misc,name-defined]
        supports_target = staticmethod(lambda target: target.backend == "npu")

        def __init__(self, target: GPUTarget) -> None:
            vars(self).update(vars(installed.compiler(target if is_ascend else _LIKE_AN_NPU)))
            self.binary_ext = "nothing"

        def hash(self) -> str:
            return "npu, up to TTIR"

        def parse_options(self, given: dict[str, Any]) -> Any:
            options = super().parse_options(given)
            vars(options).update({name: given[name] for name in _ASCEND_OPTIONS if name in given})
            return options

        def add_stages(self, stages: dict[str, Any], *others: Any) -> None:
            def finish(module: Any, metadata: dict[str, Any]) -> bytes:
                metadata.update(name="kernel", shared=0)
                return b""

            super().add_stages(every := dict[str, Any](), *others)
            stages.update({"ttir": every["ttir"], self.binary_ext: finish})

        def pack_metadata(self, metadata: Any) -> None:
            return None

    return dataclasses.replace(installed, compiler=UpToTtir)


def _properties(hw: Hardware) -> dict[str, int]:
    return {
        "max_shared_mem": hw.shared.per_block,
        "max_num_regs": hw.threads.registers_per_core if hw.threads else 0,
        "multiprocessor_count": hw.cores,
        "warpSize": hw.warp_size,
        "max_threads_per_sm": hw.threads.warps_per_core * hw.warp_size if hw.threads else 0,
        "sm_clock_rate": round(hw.clock / 1e3),
        # Scripts multiply these two and double the result, which gives the spec's bandwidth.
        "mem_clock_rate": round(hw.dram.bandwidth / 2 / 512 / 1e3),
        "mem_bus_width": 8 * 512,
        "num_aicore": hw.cores,
        "num_vectorcore": hw.vector_units,
    }


def _load(compiled: Any) -> None:
    """Stands in for loading a kernel onto the device, which is when Triton learns its registers."""
    code = _kernel_of(compiled).code
    compiled.n_regs, compiled.n_spills = (code.registers, code.local_bytes // 4) if code else (0, 0)


@contextmanager
def stand_in_driver(
    hw: Hardware, do_bench: Callable[..., Any], device: Callable[[], Any]
) -> Iterator[None]:
    """Makes Triton compile for `hw`, and answer questions about it. `device` gives its torch name."""
    if is_interpreting():
        raise RunError(
            _(
                "Triton was imported with TRITON_INTERPRET=1, so it cannot compile. Unset that variable."
            )
        )
    driver = SimpleNamespace(
        get_current_target=partial(target_of, hw),
        get_current_device=partial(_device_number, hw),
        set_current_device=lambda device: None,
        get_current_stream=lambda device=None: 0,
        get_device_capability=lambda device=None: torch.cuda.get_device_capability(),
        get_active_torch_device=device,
        get_device_interface=lambda: torch.cuda,
        get_benchmarker=lambda: do_bench,
        get_empty_cache_for_benchmark=lambda: torch.empty(0),
        clear_cache=lambda cache: None,
        utils=SimpleNamespace(get_device_properties=lambda device=None: _properties(hw)),
    )
    config = sys.modules["triton.runtime.driver"].driver
    backends = {"ascend": _npu_backend()} if hw.threads is None else {}
    with (
        patch.dict(vars(config), active=driver, _active=driver),
        patch.dict(triton.backends.backends, backends),
        patch.object(CompiledKernel, "_init_handles", _load),
        patch.object(interpreter, "InterpretedFunction", JITFunction),  # if a script asks for it
        _forgetting_choices(),
    ):
        yield
