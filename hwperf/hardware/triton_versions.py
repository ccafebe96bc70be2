"""Triton's release numbers. They matter because new releases leave old tensor cores idle."""

import re
from functools import cache

from hwperf.basics.errors import InputError, quoted
from hwperf.basics.messages import _

# This is the last torch that comes with Triton 3.2. It supports every card from sm_50 on.
OLD_CARD_INSTALL = 'pip install "torch==2.6.0"'


def release_number(version: object) -> tuple[int, int]:
    """Returns a version's major and minor numbers, such as (3, 2) for `3.2.0+git1a2b`."""
    if match := re.match(r"(\d{1,4})\.(\d{1,4})", str(version)):
        return int(match[1]), int(match[2])
    raise InputError(_("{value} is not a version like 3.2", value=quoted(version)))


def release_name(version: object) -> str:
    return ".".join(map(str, release_number(version)))


@cache
def installed_triton() -> str | None:
    """Returns the installed Triton's version, or None, without importing Triton."""
    from importlib import metadata

    try:
        return metadata.version("triton")
    except metadata.PackageNotFoundError:
        return None
