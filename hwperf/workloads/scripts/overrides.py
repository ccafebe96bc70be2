"""Finds the user's own code for a torch operator, which may launch Triton kernels."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch
from weakref import WeakKeyDictionary

import torch
from torch.library import Library

_FOR_THE_CHIP = ("CUDA", "PrivateUse1")  # torch's dispatch keys for a GPU and for an NPU


class Overrides:
    """A library such as FlagGems registers its kernels in place of torch's own for CUDA.

    torch never calls those here, since every tensor is really on the CPU. So they are noted as
    they are registered, and last as long as their `Library`.
    """

    def __init__(self) -> None:
        self._by_library: WeakKeyDictionary[Any, dict[str, Any]] = WeakKeyDictionary()

    @contextmanager
    def watching(self) -> Iterator[None]:
        impl = Library.impl

        def register(
            library: Any, op_name: Any, fn: Any, dispatch_key: str = "", **options: Any
        ) -> None:
            if library.ns != "aten" or (dispatch_key or library.dispatch_key) not in _FOR_THE_CHIP:
                impl(library, op_name, fn, dispatch_key, **options)
                return
            name = op_name if isinstance(op_name, str) else op_name.name()
            keys = [torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)] * options.get(
                "with_keyset", 0
            )
            self._by_library.setdefault(library, {})[name.removeprefix("aten::")] = partial(
                fn, *keys
            )

        with patch.object(Library, "impl", register):
            yield

    def of(self, func: Any) -> Callable[..., Any] | None:
        """Returns what replaces one of torch's operators on the chip, if anything does."""
        name = func.name().removeprefix("aten::")
        alive = (own for library, own in self._by_library.items() if library.m is not None)
        return next((own[name] for own in alive if name in own), None)


def custom_kernel(func: Any) -> Callable[..., Any]:
    """Returns the code of an operator that the user defined, preferring that for CUDA."""
    keys = torch._C.DispatchKey
    key = keys.CUDA if func.has_kernel_for_dispatch_key(keys.CUDA) else keys.CPU
    return partial(func.redispatch, torch._C.DispatchKeySet(key))
