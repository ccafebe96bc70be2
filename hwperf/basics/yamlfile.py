"""Reads YAML files into plain dictionaries, lists and strings, and limits their size."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from hwperf.basics.errors import InputError, errors_at, quoted
from hwperf.basics.files import PathLike, read_text
from hwperf.basics.keywords import key_of
from hwperf.basics.limits import MAX_YAML_ALIASES, MAX_YAML_BYTES, MAX_YAML_DEPTH, MAX_YAML_VALUES
from hwperf.basics.messages import _

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, MAX_YAML_BYTES)
    with errors_at(path):
        return parse_yaml(text)


def read_shipped_yaml(path: Path) -> dict[str, Any]:
    """Reads one of hwperf's own files, which are all UTF-8."""
    return parse_yaml(path.read_text("utf-8"))


def parse_yaml(text: str) -> dict[str, Any]:
    """Parses YAML text into its top-level mapping, with the keys in lower case.

    Scalars stay as text for the schema to parse, because YAML itself misreads `1e9` and `no`.
    """
    text = re.sub(
        r"(?m)^[ \t\u00a0\u3000]+", lambda indent: " " * len(indent[0].expandtabs(4)), text
    )
    text = re.sub(r":[\u00a0\u3000]", ": ", text)
    try:
        _check_size(text)
        root = yaml.compose(text, _LOADER)
        if not isinstance(root, yaml.MappingNode):
            raise InputError(_("expected lines of the form 'key: value'"))
        return _mapping(root, 1, iter(range(MAX_YAML_VALUES)))
    except yaml.MarkedYAMLError as error:
        invalid = InputError(_("not valid YAML ({reason})", reason=error.problem))
        if error.problem_mark:
            invalid = invalid.on_line(error.problem_mark.line + 1)
        raise invalid from None
    except (yaml.YAMLError, UnicodeError, InputError) as error:
        raise InputError(str(error).splitlines()[0]) from None


def _check_size(text: str) -> None:
    """Checks the depth and the aliases on the parser's events, before any recursion starts."""
    depth = aliases = 0
    for event in yaml.parse(text, _LOADER):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        elif isinstance(event, yaml.AliasEvent):
            aliases += 1
        if depth > MAX_YAML_DEPTH:
            raise InputError(_("nested more than {most} levels deep", most=MAX_YAML_DEPTH))
        if aliases > MAX_YAML_ALIASES:
            raise InputError(_("more than {most} YAML aliases", most=MAX_YAML_ALIASES))


def _value(node: yaml.Node, depth: int, budget: Iterator[int]) -> Any:
    if depth > MAX_YAML_DEPTH:
        raise InputError(
            _("nested more than {most} levels deep, through aliases", most=MAX_YAML_DEPTH)
        )
    if next(budget, None) is None:
        raise InputError(
            _("more than {most:,} values, counting what aliases repeat", most=MAX_YAML_VALUES)
        )
    if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
        raise InputError(_("YAML tags are not supported")).on_line(node.start_mark.line + 1)
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, depth + 1, budget)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, depth + 1, budget) for item in node.value]
    return None if node.tag.endswith(":null") else node.value


def _mapping(node: yaml.MappingNode, depth: int, budget: Iterator[int]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key_node, value_node in node.value:
        line = key_node.start_mark.line + 1
        if not isinstance(key_node, yaml.ScalarNode):
            raise InputError(_("a key must be plain text")).on_line(line)
        key, value = key_of(key_node.value), _value(value_node, depth, budget)
        if key == "<<" and isinstance(value, dict):
            merged |= value
        elif key in own:
            message = _("duplicate key {key}; keep one of the two", key=quoted(key))
            raise InputError(message).on_line(line)
        else:
            own[key] = value
    return merged | own
