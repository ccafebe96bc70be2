"""Elementwise operations on two vectors. Each file here is a `measure --kernel` of that name.

A file defines `op`, the arithmetic in Triton; `with_torch`, the same in torch; and `TORCH_ARRAYS`
and `TORCH_LAUNCHES`, the array passes and launches that torch needs for it.
"""

import pkgutil

NAMES = tuple(module.name for module in pkgutil.iter_modules(__path__))
