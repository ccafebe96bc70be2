"""Finds a spec by its name or path, and merges in the specs that it extends."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from hwperf.basics.errors import InputError, choose_from, errors_at, quoted
from hwperf.basics.files import PathLike, is_file, shipped_folder
from hwperf.basics.groups import distinct
from hwperf.basics.limits import MAX_EXTENDS
from hwperf.basics.messages import _, paragraph, series
from hwperf.basics.numbers import normalise
from hwperf.basics.schema import check_version, validate_file
from hwperf.basics.yamlfile import read_shipped_yaml, read_yaml
from hwperf.hardware.overrides import (
    Changes,
    Data,
    merge_fields,
    with_changes,
    without_outdated_fields,
)
from hwperf.hardware.spec import Hardware

HardwareLike = Hardware | PathLike
DEFAULT_HARDWARE = "H100"
_MEMORY_TOLERANCE = 0.12  # the driver reserves some memory, and ECC on GDDR takes a sixteenth
_BRANDS = re.compile("^(nvidia|tesla|geforce|amd|instinct|huawei|ascend)+")
_LETTERS_AND_NUMBER = re.compile(r"^(\D*)(\d*)")


def _name_key(name: str) -> str:
    return _BRANDS.sub("", re.sub(r"[\s_‐-―-]", "", normalise(name).lower()))


_read_shipped = cache(read_shipped_yaml)


@cache
def _products() -> dict[str, Path]:
    """Maps every shipped chip's name and aliases, in normalised form, to its spec file."""
    return {
        _name_key(name): path
        for path in sorted(shipped_folder().glob("*.yaml"))
        for name in (_read_shipped(path)["name"], *_read_shipped(path).get("aliases", ()))
    }


def _is_shipped_file(path: Path) -> bool:
    return path.parent in (shipped_folder(), shipped_folder() / "architectures")


def _could_mean(written: str, key: str) -> bool:
    """Checks for a likely typo. The number must match: H1OO means H100, but B20 is no B200."""
    from difflib import SequenceMatcher

    written = re.sub(r"(?<=\d)o+", lambda letters: "0" * len(letters[0]), written)
    if sorted(written) == sorted(key):  # the same characters in another order
        return True
    letters, number = _LETTERS_AND_NUMBER.findall(written)[0]
    own_letters, own_number = _LETTERS_AND_NUMBER.findall(key)[0]
    if number:
        return number == own_number and SequenceMatcher(None, letters, own_letters).ratio() > 0.6
    return len(written) > 2 and key.startswith(written)


def _unknown(name: str) -> InputError:
    written, products = _name_key(name)[:100], _products()
    close = [key for key in products if _could_mean(written, key)]
    names = distinct(_read_shipped(products[key])["name"] for key in close or products)
    complaint = _("Unknown hardware {name}.", name=quoted(name))
    if close:
        guess = _("Did you mean {name}?", name=series(names))
        return InputError(paragraph(complaint, guess, _("A path to a spec file works too.")))
    how = _(
        "To add a chip, write a spec file that extends the nearest one (`extends: H100`), give the "
        "figures that differ, and pass its path: see docs/chips.md."
    )
    return InputError(paragraph(complaint, choose_from(names), how))


def _locate(name: str, folder: Path) -> Path:
    """Finds a spec's file. A shipped name wins over a local file, which ./NAME still reaches."""
    key = _name_key(name)
    # Most chips' files are named after them, and trying that first saves reading every spec.
    if key.isalnum() and is_file(own := shipped_folder() / f"{key}.yaml"):
        return own
    if key in _products():
        return _products()[key]
    path = folder / os.path.expanduser(name)  # noqa: PTH111  (Path.expanduser can raise)
    if is_file(path):
        return path
    if name.lower().endswith((".yaml", ".yml")) or os.sep in name:
        raise InputError(_("Cannot read {path}: no such spec file", path=path))
    raise _unknown(name)


def _parent(name: object, child: Path) -> Path:
    if not isinstance(name, str):
        raise InputError(_("expected one name or path")).at("extends").at(child)
    for path in (shipped_folder() / "architectures").glob("*.yaml"):
        if _name_key(path.stem) == _name_key(name):
            return path
    with errors_at(child), errors_at("extends"):
        return _locate(name, child.parent)


def _resolve(path: Path, chain: tuple[Path, ...] = ()) -> Data:
    """Returns a file's fields, laid over the fields of every spec that it extends."""
    if path.resolve() in (earlier.resolve() for earlier in chain):
        cycle = " -> ".join(file.name for file in (*chain, path))
        raise InputError(_("a cycle ({files})", files=cycle)).at("extends").at(chain[0])
    if len(chain) > MAX_EXTENDS:
        message = _("more than {most} files deep", most=MAX_EXTENDS)
        raise InputError(message).at("extends").at(chain[0])
    own = dict(_read_shipped(path) if _is_shipped_file(path) else read_yaml(path))
    check_version(own, path)
    own.setdefault("name", path.stem)
    if "extends" not in own:
        return merge_fields({}, own)
    parent_path = _parent(own.pop("extends"), path)
    parent = _resolve(parent_path, (*chain, path))
    if parent_path.parent == shipped_folder():
        parent["borrows_from"] = parent["name"]
    return merge_fields(without_outdated_fields(parent, own), own)


def _check_borrows_from(hw: Hardware) -> Hardware:
    if hw.borrows_from and _name_key(hw.borrows_from) not in _products():
        raise _unknown(hw.borrows_from).at("borrows_from")
    return hw


def _load_file(path: Path) -> Hardware:
    hw = validate_file(Hardware, _resolve(path), path)
    with errors_at(path):
        return hw if _is_shipped_file(path) else _check_borrows_from(hw)


_load_shipped = cache(_load_file)


def load(hw: HardwareLike = DEFAULT_HARDWARE, set: Changes | None = None) -> Hardware:
    """Loads a chip by its shipped name, or from the path of a spec file.

    `set` changes its fields, as in `{"dram.bandwidth": "6.7TB/s"}` or `["power=350W"]`.
    """
    if set:
        chip = load(hw)
        return _check_borrows_from(with_changes(chip, set, shipped=is_shipped(chip)))
    if isinstance(hw, Hardware):
        return hw
    path = _locate(os.fspath(hw), Path())
    return _load_shipped(path) if path.parent == shipped_folder() else _load_file(path)


def shipped() -> list[Hardware]:
    return [_load_shipped(path) for path in dict.fromkeys(_products().values())]


def relatives(hw: Hardware) -> list[Hardware]:
    """Lists the shipped chips that this chip borrows constants from, nearest first."""
    if hw.borrows_from is None:
        return []
    nearest = load(hw.borrows_from)
    return [nearest, *relatives(nearest)]


def is_shipped(hw: Hardware) -> bool:
    """Checks that this is the shipped chip itself, and not a user's chip of the same name."""
    path = _products().get(_name_key(hw.name))
    if path is None:
        return False
    product = _load_shipped(path)
    if hw.triton:  # this is a copy, made to estimate for another Triton release
        return hw.as_dict() | {"triton": None} == product.as_dict()
    return hw is product


def memory_matches(memory_bytes: int, hw: Hardware) -> bool:
    return abs(memory_bytes / hw.dram.capacity - 1) <= _MEMORY_TOLERANCE


def spec_named(device_name: str, memory_bytes: int) -> Hardware | None:
    """Returns the shipped spec that matches a device's name and memory size, if there is one."""
    # A driver may leave the size out of the name: a 94 GB H100 is just "NVIDIA H100".
    gib = memory_bytes // 2**30
    for name in (device_name, *(f"{device_name} {size}GB" for size in (gib, gib + 1, gib + 2))):
        with suppress(InputError):
            if memory_matches(memory_bytes, named := load(name)):
                return named
    return None
