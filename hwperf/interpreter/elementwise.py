"""The operations that work element by element: arithmetic, conversions and libdevice."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from hwperf.interpreter.dtypes import (
    as_tensor,
    from_bits,
    rounded,
    stored_as,
    to_bits,
    towards_zero,
    unsigned,
)
from hwperf.ir.ttir import Operation
from hwperf.model.arrays import Array

Function = Callable[..., Any]


def _on_unsigned(function: Function) -> Function:
    return lambda *values: function(*map(unsigned, values))


def _by_torch(function: Function) -> Function:
    return lambda *values: np.asarray(function(*map(as_tensor, values)))


def _divide_towards_zero(a: Array, b: Array) -> Array:
    return np.asarray((a - np.fmod(a, b)) // b)


def _high_half_of_product(a: Array, b: Array) -> Array:
    wide = np.uint64 if a.itemsize < 8 else object
    return np.asarray((a.astype(wide) * b.astype(wide)) >> (8 * a.itemsize)).astype(a.dtype)


def _count_ones(values: Array) -> Array:
    return np.asarray(sum(values >> bit & 1 for bit in range(8 * values.itemsize)))


def _leading_zeros(values: Array) -> Array:
    return np.asarray(sum(values >> bit == 0 for bit in range(8 * values.itemsize)))


def _fma(a: Array, b: Array, c: Array) -> Array:
    return np.asarray(a.astype(float) * b + c)


def _named(module: Any, names: str) -> dict[str, Function]:
    return {name: getattr(module, name) for name in names.split()}


# These go by the names of C's math library, which the `math` dialect and libdevice both use.
_MATH: dict[str, Function] = {
    **_named(np, "exp exp2 expm1 log log2 log10 log1p sqrt cbrt sin cos tan sinh cosh tanh abs"),
    **_named(np, "floor ceil trunc rint fmod fmax fmin hypot copysign nextafter ldexp fabs"),
    **_named(np, "isnan isinf isfinite signbit"),
    **{
        f"a{name}": getattr(np, f"arc{name}")
        for name in ["sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh"]
    },
    **{
        name: _by_torch(getattr(torch.special, other or name))
        for name, _is, other in (
            each.partition("=")
            for each in [
                "erf",
                "erfc",
                "erfcx",
                "erfinv",
                "lgamma=gammaln",
                "normcdf=ndtr",
                "normcdfinv=ndtri",
                "i0",
                "i1",
                "cyl_bessel_i0=i0",
                "cyl_bessel_i1=i1",
                "j0=bessel_j0",
                "j1=bessel_j1",
                "y0=bessel_y0",
                "y1=bessel_y1",
            ]
        )
    },
    **dict.fromkeys(("pow", "powi", "pown"), np.float_power),
    **dict.fromkeys(("nearbyint", "llrint"), np.rint),
    **dict.fromkeys(
        ("round", "llround"), lambda x: np.trunc(x + np.copysign(0.5, x.astype(float)))
    ),
    **dict.fromkeys(("div", "divide", "dividef"), np.divide),
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "absi": np.abs,
    "finite": np.isfinite,
    "fma": _fma,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "rcbrt": lambda x: 1 / np.cbrt(x),
    "rcp": np.reciprocal,
    "ex2": np.exp2,
    "lg2": np.log2,
    "exp10": lambda x: 10**x,
    "sinpi": lambda x: np.sin(np.pi * x.astype(float)),
    "cospi": lambda x: np.cos(np.pi * x.astype(float)),
    "erfcinv": lambda x: _MATH["erfinv"](1 - x.astype(float)),
    "tgamma": lambda x: (
        np.exp(_MATH["lgamma"](x.astype(float))) * np.where(x < 0, np.sign(np.sin(np.pi * x)), 1)
    ),
    "remainder": lambda x, y: x - y * np.rint(x.astype(float) / y),
    "fdim": lambda x, y: np.maximum(x - y, 0),
    "saturate": lambda x: np.clip(x, 0, 1),
    "scalbn": np.ldexp,
    "logb": lambda x: np.floor(np.log2(np.abs(x.astype(float)))),
    "ilogb": lambda x: np.frexp(x)[1] - 1,
    "popc": _on_unsigned(_count_ones),
    "clz": _on_unsigned(_leading_zeros),
    "ffs": _on_unsigned(lambda x: np.where(x, _count_ones(x ^ (x - 1)), 0)),
    "umulhi": _on_unsigned(_high_half_of_product),
}
_ROUNDINGS = {"rn": np.rint, "rz": np.trunc, "rd": np.floor, "ru": np.ceil}
_ARITHMETIC: dict[str, Function] = {
    **dict.fromkeys(("addi", "addf"), np.add),
    **dict.fromkeys(("subi", "subf"), np.subtract),
    **dict.fromkeys(("muli", "mulf"), np.multiply),
    **dict.fromkeys(("divf", "precise_divf"), np.divide),
    **dict.fromkeys(("remsi", "remf"), np.fmod),
    **dict.fromkeys(("maxsi", "maximumf"), np.maximum),
    **dict.fromkeys(("minsi", "minimumf"), np.minimum),
    **dict.fromkeys(("extf", "truncf", "fp_to_fp"), np.asarray),
    "fptosi": np.nan_to_num,
    "fptoui": lambda x: np.maximum(x, 0).astype(np.uint64),
    **dict.fromkeys(("int_to_ptr", "ptr_to_int"), np.asarray),
    **dict.fromkeys(("extui", "uitofp"), unsigned),
    **dict.fromkeys(("extsi", "sitofp"), lambda x: -x.astype("i1") if x.dtype == bool else x),
    "maxnumf": np.fmax,
    "minnumf": np.fmin,
    "negf": np.negative,
    "divsi": _divide_towards_zero,
    "divui": _on_unsigned(np.floor_divide),
    "remui": _on_unsigned(np.remainder),
    "maxui": _on_unsigned(np.maximum),
    "minui": _on_unsigned(np.minimum),
    "mulhiui": _on_unsigned(_high_half_of_product),
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "shli": np.left_shift,
    "shrsi": np.right_shift,
    "shrui": _on_unsigned(np.right_shift),
    "precise_sqrt": np.sqrt,
    "clampf": lambda x, low, high: np.fmin(np.fmax(x, low), high),
}
_COMPARISONS = {
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}


def _comparison(operation: Operation) -> Function:
    """For integers a leading `u` means unsigned. For floats it means true if either is NaN."""
    kind, compare = operation.keyword[:-2], _COMPARISONS[operation.keyword[-2:]]
    if operation.name == "arith.cmpi":
        return _on_unsigned(compare) if kind == "u" else compare
    return lambda a, b: np.where(np.isnan(a) | np.isnan(b), kind == "u", compare(a, b))


def _bitcast(operation: Operation) -> Function:
    source, target = operation.operands[0].element, operation.results[0].element
    return lambda x: from_bits(to_bits(x, source).view(stored_as(target)), target)


def _libdevice(operation: Operation) -> Function | None:
    """Finds a function like `__nv_fast_expf`, `__nv_fdiv_rn` or `__ocml_exp_f32` in `_MATH`."""
    name = re.sub(
        r"^__(nv|ocml|triton_hip|hmf)_(fast_)?|_[fi]\d\d$", "", operation.attribute("symbol")
    )
    if "_as_" in name:
        return _bitcast(operation)
    if converts := re.fullmatch(r"(u?)(float|double|int|ll)2\w+?_(r[nzdu])", name):
        if operation.results[0].is_float:
            return unsigned if converts[1] else np.asarray
        to_integer = _ARITHMETIC["fptoui" if "2u" in name else "fptosi"]
        return lambda x: to_integer(_ROUNDINGS[converts[3]](x))
    name = re.sub(r"^[fd]?(?=(add|sub|mul|div|rcp|sqrt|rsqrt)_r)|_r[nzdu]$", "", name)
    return _MATH.get(name) or _MATH.get(re.sub(r"(f|d|ll)$", "", name))


def _inline_assembly(operation: Operation) -> Function | None:
    """Knows only single instructions of PTX like `tanh.approx.f32 $0, $1;`."""
    single = re.match(
        r'\s*"(?:\s|\\0A)*(\w+)\.approx(\.ftz)?\.f32 \$0, ?\$1;(?:\s|\\0A)*"', operation.text
    )
    return _MATH.get(single[1]) if single else None


def _unrounded(operation: Operation) -> Function | None:
    dialect, _dot, name = operation.name.partition(".")
    if dialect == "math":
        return _MATH.get(name) or _MATH.get(name.removesuffix("f"))
    if name == "trunci":
        return (lambda x: x & 1) if operation.results[0].element == "i1" else np.asarray
    if name == "addi" and operation.results[0].element == "i1":
        return np.bitwise_xor
    if name == "fptosi" and operation.results[0].element == "i32":  # a GPU saturates
        return lambda x: np.clip(np.nan_to_num(x).astype(float), -(2**31), 2**31 - 1)
    if name == "clampf" and operation.attribute("propagateNan") == "all":
        return np.clip
    if operation.attribute("rounding") == "rtz":
        return partial(towards_zero, element=operation.results[0].element)
    builders = {
        "cmpi": _comparison,
        "cmpf": _comparison,
        "bitcast": _bitcast,
        "extern_elementwise": _libdevice,
        "elementwise_inline_asm": _inline_assembly,
    }
    return builders[name](operation) if name in builders else _ARITHMETIC.get(name)


def elementwise_function(operation: Operation) -> Function | None:
    """Returns the function that computes this operation, or None if it is not known here."""
    if not operation.results:
        return None
    result = operation.results[0]
    if operation.name == "arith.select":
        return select
    if operation.name == "tt.addptr":
        return partial(_add_to_pointer, result.element_bytes)
    if result.is_pointer:  # a cast, which leaves the address as it is
        return np.asarray
    function = _unrounded(operation)
    return function and (lambda *values: rounded(function(*values), result.element))


def select(condition: Array, if_true: Array, if_false: Array) -> Array:
    """The condition may be one scalar for each program."""
    extra_axes = (1,) * (if_true.ndim - condition.ndim)
    return np.where(condition.reshape(condition.shape + extra_axes), if_true, if_false)


def _add_to_pointer(element_bytes: int, addresses: Array, offsets: Array) -> Array:
    return np.asarray(addresses + offsets.astype(np.int64) * element_bytes)
