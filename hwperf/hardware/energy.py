"""The teaching estimate's inputs: energy by process node, and instruction shapes."""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated

from hwperf.basics.files import is_file, shipped_folder
from hwperf.basics.schema import Count, Flag, Joules, Parsed, Strict, Text, build_trusted, validate
from hwperf.basics.words import parse_choice, parse_shape
from hwperf.basics.yamlfile import read_yaml


@dataclass(frozen=True)
class Node(Strict):
    """Joules for each step of a multiply-add in one process."""

    name: Text
    multiply: Joules
    add: Joules
    register_access: Joules  # 32 bits
    instruction: Joules  # fetch, decode and issue
    source: Text
    assumed: dict[Text, Text] = field(default_factory=dict)
    schema_version: Count = 1


@dataclass(frozen=True)
class Instruction(Strict):
    name: Text
    shape: Annotated[tuple[int, ...], Parsed(lambda v: parse_shape(v, "MxNxK", (3,)))]
    operand_bytes: Count
    hardware: Text
    source: Text
    copies: Count = 1  # independent products that one instruction issues
    matrix: Flag = True


def load_node(name: str) -> Node:
    """A shipped node such as 45nm, or a file of the same form."""
    folder = shipped_folder() / "energy"
    if is_file(name):
        return validate(Node, read_yaml(name), name)
    known = sorted(path.stem for path in folder.glob("*nm.yaml"))
    stem = parse_choice(f"{name}nm" if name.isdigit() else name, "node", known)
    node: Node = build_trusted(Node, read_yaml(folder / f"{stem}.yaml"))
    return node


@cache
def load_instructions() -> tuple[Instruction, ...]:
    data = read_yaml(shipped_folder() / "energy" / "instructions.yaml")
    return tuple(build_trusted(Instruction, item) for item in data["instructions"])
