"""Predict what a GPU or NPU can do, and show the arithmetic.

The names in `__all__` are the public API; docs/python.md describes them. Each is imported on
first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hwperf.basics.errors import HwperfError
from hwperf.basics.version import __version__ as __version__

if TYPE_CHECKING:
    from hwperf.api.autotune import prune_configs
    from hwperf.api.bounds import energy, launch, peak, roofline, tile
    from hwperf.api.estimates import add, matmul, matmuls, tune
    from hwperf.api.network import comm, overlap
    from hwperf.hardware.catalogue import load

__all__ = [
    "HwperfError", "add", "comm", "energy", "launch", "load", "matmul", "matmuls", "overlap",
    "peak", "prune_configs", "roofline", "tile", "tune",
]  # fmt: skip

_HOMES = {
    "hardware.catalogue": ("load",),
    "api.bounds": ("energy", "launch", "peak", "roofline", "tile"),
    "api.estimates": ("add", "matmul", "matmuls", "tune"),
    "api.network": ("comm", "overlap"),
    "api.autotune": ("prune_configs",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"hwperf.{home}"), name)
    raise AttributeError(f"module 'hwperf' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
