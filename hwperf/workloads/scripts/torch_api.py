"""Stands in for `torch.cuda`, `torch.npu` and `torch_npu` while a script runs."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import torch

from hwperf.basics.errors import RunError
from hwperf.basics.messages import _
from hwperf.basics.notes import add_note
from hwperf.hardware.parts import ChipKind
from hwperf.hardware.spec import Hardware
from hwperf.workloads.pytorch.cuda_queries import cuda_queries
from hwperf.workloads.scripts.chip_state import Memory, PhiloxState


class _AnyGenerator(type):
    """Makes a class whose generators, for any device, are the CPU's."""

    def __call__(cls, device: Any = None) -> Any:
        return torch._C.Generator()

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, torch._C.Generator)


def _without_the_profiler() -> Any:
    """Leaves torch's profiler with the CPU alone, as it would otherwise look for a real GPU."""
    start = torch.profiler.profile.__init__

    def on_the_cpu(profiler: Any, *args: Any, **options: Any) -> None:
        add_note(_("torch.profiler saw only this computer's CPU, and says nothing about the chip."))
        start(profiler, *args, **options | {"activities": [torch.profiler.ProfilerActivity.CPU]})

    return patch.object(torch.profiler.profile, "__init__", on_the_cpu)


def _uncompiled(function: Any = None, **options: Any) -> Any:
    add_note(_("torch.compile was skipped, so its code was timed as separate operators."))
    return (lambda later: later) if function is None else function


class _NoGraph:
    """Stands in for CUDA's graphs. It is a class, because libraries name it in annotations."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        message = _("hwperf cannot follow CUDA graphs. triton.testing.do_bench_cudagraph works.")
        raise RunError(message)


@contextmanager
def _as_modules(modules: dict[str, Any]) -> Iterator[None]:
    """Unlike `patch.dict`, this keeps the modules that are imported meanwhile."""
    before = {name: sys.modules[name] for name in modules if name in sys.modules}
    sys.modules.update(modules)
    try:
        yield
    finally:
        for name in modules:
            del sys.modules[name]
        sys.modules.update(before)


@contextmanager
def pretend_accelerator(hw: Hardware, event: type, memory: Memory, source: str) -> Iterator[None]:
    """Makes torch say that it has `hw`, under the name `cuda`.

    `torch.npu` and `torch_npu` are there too if the chip is an NPU or the script's `source` names
    them. They are not always there, because libraries that find them take their path for Ascend.
    """
    generator = PhiloxState()
    functions: dict[str, Any] = cuda_queries(hw) | {
        **dict.fromkeys(("is_available", "is_initialized"), lambda: True),
        **dict.fromkeys(("manual_seed", "manual_seed_all"), generator.manual_seed),
        **dict.fromkeys(("memory_allocated", "memory_reserved"), memory.allocated),
        **dict.fromkeys(("max_memory_allocated", "max_memory_reserved"), memory.peak),
        **dict.fromkeys(
            ("reset_peak_memory_stats", "reset_max_memory_allocated"), memory.reset_peak
        ),
        **dict.fromkeys(("CUDAGraph", "graph"), _NoGraph),
        "get_rng_state": generator.get_state,
        "set_rng_state": generator.set_state,
        "initial_seed": generator.initial_seed,
        "default_generators": (generator,),
        "device_count": lambda: 1,
        "Event": event,
    }
    ranges: dict[str, Any] = {
        "range_push": lambda name: 0,
        "range_pop": lambda: 0,
        "range": lambda name: nullcontext(),
    }
    torch_npu = module_from_spec(ModuleSpec("torch_npu", None, is_package=True))
    vars(torch_npu).update(npu=torch.cuda, __version__=torch.__version__)
    modules = {"torch_npu": torch_npu, "torch_npu.npu": torch.cuda}
    modules["torch_npu.contrib"] = SimpleNamespace(transfer_to_npu=None)
    has_npu = hw.kind is ChipKind.NPU or re.search(r"\btorch[._]npu\b", source)
    npu = {"npu": torch.cuda} if has_npu else {}
    is_amd = str(hw.target).startswith("gfx")
    with (
        patch.multiple(torch.cuda, create=True, **functions),
        patch.multiple(torch.cuda.nvtx, **ranges),
        patch.multiple(
            torch,
            create=True,
            Generator=_AnyGenerator("Generator", (), {}),
            compile=_uncompiled,
            **npu,
        ),
        patch.multiple(
            torch.version, cuda=None if is_amd else "12.8", hip="6.4" if is_amd else None
        ),
        patch.multiple(
            torch.cuda.memory,
            create=True,
            **{name: f for name, f in functions.items() if "memory" in name},
        ),
        _without_the_profiler(),
        _as_modules(modules if has_npu else {}),
    ):
        yield
