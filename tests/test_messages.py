"""Every sentence that a user reads is a whole message in the catalogue."""

import ast
import gettext
import re
from string import Formatter

import pytest
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from hwperf.basics import messages
from tests.conftest import ROOT

SOURCES = sorted((ROOT / "hwperf").rglob("*.py"))
CALLS = [
    node
    for path in SOURCES
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("_", "N_", "ngettext")
]


def texts(call):
    return [arg.value for arg in call.args if isinstance(getattr(arg, "value", None), str)]


def catalogue():
    with (ROOT / "hwperf" / "locale" / "hwperf.pot").open("rb") as file:
        return read_po(file)


def test_the_catalogue_is_up_to_date():
    """If not, run `make messages`."""
    stored = {text for m in catalogue() if m.id for text in (m.id if m.pluralizable else [m.id])}
    assert {text for call in CALLS for text in texts(call)} == stored


def test_each_message_is_a_literal_that_gets_the_values_it_names():
    for call in CALLS:
        assert not isinstance(call.args[0], ast.JoinedStr | ast.BinOp), ast.unparse(call)
        named = {field for text in texts(call) for _, field, _, _ in Formatter().parse(text)} - {
            None
        }
        given = {keyword.arg for keyword in call.keywords}
        assert all(field.isidentifier() for field in named), ast.unparse(call)
        if call.func.id == "ngettext":
            assert named - {"count"} == given, ast.unparse(call)
        elif call.func.id == "_" and texts(call):
            assert named == given, ast.unparse(call)


def test_no_error_bypasses_the_catalogue():
    literal = re.compile(r"(Input|Run)Error\(\s*f?[\"'][{A-Za-z]")
    assert [p.name for p in SOURCES if literal.search(p.read_text(encoding="utf-8"))] == []


@pytest.fixture
def translated(tmp_path, monkeypatch):
    """A language that is English with its letters blanked out, so that any left over show."""

    def blanked(text):
        return re.sub(r"(\{[^}]*\})|[A-Za-z]", lambda match: match[1] or "□", text)

    language = catalogue()
    for m in language:
        if m.id:
            m.string = tuple(map(blanked, m.id)) if m.pluralizable else blanked(m.id)
    with (tmp_path / "x.mo").open("w+b") as file:
        write_mo(file, language)
        file.seek(0)
        translations = gettext.GNUTranslations(file)
    monkeypatch.setattr(messages, "_catalogue", lambda: translations)


@pytest.mark.parametrize(
    "command",
    [
        "peak",
        "roofline --op add:9 --time 1ns",
        "tile 256x256x256 64x64",
        "launch --block 99",
        "matmul 999x999x999",
        "add 2^20 --block 3",
        "tune 512x512x512",
        "comm all-reduce --bytes 1MB --ranks 16",
        "energy --op add:2^26",
        "overlap all-gather-gemm 4096x4096x4096 --ranks 8",
        "estimate add:9 matmul:9x9x9",
        "replay h100-matmul",
        "validate h100-add",
    ],
)
def test_no_english_is_left_under_a_translation(cli, translated, command):
    common = r"\b(the|of|and|an?|is|on|in|to|for|with|by|it|at|or|per|not|each|from)\b"
    assert re.findall(common, cli(command).text, re.IGNORECASE) == []
