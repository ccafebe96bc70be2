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

_COUNTS_OF_MEMORY = (
    "memory_allocated",
    "max_memory_allocated",
    "memory_reserved",
    "max_memory_reserved",
)
_WITHOUT_EFFECT = ("reset_peak_memory_stats", "reset_max_memory_allocated", "set_rng_state")


class _AnyGenerator(type):
    """Makes a class whose generators, for any device, are the CPU's."""

    def __call__(cls, device: Any = None) -> Any:
        return torch._C.Generator()

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, torch._C.Generator)


def _uncounted(*args: Any, **kwargs: Any) -> int:
    add_note(_("The script was told that no memory is in use. `hwperf.profile` counts it."))
    return 0


def _uncompiled(function: Any = None, **options: Any) -> Any:
    add_note(_("torch.compile was skipped, so its code was timed as separate operators."))
    return (lambda later: later) if function is None else function


def _no_graphs(*args: Any, **kwargs: Any) -> None:
    raise RunError(_("hwperf cannot follow CUDA graphs. triton.testing.do_bench_cudagraph works."))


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
def pretend_accelerator(hw: Hardware, event: type, source: str) -> Iterator[None]:
    """Makes torch say that it has `hw`, under the name `cuda`.

    `torch.npu` and `torch_npu` are there too if the chip is an NPU or the script's `source` names
    them. They are not always there, because libraries that find them take their path for Ascend.
    """
    functions: dict[str, Any] = cuda_queries(hw) | {
        **dict.fromkeys(("is_available", "is_initialized"), lambda: True),
        **dict.fromkeys(("manual_seed", "manual_seed_all"), torch.default_generator.manual_seed),
        **dict.fromkeys(_COUNTS_OF_MEMORY, _uncounted),
        **dict.fromkeys(_WITHOUT_EFFECT, lambda *args, **kwargs: None),
        **dict.fromkeys(("CUDAGraph", "graph"), _no_graphs),
        "get_rng_state": lambda device=None: torch.get_rng_state(),
        "default_generators": (torch.default_generator,),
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
        _as_modules(modules if has_npu else {}),
    ):
        yield
