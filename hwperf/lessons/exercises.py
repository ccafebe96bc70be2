"""Exercises, whose numbers are drawn from a seed, and whose answer is a command's derivation."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hwperf.basics.groups import distinct
from hwperf.basics.messages import _, series, term_name
from hwperf.lessons.live_blocks import Exercise
from hwperf.report.derivation import Derivation, format_operand
from hwperf.report.document import Block, Page, Paragraph, Row, Span, plain


class Solved(NamedTuple):
    numbers: Mapping[str, str]
    question: str
    derivation: Sequence[Derivation]
    verdict: Sequence[Block]


def draw_numbers(exercise: Exercise, seed: int, number: int) -> Mapping[str, str]:
    """Picks an exercise's numbers from the seed, whatever the lesson's language."""
    # Unlike `choice`, `random()` gives the same numbers in every version of Python.
    generator = random.Random(f"{seed} {number}")
    return {
        name: values[int(generator.random() * len(values))]
        for name, values in sorted(exercise.choose.items())
    }


def _givens(derivation: Sequence[Derivation]) -> list[str]:
    """Lists the terms that the student must be given, because no earlier step computes them."""
    found, worked_out = [], set()
    for step in (step for part in derivation for step in part.steps):
        found += [
            f"{term_name(name)} = {format_operand(*term)}"
            for name, term in step.terms.items()
            if name not in worked_out
        ]
        worked_out.add(step.name)
    return distinct(found)


def rows(exercises: Sequence[Solved], *, answered: bool) -> list[Row]:
    """Returns a JSON row of each exercise's numbers, with each step's result if `answered`."""
    found = []
    for number, solved in enumerate(exercises, 1):
        results = {step.name: step.value for part in solved.derivation for step in part.steps}
        row: Row = {"part": "exercise", "exercise": number, **solved.numbers}
        found.append(row | {f"answer.{name}": value for name, value in results.items() if answered})
    return found


def question_slides(exercises: Sequence[Solved]) -> list[Page]:
    blocks: list[Block] = []
    for number, solved in enumerate(exercises, 1):
        blocks.append(Paragraph([Span(solved.question)], f"{number}.", 1))
        if givens := _givens(solved.derivation):
            given = Span(_("Given: {terms}.", terms=series(givens)), italic=True)
            blocks.append(Paragraph([given], "  ", 1, follows_on=True))
    return [Page(title=_("Exercises"), blocks=blocks)] if blocks else []


def answer_slides(exercises: Sequence[Solved]) -> list[Page]:
    return [
        Page(
            title=_("Answer {number}", number=number),
            blocks=[plain(s.question), *s.derivation, *s.verdict],
        )
        for number, s in enumerate(exercises, 1)
    ]
