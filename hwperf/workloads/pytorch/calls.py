"""Describes the operators that a dispatch mode sees, as the calls that the rules can estimate."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import torch

from hwperf.workloads.operators.call import Call, OperatorKind, TensorMeta, dtype_of_width

_FLOATS = {torch.bfloat16: "bf16", torch.float8_e4m3fn: "fp8", torch.float8_e5m2: "fp8"}
_COPIES = ("clone", "_to_copy")
_FILLS = ("zeros", "ones", "full", "arange", "rand", "randn", "randint", "eye", "linspace")
_NO_KERNEL = ("_unsafe_view", "lift_fresh", "scalar_tensor", "set_", "resize_")


def describe(arg: Any) -> Any:
    if isinstance(arg, torch.Tensor):
        dtype = _FLOATS.get(arg.dtype) or dtype_of_width(arg.element_size())
        return TensorMeta(tuple(arg.shape), arg.stride(), dtype)
    if isinstance(arg, list | tuple):
        return tuple(map(describe, arg))
    return arg if isinstance(arg, int) else None  # a float affects no kernel's time


@cache
def _kind(func: Any) -> OperatorKind:
    overloads = (func.overloadpacket.__name__.removesuffix("_"), func._overloadname)
    functional = getattr(getattr(torch.ops.aten, overloads[0], None), overloads[1], func)
    if torch.Tag.pointwise in (*func.tags, *functional.tags):
        return OperatorKind.POINTWISE
    return OperatorKind.REDUCTION if torch.Tag.reduction in func.tags else OperatorKind.OTHER


@cache
def is_composite(func: Any) -> bool:
    """Returns whether an operator is made of other operators, and has no kernel itself."""
    has_kernel = partial(torch._C._dispatch_has_kernel_for_dispatch_key, func.name())
    keys = torch._C.DispatchKey
    return has_kernel(keys.CompositeImplicitAutograd) and not has_kernel(keys.CPU)


def describe_call(func: Any, args: Any, kwargs: Any, results: Sequence[torch.Tensor]) -> Call:
    """Describes a call as a profiler would: a clone is a copy, and a new tensor is a fill."""
    name, arguments, outputs = func.overloadpacket.__name__, describe(args), describe(results)
    if name in _COPIES:
        return Call("copy_", (outputs[0], arguments[0]))
    if name.removeprefix("new_").removesuffix("_like") in _FILLS:
        return Call("fill_", outputs)
    backend = torch.backends.cudnn.conv if "conv" in name else torch.backends.cuda.matmul
    return Call(name, arguments, _kind(func), backend.fp32_precision == "tf32", outputs)


def launches_nothing(func: Any) -> bool:
    """Returns whether an operator only makes a view, or allocates."""
    name = func.overloadpacket.__name__
    is_view = func.is_view or torch.Tag.inplace_view in func.tags
    return is_view or name in _NO_KERNEL or "empty" in name
