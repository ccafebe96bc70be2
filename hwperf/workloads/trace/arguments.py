"""An operator's arguments, from the columns in which the profiler writes them."""

from collections.abc import Mapping
from typing import Any

from hwperf.workloads.operators.call import TensorMeta, dense

_DTYPES = {
    "c10::BFloat16": "bf16",
    "c10::Half": "fp16",
    "float": "fp32",
    "double": "fp64",
    "c10::Float8_e4m3fn": "fp8",
    "c10::Float8_e5m2": "fp8",
    "c10::complex<float>": "fp64",
    "short int": "fp16",
    "int": "fp32",
    "long int": "fp64",
    "long": "fp64",
    **dict.fromkeys(("bool", "signed char", "unsigned char"), "int8"),
}
_WORDS = {"True": True, "False": False}


def _value(text: str) -> Any:
    """Whole numbers, truth values and lists of them. A float changes no kernel's time."""
    if text.startswith("["):
        return tuple(_value(item.strip()) for item in text.strip("[]").split(",") if item)
    return int(text) if text.removeprefix("-").isdecimal() else _WORDS.get(text)


def _array(shape: list[int], strides: list[int] | None, dtype: str) -> TensorMeta:
    """Strides are recorded from torch 2.4 on."""
    sizes = tuple(map(int, shape))
    if strides and len(strides) == len(sizes):
        return TensorMeta(sizes, tuple(map(int, strides)), dtype)
    return dense(sizes, dtype)


def usual_dtype(recorded: Mapping[str, Any]) -> str | None:
    """The narrowest float among the arguments."""
    present = {_DTYPES[name] for name in recorded["Input type"] if name in tuple(_DTYPES)[:3]}
    return min(present, default=None)


def arguments_of(recorded: Mapping[str, Any], list_dtype: str) -> tuple[Any, ...]:
    """The profiler leaves out the dtype of the tensors in a list."""
    types, shapes = recorded["Input type"], recorded["Input Dims"]
    strides = recorded.get("Input Strides") or [None] * len(types)
    texts = recorded.get("Concrete Inputs") or [""] * len(types)
    found: list[Any] = []
    for name, shape, steps, text in zip(types, shapes, strides, texts, strict=True):
        if name in _DTYPES:
            found.append(_array(shape, steps, _DTYPES[name]))
        elif name == "TensorList":
            each = zip(shape, steps or [None] * len(shape), strict=True)
            found.append(tuple(_array(sizes, own, list_dtype) for sizes, own in each))
        else:
            found.append(_value(text))
    return tuple(found)
