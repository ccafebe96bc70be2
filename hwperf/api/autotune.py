"""The hook for `triton.autotune(prune_configs_by=...)`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hwperf.api.arguments import read_layout, read_timer
from hwperf.basics.errors import InputError, quoted, unknown
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.messages import _, paragraph, series
from hwperf.basics.numerals import parse_count
from hwperf.calculators.tile.config import TileConfig, tile_config
from hwperf.evaluate.borrowing import lookup_for
from hwperf.evaluate.calibration import CalibrationLike, open_calibration
from hwperf.hardware.catalogue import DEFAULT_HARDWARE, HardwareLike, load
from hwperf.hardware.schema import Hardware
from hwperf.ops.estimating import estimate_cases
from hwperf.ops.matmul.problem import Matmul, kernel_with
from hwperf.ops.problem import Case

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
    message = _(
        "The kernel has no argument {name}. Name the right one with "
        'prune_configs(names={{"{role}": ...}}); it has: {arguments}.',
        name=quoted(name or _USUAL[role][0]),
        role=role,
        arguments=series(values),
    )
    raise InputError(message)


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
        raise InputError(paragraph(str(error), _("Pass it as prune_configs(hw=...)."))) from None


def _dtype_of(hw: Hardware, tensor: Any) -> str:
    dtype = hw.matmul_dtype(getattr(tensor, "dtype", None))
    return hw.fp32_dot_dtype if dtype == "fp32" else dtype


def prune_configs(
    *,
    top: int = 5,
    hw: HardwareLike | None = None,
    dtype: object = None,
    layout: str = "nn",
    timer: str = "cold",
    names: Mapping[str, str] | None = None,
    calibration: CalibrationLike = None,
) -> dict[str, Callable[..., list[Any]]]:
    """A value for `prune_configs_by` that keeps a matmul kernel's `top` fastest configurations.

    Those that do not fit are dropped. The chip and the dtype default to those of the kernel's first
    tensor. `names` maps m, n, k, bm, bn, bk and group_m to the kernel's own argument names, where
    they are not the usual ones.
    """
    own, count = dict(names or {}), parse_count(top, "top", MAX_DIMENSION)
    if strangers := sorted(own.keys() - _USUAL.keys()):
        raise unknown("key", strangers[0], _USUAL).at("names")
    given, constants = None if hw is None else load(hw), open_calibration(calibration)
    b_layout, timed_by = read_layout(layout), read_timer(timer)

    def prune(configs: Sequence[Any], named_args: Mapping[str, Any], **kwargs: Any) -> list[Any]:
        arguments = {**named_args, **kwargs}
        tensor = _first_tensor(arguments)
        chip = given or _chip_of(tensor)
        element = _dtype_of(chip, tensor) if dtype is None else chip.supported(dtype)
        sizes = [_find(side, arguments, own) or 1 for side in "mnk"]
        problem = Matmul.of("matmul", sizes, element, layout=b_layout)
        cases = [Case(problem, kernel_with(_tile(c, arguments, own)), timed_by) for c in configs]
        estimates = estimate_cases(chip, cases, lookup_for(chip, constants))
        ranked = sorted((e.time_s, index) for index, e in enumerate(estimates) if e.time_s)
        if not ranked:
            raise InputError(
                _(
                    "None of the {count} configurations fits {chip}",
                    count=len(configs),
                    chip=chip.name,
                )
            )
        return [configs[index] for _time_s, index in ranked[:count]]

    return {"early_config_prune": prune}
