"""Finds a matmul's sizes among a kernel's arguments and settings, by their conventional names."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from hwperf.basics.errors import InputError, quoted, unknown
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.messages import _, series
from hwperf.basics.numbers import parse_count

Names = Mapping[str, str]  # the kernel's own name for each role, such as {"bm": "TILE_ROWS"}
# The conventional names for each role, in upper case and without underscores.
_KNOWN_NAMES = {
    **{side: (side.upper(), f"SIZE{side.upper()}", f"{side.upper()}SIZE") for side in "mnk"},
    **{
        f"b{side}": tuple(stem + side.upper() for stem in ("BLOCKSIZE", "BLOCK", "B", "TILE"))
        for side in "mnk"
    },
    "group_m": ("GROUPSIZEM", "GROUPM"),
    "split_k": ("SPLITK", "KSPLIT", "NUMKSPLIT", "KSPLITS", "NUMSPLITK"),
}
_ONE_IF_ABSENT = ("group_m", "split_k")


def read_names(names: Names | None) -> Names:
    own = dict(names or {})
    if unknown_roles := sorted(own.keys() - _KNOWN_NAMES.keys()):
        raise unknown("key", unknown_roles[0], _KNOWN_NAMES).at("names")
    return own


def name_for(role: str, values: Mapping[str, Any], names: Names) -> str | None:
    """Returns the name that plays this role, preferring an integer `size_k` to a tensor `K`."""
    matching = [name for name in values if name.upper().replace("_", "") in _KNOWN_NAMES[role]]
    matching.sort(key=lambda name: not isinstance(values[name], Integral))
    return names.get(role) or next(iter(matching), None)


def size_for(role: str, values: Mapping[str, Any], names: Names) -> int:
    name = name_for(role, values, names)
    if name is None and role in _ONE_IF_ABSENT:
        return 1
    if name is None or name not in values:
        message = _(
            "The kernel has no argument {name}. Name the right one with "
            'names={{"{role}": ...}}; it has: {arguments}.',
            name=quoted(name or _KNOWN_NAMES[role][0]),
            role=role,
            arguments=series([name for name in values if name not in ("grid", "warmup")]),
        )
        raise InputError(message)
    value = getattr(values[name], "value", values[name])  # the argument may be a tl.constexpr
    if hasattr(value, "data_ptr"):
        raise InputError(_("The argument {name} is a tensor, and not a size.", name=quoted(name)))
    return parse_count(value, name, MAX_DIMENSION)
