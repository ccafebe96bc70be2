"""Predict what a GPU or NPU can do, and show the arithmetic.

The names in `__all__` are the public API; docs/python.md describes them. Each is imported on
first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hwperf.basics.errors import HwperfError
from hwperf.basics.version import __version__ as __version__

_HOMES = {
    "api.autotune": ("autotune", "prune_configs"),
    "api.bounds": ("attention_tile", "energy", "launch", "peak", "roofline", "tile"),
    "api.estimates": ("add", "estimate", "matmul", "matmuls", "tune"),
    "api.models": ("llm", "profile", "profile_trace"),
    "api.network": ("comm", "overlap"),
    "api.operations": (
        "attention",
        "conv",
        "elementwise",
        "experts",
        "layernorm",
        "reduction",
        "rmsnorm",
        "softmax",
    ),
    "calculators.energy.model": ("InstructionEnergy",),
    "calculators.launch.model": ("Launch",),
    "calculators.peak.model": ("Peak",),
    "calculators.roofline.model": ("Roofline",),
    "calculators.tile.attention": ("AttentionTileAnalysis",),
    "calculators.tile.config": ("TileConfig",),
    "calculators.tile.model": ("TileAnalysis",),
    "hardware.catalogue": ("load",),
    "hardware.schema": ("Hardware",),
    "ops.collective.model": ("CommEstimate",),
    "ops.elementwise.model": ("ElementwiseEstimate",),
    "ops.estimate": ("Estimate",),
    "ops.matmul.model": ("MatmulEstimate",),
    "ops.overlap.model": ("Overlap",),
    "report.result": ("Results",),
    "workloads.llm.model": ("LlmEstimate",),
    "workloads.pytorch.model": ("Profile",),
    "workloads.trace.model": ("TraceProfile",),
}

if TYPE_CHECKING:  # a type checker sees only these, and so refuses any other name
    from hwperf.api.autotune import autotune, prune_configs
    from hwperf.api.bounds import attention_tile, energy, launch, peak, roofline, tile
    from hwperf.api.estimates import add, estimate, matmul, matmuls, tune
    from hwperf.api.models import llm, profile, profile_trace
    from hwperf.api.network import comm, overlap
    from hwperf.api.operations import (
        attention,
        conv,
        elementwise,
        experts,
        layernorm,
        reduction,
        rmsnorm,
        softmax,
    )
    from hwperf.calculators.energy.model import InstructionEnergy
    from hwperf.calculators.launch.model import Launch
    from hwperf.calculators.peak.model import Peak
    from hwperf.calculators.roofline.model import Roofline
    from hwperf.calculators.tile.attention import AttentionTileAnalysis
    from hwperf.calculators.tile.config import TileConfig
    from hwperf.calculators.tile.model import TileAnalysis
    from hwperf.hardware.catalogue import load
    from hwperf.hardware.schema import Hardware
    from hwperf.ops.collective.model import CommEstimate
    from hwperf.ops.elementwise.model import ElementwiseEstimate
    from hwperf.ops.estimate import Estimate
    from hwperf.ops.matmul.model import MatmulEstimate
    from hwperf.ops.overlap.model import Overlap
    from hwperf.report.result import Results
    from hwperf.workloads.llm.model import LlmEstimate
    from hwperf.workloads.pytorch.model import Profile
    from hwperf.workloads.trace.model import TraceProfile
else:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"hwperf.{home}"), name)
        raise AttributeError(f"module 'hwperf' has no attribute {name!r}")


__all__ = [
    "AttentionTileAnalysis",
    "CommEstimate",
    "ElementwiseEstimate",
    "Estimate",
    "Hardware",
    "HwperfError",
    "InstructionEnergy",
    "Launch",
    "LlmEstimate",
    "MatmulEstimate",
    "Overlap",
    "Peak",
    "Profile",
    "Results",
    "Roofline",
    "TileAnalysis",
    "TileConfig",
    "TraceProfile",
    "add",
    "attention",
    "attention_tile",
    "autotune",
    "comm",
    "conv",
    "elementwise",
    "energy",
    "estimate",
    "experts",
    "launch",
    "layernorm",
    "llm",
    "load",
    "matmul",
    "matmuls",
    "overlap",
    "peak",
    "profile",
    "profile_trace",
    "prune_configs",
    "reduction",
    "rmsnorm",
    "roofline",
    "softmax",
    "tile",
    "tune",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
