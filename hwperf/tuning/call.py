"""What can be seen of a kernel before it is compiled: its arguments, configurations and grid."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hwperf.basics.dtypes import DTYPE_BYTES, parse_dtype
from hwperf.basics.errors import InputError
from hwperf.basics.groups import distinct
from hwperf.model.arrays import Array, vector

Settings = Mapping[str, Any]
DEFAULT_OPTIONS = {"num_warps": 4, "num_stages": 3, "num_ctas": 1}
_OPTIONS = (*DEFAULT_OPTIONS, "maxnreg")
_INDEX_BYTES = 4
_LEAST_GRID_EXPONENT = 0.25  # a size with a smaller exponent is taken not to affect the grid


@dataclass(frozen=True)
class Tensor:
    """A tensor argument. `dtype` is None if no matmul uses such a type, as with indices."""

    name: str
    dtype: str | None
    element_bytes: float
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    device: Any

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> float:
        return self.elements * self.element_bytes


def _dtype_of(tensor: Any) -> str | None:
    try:
        return parse_dtype(str(tensor.dtype).replace("uint8", "int8"))
    except InputError:
        return None


def _tensor(name: str, argument: Any) -> Tensor | None:
    """Returns the argument as a Tensor, or None. A descriptor or a cast wraps one as `base`."""
    held = getattr(argument, "base", argument)
    typed = argument if hasattr(argument, "dtype") else held
    if not hasattr(held, "data_ptr") or not hasattr(typed, "dtype"):
        return None
    dtype = _dtype_of(typed)
    return Tensor(
        name=name,
        dtype=dtype,
        element_bytes=DTYPE_BYTES[dtype] if dtype else getattr(held, "itemsize", _INDEX_BYTES),
        shape=tuple(getattr(held, "shape", ())),
        strides=tuple(held.stride()) if hasattr(held, "stride") else (),
        device=getattr(held, "device", None),
    )


def settings_of(config: Any) -> Settings:
    """Merges a `triton.Config`'s keyword arguments and its compiler options into one mapping."""
    options = {name: getattr(config, name, None) for name in _OPTIONS}
    return {**config.kwargs, **{name: v for name, v in options.items() if v is not None}}


def option_of(settings: Settings, name: str) -> int:
    """Returns `num_warps`, `num_stages` or `num_ctas`, with Triton's default if it is not set."""
    return max(1, int(settings.get(name, DEFAULT_OPTIONS[name])))


def is_count(value: object) -> bool:
    return isinstance(value, int) and not isinstance(value, bool) and value > 0


@dataclass(frozen=True)
class KernelCall:
    """A launch: its arguments by name, `grid` among them. Arrays have one entry for each config."""

    arguments: Mapping[str, Any]
    configs: Sequence[Settings]

    @cached_property
    def tensors(self) -> list[Tensor]:
        found = (_tensor(name, argument) for name, argument in self.arguments.items())
        return [tensor for tensor in found if tensor]

    @cached_property
    def setting_names(self) -> list[str]:
        return distinct(name for settings in self.configs for name in settings)

    def option(self, name: str) -> Array:
        return vector(option_of(settings, name) for settings in self.configs)

    @cached_property
    def sizes(self) -> dict[str, Array]:
        """The kernel's own settings that are positive integers in every configuration."""
        return {
            name: vector(settings[name] for settings in self.configs)
            for name in self.setting_names
            if name not in _OPTIONS and all(is_count(one.get(name)) for one in self.configs)
        }

    @cached_property
    def blocks(self) -> Array | None:
        """The blocks in the grid; None if unknown, as when it depends on `triton.heuristics`."""
        grid: Any = self.arguments.get("grid")
        try:
            grids = (
                grid({**self.arguments, **s}) if callable(grid) else grid for s in self.configs
            )
            return vector(max(1, math.prod(one)) for one in grids)
        except Exception:  # if the user's grid function is wrong, the launch will report that
            return None

    @cached_property
    def _grid_exponents(self) -> dict[str, float]:
        """The exponents p of a least-squares fit: blocks = constant * product of size^p."""
        if self.blocks is None or not self.sizes:
            return {}
        logs = np.log2(np.column_stack(list(self.sizes.values())))
        powers = np.linalg.lstsq(logs - logs.mean(axis=0), np.log2(self.blocks), rcond=1e-9)[0]
        return dict(zip(self.sizes, powers, strict=True))

    @property
    def sides(self) -> list[str]:
        """The sizes that shrink the grid as they grow, like BLOCK_M: the output tile's sides."""
        return [name for name, p in self._grid_exponents.items() if p < -_LEAST_GRID_EXPONENT]

    @property
    def splits(self) -> list[str]:
        """The sizes that enlarge the grid as they grow, like SPLIT_K."""
        return [name for name, p in self._grid_exponents.items() if p > _LEAST_GRID_EXPONENT]

    @property
    def depths(self) -> list[str]:
        """The other sizes that are powers of two, like BLOCK_K: the length of a loop's step."""
        return [
            name
            for name, values in self.sizes.items()
            if name not in (*self.sides, *self.splits)
            and not is_order(name)
            and not np.any(np.log2(values) % 1)
        ]

    def product(self, names: Sequence[str]) -> Array:
        return math.prod((self.sizes[name] for name in names), start=np.ones(len(self.configs)))


def is_order(name: str) -> bool:
    """Tells whether a setting, like GROUP_M, only changes the order in which the blocks run."""
    return "GROUP" in name.upper() or "SWIZZLE" in name.upper()
