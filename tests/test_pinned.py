import gzip
import json

import pytest

from tests.pinned import COMMANDS, STORED, answer

PINNED = json.loads(gzip.decompress(STORED.read_bytes()))


def leaves(value, path=""):
    """Each scalar under its path, with its type: 128 and 128.0 are different answers."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    else:
        yield f"{path} ({type(value).__name__})", value


@pytest.mark.parametrize("command", COMMANDS)
def test_the_json_is_unchanged(command):
    now, before = dict(leaves(json.loads(answer(command)))), dict(leaves(PINNED[command]))
    assert now.keys() == before.keys()
    for path, value in before.items():
        expected = pytest.approx(value, rel=1e-9, abs=0) if isinstance(value, float) else value
        assert now[path] == expected, path
