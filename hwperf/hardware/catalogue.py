"""Finding a spec by name or path, and resolving what it extends."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from hwperf.basics.errors import InputError, choose_from, quoted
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
_BRANDS = re.compile("^(nvidia|tesla|geforce|amd|instinct|huawei|ascend)+")
_MODEL = re.compile(r"^(\D*)(\d*)")


def _name_key(name: str) -> str:
    return _BRANDS.sub("", re.sub(r"[\s_‐-―-]", "", normalise(name).lower()))


_read_shipped = cache(read_shipped_yaml)


@cache
def _products() -> dict[str, Path]:
    """Every shipped name and alias, as a key, with its file."""
    return {
        _name_key(name): path
        for path in sorted(shipped_folder().glob("*.yaml"))
        for name in (_read_shipped(path)["name"], *_read_shipped(path).get("aliases", ()))
    }


def _is_shipped(path: Path) -> bool:
    return path.parent in (shipped_folder(), shipped_folder() / "architectures")


def _could_mean(written: str, key: str) -> bool:
    """A chip's number is its identity: a B20 is no misspelt B200, but an H1OO is an H100."""
    from difflib import SequenceMatcher

    written = re.sub(r"(?<=\d)o+", lambda letters: "0" * len(letters[0]), written)
    if sorted(written) == sorted(key):  # two characters swapped
        return True
    (letters, number), (own_letters, own_number) = (_MODEL.findall(x)[0] for x in (written, key))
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
    """A shipped name wins over a file of that name, which is then reached as ./NAME."""
    key = _name_key(name)
    # Most names are their file's, which saves reading every spec.
    if key.isalnum() and is_file(own := shipped_folder() / f"{key}.yaml"):
        return own
    if key in _products():
        return _products()[key]
    path = folder / os.path.expanduser(name)  # noqa: PTH111  (never raises, unlike Path's)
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
    try:
        return _locate(name, child.parent)
    except InputError as error:
        raise error.at("extends").at(child) from None


def _resolve(path: Path, chain: tuple[Path, ...] = ()) -> Data:
    """A file's fields laid over those of everything that it extends."""
    if path.resolve() in (earlier.resolve() for earlier in chain):
        cycle = " -> ".join(file.name for file in (*chain, path))
        raise InputError(_("a cycle ({files})", files=cycle)).at("extends").at(chain[0])
    if len(chain) > MAX_EXTENDS:
        message = _("more than {most} files deep", most=MAX_EXTENDS)
        raise InputError(message).at("extends").at(chain[0])
    own = dict(_read_shipped(path) if _is_shipped(path) else read_yaml(path))
    check_version(own, path)
    own.setdefault("name", path.stem)
    if "extends" not in own:
        return merge_fields({}, own)
    parent_path = _parent(own.pop("extends"), path)
    parent = _resolve(parent_path, (*chain, path))
    if parent_path.parent == shipped_folder():
        parent["borrows_from"] = parent["name"]
    return merge_fields(without_outdated_fields(parent, own), own)


def _with_known_lender(hw: Hardware) -> Hardware:
    if hw.borrows_from and _name_key(hw.borrows_from) not in _products():
        raise _unknown(hw.borrows_from).at("borrows_from")
    return hw


def _load_file(path: Path) -> Hardware:
    hw = validate_file(Hardware, _resolve(path), path)
    try:
        return hw if _is_shipped(path) else _with_known_lender(hw)
    except InputError as error:
        raise error.at(path) from None


_load_shipped = cache(_load_file)


def load(hw: HardwareLike = DEFAULT_HARDWARE, set: Changes | None = None) -> Hardware:
    """A chip, by a shipped name or the path of a spec file.

    `set` changes its fields, as in `{"dram.bandwidth": "6.7TB/s"}` or `["power=350W"]`.
    """
    if set:
        chip = load(hw)
        return _with_known_lender(with_changes(chip, set, shipped=is_shipped(chip)))
    if isinstance(hw, Hardware):
        return hw
    path = _locate(os.fspath(hw), Path())
    return _load_shipped(path) if path.parent == shipped_folder() else _load_file(path)


def shipped() -> list[Hardware]:
    return [_load_shipped(path) for path in dict.fromkeys(_products().values())]


def relatives(hw: Hardware) -> list[Hardware]:
    """The shipped chips that it borrows constants from, nearest first."""
    if hw.borrows_from is None:
        return []
    lender = load(hw.borrows_from)
    return [lender, *relatives(lender)]


def is_shipped(hw: Hardware) -> bool:
    """Whether this is the product itself, rather than a user's chip of the same name."""
    path = _products().get(_name_key(hw.name))
    if path is None:
        return False
    product = _load_shipped(path)
    if hw.triton:  # a copy, made to price another release's kernels
        return hw.as_dict() | {"triton": None} == product.as_dict()
    return hw is product


_MEMORY_TOLERANCE = 0.12  # the driver keeps some for itself, and ECC on GDDR a sixteenth


def has_its_memory(memory_bytes: int, hw: Hardware) -> bool:
    return abs(memory_bytes / hw.dram.capacity - 1) <= _MEMORY_TOLERANCE


def spec_named(device_name: str, memory_bytes: int) -> Hardware | None:
    """The shipped spec of that exact name and memory."""
    # A driver may leave the size out of the name: a 94 GB H100 is just "NVIDIA H100".
    gib = memory_bytes // 2**30
    for name in (device_name, *(f"{device_name} {size}GB" for size in (gib, gib + 1, gib + 2))):
        with suppress(InputError):
            if has_its_memory(memory_bytes, named := load(name)):
                return named
    return None
