"""Compiles for an Ascend NPU as far as that goes without its toolkit, with any Triton."""

import dataclasses
from functools import cache
from typing import Any

import triton
from triton.backends.compiler import GPUTarget

_ASCEND_OPTIONS = ("multibuffer", "unit_flag", "sync_solver", "auto_blockify_size")
_LIKE_AN_NPU = GPUTarget("cuda", 89, 32)  # its TTIR has every dtype, and only plain pointers


@cache
def npu_backend() -> Any:
    """Returns a backend that stops at TTIR. The rest of Ascend's compiler needs CANN."""
    installed = triton.backends.backends.get("ascend") or triton.backends.backends["nvidia"]
    is_ascend = "ascend" in triton.backends.backends

    class UpToTtir(installed.compiler):  # type: ignore[misc,name-defined]
        supports_target = staticmethod(lambda target: target.backend == "npu")

        def __init__(self, target: GPUTarget) -> None:
            self.__dict__ = vars(installed.compiler(target if is_ascend else _LIKE_AN_NPU))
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


def needs_triton_ascend(error: Exception) -> bool:
    """Tells whether a script may have failed only because this Triton is an ordinary one."""
    is_missing = isinstance(error, ImportError | AttributeError) and "triton" in str(error)
    is_refused = isinstance(error, triton.CompilationError)
    return (is_missing or is_refused) and "ascend" not in triton.backends.backends
