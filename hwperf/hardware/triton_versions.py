"""Releases of Triton, on which it depends what an older chip's kernels compile to."""

import re
from functools import cache

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.messages import _

# The last torch that brings Triton 3.2. It has kernels for every card from sm_50 on.
OLD_CARD_INSTALL = 'pip install "torch==2.6.0"'


def release_number(version: object) -> tuple[int, int]:
    """(3, 2) from `3.2.0+git1a2b`."""
    if match := re.match(r"(\d{1,4})\.(\d{1,4})", str(version)):
        return int(match[1]), int(match[2])
    raise InputError(_("{value} is not a version like 3.2", value=quoted(version)))


def release_name(version: object) -> str:
    return ".".join(map(str, release_number(version)))


@cache
def installed_triton() -> str | None:
    """Its version, found without importing it."""
    from importlib import metadata

    try:
        return metadata.version("triton")
    except metadata.PackageNotFoundError:
        return None
