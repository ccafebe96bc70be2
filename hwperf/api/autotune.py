"""The hook for `triton.autotune(prune_configs_by=...)`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hwperf.api.arguments import read_layout, read_timer
from hwperf.basics.errors import InputError, quoted
from hwperf.basics.files import PathLike
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.numerals import parse_count
from hwperf.calculators.tile.config import TileConfig, tile_config
from hwperf.evaluate.calibration import lookup_for
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, HardwareLike, load
from hwperf.hardware.schema import Hardware
from hwperf.model.config import Matmul
from hwperf.model.matmul import estimate_matmuls

# The usual names of a matmul kernel's arguments, in upper case and without underscores.
_USUAL = {
    **{side: (side.upper(), f"SIZE{side.upper()}", f"{side.upper()}SIZE") for side in "mnk"},
    **{
        f"b{side}": tuple(stem + side.upper() for stem in ("BLOCKSIZE", "BLOCK", "B", "TILE"))
        for side in "mnk"
    },
    "group_m": ("GROUPSIZEM", "GROUPM"),
}


def _find(role: str, values: Mapping[str, Any], names: Mapping[str, str]) -> int | None:
    usual = (name for name in values if name.upper().replace("_", "") in _USUAL[role])
    name = names.get(role) or next(usual, None)
    if name is not None and name in values:
        return parse_count(values[name], name, MAX_DIMENSION)
    if role == "group_m" and name is None:
        return 1  # an ungrouped kernel walks along rows
    raise InputError(
        f"The kernel has no argument {quoted(name or _USUAL[role][0])}. Name the right one with "
        f'prune_configs(names={{"{role}": ...}}); it has: {", ".join(values)}.'
    )


def _tile(config: Any, arguments: Mapping[str, Any], names: Mapping[str, str]) -> TileConfig:
    values = {**config.kwargs, **arguments, **config.kwargs}  # the config's own names come first
    bm, bn, bk, group_m = (_find(role, values, names) for role in ("bm", "bn", "bk", "group_m"))
    assert bm and bn
    return tile_config(
        bm, bn, bk, warps=config.num_warps, stages=config.num_stages, group_m=group_m
    )


def _first_tensor(arguments: Mapping[str, Any]) -> Any:
    """The first operand, whether it is passed as a tensor or inside a tensor descriptor."""
    operands = (getattr(value, "base", value) for value in arguments.values())
    return next((value for value in operands if hasattr(value, "data_ptr")), None)


def _chip_of(tensor: Any) -> Hardware:
    if tensor is None or tensor.device.type == "cpu":
        return load(DEFAULT_HARDWARE)
    from hwperf.measure.device import name_of

    try:
        return load(name_of(tensor.device))
    except InputError as error:
        raise InputError(f"{error} Pass it as prune_configs(hw=...).") from None


def _dtype_of(hw: Hardware, tensor: Any) -> str:
    dtype = hw.matmul_dtype(getattr(tensor, "dtype", None))
    # tl.dot multiplies fp32 as tf32 unless it is told otherwise.
    return "tf32" if dtype == "fp32" and "tf32" in hw.dtypes and not hw.is_npu else dtype


def prune_configs(
    *,
    top: int = 5,
    hw: HardwareLike | None = None,
    dtype: object = None,
    layout: str = "nn",
    timer: str = "cold",
    names: Mapping[str, str] | None = None,
    calibration: PathLike | None = None,
) -> dict[str, Callable[..., list[Any]]]:
    """A value for `prune_configs_by` that keeps a matmul kernel's `top` fastest configurations.

    Those that do not fit are dropped. The chip and the dtype default to those of the kernel's first
    tensor. `names` maps m, n, k, bm, bn, bk and group_m to the kernel's own argument names, where
    they are not the usual ones.
    """
    own, count = dict(names or {}), parse_count(top, "top", MAX_DIMENSION)
    if unknown := sorted(own.keys() - _USUAL.keys()):
        raise InputError(
            f"names: unknown key {quoted(unknown[0])}. Choose from: {', '.join(_USUAL)}."
        )
    given, style = None if hw is None else load(hw), (read_layout(layout), read_timer(timer))

    def prune(configs: Sequence[Any], named_args: Mapping[str, Any], **kwargs: Any) -> list[Any]:
        arguments = {**named_args, **kwargs}
        tensor = _first_tensor(arguments)
        chip = given or _chip_of(tensor)
        element = _dtype_of(chip, tensor) if dtype is None else chip.supported(dtype)
        m, n, k = (_find(side, arguments, own) or 1 for side in "mnk")
        problems = [Matmul(m, n, k, element, *style, _tile(c, arguments, own)) for c in configs]
        estimates = estimate_matmuls(chip, problems, lookup_for(chip, calibration))
        ranked = sorted((e.time_s, index) for index, e in enumerate(estimates) if e.time_s)
        if not ranked:
            raise InputError(f"None of the {len(configs)} configurations fits {chip.name}")
        return [configs[index] for _, index in ranked[:count]]

    return {"early_config_prune": prune}
