"""A step's formula as mathematics, with fractions, powers and brackets for rounding."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from hwperf.basics.messages import term_name
from hwperf.report.derivation import Step, shown

_SUM, _PRODUCT, _POWER, _WHOLE = range(4)  # how tightly each binds


class Notation(NamedTuple):
    """How one format writes mathematics. In the patterns, each %s is a part."""

    name: Callable[[str], str]
    text: Callable[[str], str]
    product: str
    difference: str
    fraction: str
    power: str
    brackets: str
    roundings: dict[str, str]  # by function


class _Typesetter(NamedTuple):
    notation: Notation
    term: Callable[[str], tuple[str, int]]

    def part(self, node: ast.expr, least: int = _SUM) -> str:
        """In brackets, unless it binds at `least` so tightly."""
        text, binding = self._with_binding(node)
        return text if binding >= least else self.notation.brackets % text

    def _with_binding(self, node: ast.expr) -> tuple[str, int]:
        n, part = self.notation, self.part
        match node:
            case ast.Name(name):
                return self.term(name)
            case ast.BinOp(left, ast.Add(), right):
                return f"{part(left)} + {part(right)}", _SUM
            case ast.BinOp(left, ast.Sub(), right):
                return n.difference % (part(left), part(right, _PRODUCT)), _SUM
            case ast.BinOp(left, ast.Mult(), right):
                return n.product % (part(left, _PRODUCT), part(right, _PRODUCT)), _PRODUCT
            case ast.BinOp(ast.BinOp(top, ast.Div(), first), ast.Div(), second):
                below = ast.BinOp(first, ast.Mult(), second)  # a / b / c has one line
                return self._with_binding(ast.BinOp(top, ast.Div(), below))
            case ast.BinOp(
                ast.BinOp(ast.BinOp(op=ast.Div()) as first, ast.Mult(), top), ast.Div(), below
            ):
                second = ast.BinOp(top, ast.Div(), below)  # a / b * c / d is two fractions
                return self._with_binding(ast.BinOp(first, ast.Mult(), second))
            case ast.BinOp(left, ast.Div(), right):
                return n.fraction % (part(left), part(right)), _PRODUCT
            case ast.BinOp(left, ast.Pow(), right):
                return n.power % (part(left, _WHOLE), part(right)), _POWER
            case ast.UnaryOp(ast.USub(), operand):
                return (n.difference % ("", part(operand, _PRODUCT))).strip(), _SUM
            case ast.Call(ast.Name(function), arguments):
                inside = ", ".join(map(part, arguments))
                pattern = n.roundings.get(function) or n.text(function) + n.brackets
                return pattern % inside, _WHOLE
        return n.text(ast.unparse(node)), _WHOLE


def typeset(step: Step, notation: Notation) -> list[str]:
    """What the step's name equals: the formula, the same with its numbers, and the result."""

    def named(term: str) -> tuple[str, int]:
        return notation.name(term_name(term)), _WHOLE

    def number(term: str) -> tuple[str, int]:
        text = shown(*step.terms[term])
        return notation.text(text), _PRODUCT if " " in text else _WHOLE

    tree = ast.parse(step.formula, mode="eval").body
    formula, numbers = (_Typesetter(notation, term).part(tree) for term in (named, number))
    result = notation.text(shown(step.value, step.unit))
    return [formula, result] if numbers == result else [formula, numbers, result]
