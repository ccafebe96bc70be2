"""hwperf/views.py names classes and views in strings, so only a test can tell that they exist."""

import ast
from pathlib import Path
from pkgutil import resolve_name

import pytest

import hwperf
from hwperf import views

PACKAGE = Path(hwperf.__file__).parent
REGISTERS = [
    value for name, value in vars(views).items() if name.isupper() and isinstance(value, dict)
]
ENTRIES = [entry for register in REGISTERS for entry in register.items()]


def test_every_key_names_exactly_one_class():
    trees = (ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py"))
    classes = [node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef)]
    assert len(ENTRIES) > len(views.VIEWS)
    assert [name for name, _view in ENTRIES if classes.count(name) != 1] == []


@pytest.mark.parametrize("name", sorted({view for _, view in ENTRIES if isinstance(view, str)}))
def test_every_view_is_a_function_or_a_module_with_a_report(name):
    assert callable(resolve_name(name if ":" in name else f"{name}:report"))
