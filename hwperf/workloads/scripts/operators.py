"""Runs torch's own operators for a script: at once if they are small, and otherwise later."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from hwperf.hardware.parts import UnitKind
from hwperf.workloads.operators.call import Call
from hwperf.workloads.operators.dispatch import problems_of
from hwperf.workloads.pytorch.calls import describe_call, is_composite, launches_nothing
from hwperf.workloads.pytorch.small_tensors import tensors_in
from hwperf.workloads.scripts.deferred import Deferred, Step, Storage
from hwperf.workloads.scripts.outputs import Outputs
from hwperf.workloads.scripts.placement import Placement, storages_in

_SMALL = 1 << 18  # elements; an operator on no more than this runs at once
_ELEMENT_S, _FLOP_S = 5e-9, 2e-11  # roughly what a laptop needs
_PRODUCTS = ("mm", "bmm", "addmm", "baddbmm", "mv", "dot", "convolution")
_BLANK = ("empty", "zeros")


class _View(NamedTuple):
    """Where a tensor lies in its storage."""

    dtype: torch.dtype
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def of(cls, t: torch.Tensor) -> "_View":
        return cls(t.dtype, t.storage_offset(), tuple(t.shape), t.stride())

    def on(self, storage: Storage) -> torch.Tensor:
        return torch.empty(0, dtype=self.dtype, device="cpu").set_(storage, *self[1:])


def _on_meta(t: torch.Tensor) -> torch.Tensor:
    return torch.empty_strided(t.shape, t.stride(), dtype=t.dtype, device="meta")


def _compute(func: Any, args: Any, kwargs: Any) -> Any:
    """Runs an operator. Products of 16-bit floats are made in fp32, which a CPU does far faster."""
    tensors = tensors_in(args)
    if (
        func.overloadpacket.__name__ not in _PRODUCTS
        or kwargs.get("out") is not None
        or func._overloadname != "default"
        or tensors[0].dtype not in (torch.float16, torch.bfloat16)
        or len({t.dtype for t in tensors}) > 1
    ):
        return func(*args, **kwargs)
    return func(*tree_map_only(torch.Tensor, torch.Tensor.float, args), **kwargs).to(
        tensors[0].dtype
    )


def _mutated(func: Any, args: Any, kwargs: Any) -> list[torch.Tensor]:
    given = dict(zip((each.name for each in func._schema.arguments), args, strict=False)) | kwargs
    written = (a.name for a in func._schema.arguments if a.alias_info and a.alias_info.is_write)
    return tensors_in([given.get(name) for name in written])


def _replay(
    func: Any, inputs: Any, views: Sequence[_View], seed: int | None, outputs: Sequence[Storage]
) -> None:
    """Runs an operator that was put off, and copies its results into the tensors that stood for them."""
    with torch.random.fork_rng(devices=[], device_type="cpu"):
        torch.default_generator.manual_seed(seed or 0)
        results = tensors_in(_compute(func, *inputs))
    for view, storage, result in zip(views, outputs, results, strict=False):
        view.on(storage).copy_(result)


class Operators(TorchDispatchMode):  # type: ignore[misc]
    """A dispatch mode: torch passes it every operator, after autograd has run."""

    def __init__(
        self,
        placement: Placement,
        deferred: Deferred,
        outputs: Outputs,
        most_s: float,
        on_call: Callable[[Call], None],
    ) -> None:
        super().__init__()
        self.placement, self.deferred, self.outputs = placement, deferred, outputs
        self.most_s, self.on_call = most_s, on_call

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, keys = kwargs or {}, torch._C.DispatchKey
        if func.namespace not in ("aten", "prims") and tensors_in(args):
            # A custom operator is the user's own code, and may launch Triton kernels.
            key = keys.CUDA if func.has_kernel_for_dispatch_key(keys.CUDA) else keys.CPU
            with self, self.placement:
                return func.redispatch(torch._C.DispatchKeySet(key), *args, **kwargs)
        with torch._C.DisableTorchFunction():
            if is_composite(func):  # autograd decomposes these, but not under inference_mode
                with self:
                    return func.decompose(*args, **kwargs)
            result = (
                func(*args, **kwargs) if launches_nothing(func) else self._run(func, args, kwargs)
            )
            if func.overloadpacket.__name__.removeprefix("new_").startswith(_BLANK):
                self.outputs.add_blank(storages_in(result))
            return result

    def _run(self, func: Any, args: Any, kwargs: Any) -> Any:
        placement, mutated = self.placement, _mutated(func, args, kwargs)
        reads, writes = storages_in((args, kwargs)), storages_in(mutated)
        self.outputs.forget(writes)
        on_chip = (
            placement.is_on_chip(mutated or args)
            if mutated or placement.on_chip is None
            else placement.on_chip
        )
        if func.overloadpacket.__name__.endswith(
            "_like"
        ) or func.overloadpacket.__name__.startswith("new_"):
            reads = []  # these use only their input's shape
        earlier = self.deferred.before(reads, writes)
        sizes = [t.numel() for t in tensors_in(args)] or [
            math.prod(a) for a in args if isinstance(a, list)
        ]
        is_slow = bool(earlier) or max(sizes, default=0) > _SMALL
        result = self._put_off(func, args, kwargs, reads) if on_chip and is_slow else None
        if result is None:
            self.deferred.run(earlier, self.most_s)
            result = _compute(func, args, kwargs)
        if on_chip and (results := tensors_in(result) or mutated):
            if all(
                storage not in placement.host
                for storage in storages_in([t for t in tensors_in(args) if t.dim()])
            ):
                self.on_call(describe_call(func, args, kwargs, results))
        return result

    def _put_off(self, func: Any, args: Any, kwargs: Any, reads: Sequence[Storage]) -> Any:
        """Returns tensors that will be filled later, or None if their shapes depend on values."""
        mutated, name = _mutated(func, args, kwargs), func.overloadpacket.__name__
        # A batch norm updates its statistics without saying so, and a generator moves on.
        if "batch_norm" in name or kwargs.get("generator") or any(not t.numel() for t in mutated):
            return None
        try:
            shapes_args, shapes_kwargs = tree_map_only(torch.Tensor, _on_meta, (args, kwargs))
            if any(argument.name == "device" for argument in func._schema.arguments):
                shapes_kwargs["device"] = torch.device("meta")
            shapes = func(*shapes_args, **shapes_kwargs)
        except (NotImplementedError, RuntimeError, TypeError):
            return None
        if not tensors_in(shapes) or (mutated and len(mutated) != len(tensors_in(shapes))):
            return None
        own = iter(mutated)

        def allocate(t: torch.Tensor) -> torch.Tensor:
            return next(own) if mutated else torch.empty_strided(t.shape, t.stride(), dtype=t.dtype)

        def keep(t: torch.Tensor) -> torch.Tensor:
            """The host's tensors can change unseen. The chip's are kept as they lie, without autograd."""
            is_host = t.untyped_storage() in self.placement.host
            return t.clone() if is_host else _View.of(t).on(t.untyped_storage())

        result = tree_map_only(torch.Tensor, allocate, shapes)
        results = tensors_in(result)
        problems = problems_of(describe_call(func, args, kwargs, results))
        flops = sum(p.cost().flops for p in problems if p.UNIT is UnitKind.MATRIX)
        computing_s = (
            max(t.numel() for t in tensors_in((args, result))) * _ELEMENT_S + flops * _FLOP_S
        )
        is_random = torch.Tag.nondeterministic_seeded in func.tags
        seed = int(torch.randint(1 << 62, ())) if is_random else None
        views = [] if mutated else [_View.of(t) for t in results]
        run = partial(_replay, func, tree_map_only(torch.Tensor, keep, (args, kwargs)), views, seed)
        self.deferred.add(Step(f"torch.{name}", reads, storages_in(results), computing_s, run), 0)
        return result
