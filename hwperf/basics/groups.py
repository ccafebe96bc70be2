"""Groups items and removes duplicates, always keeping the items' original order."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")
Answer = TypeVar("Answer")
Key = TypeVar("Key", bound=Hashable)


def distinct(items: Iterable[Key]) -> list[Key]:
    return list(dict.fromkeys(items))


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups: dict[Key, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def map_by_group(
    items: Sequence[T], key: Callable[[T], Key], answer: Callable[[Key, list[T]], Iterable[Answer]]
) -> list[Answer]:
    """Calls `answer` once per group, and returns one result per item in the original order."""
    answers: dict[int, Answer] = {}
    for group, indices in grouped(range(len(items)), lambda index: key(items[index])).items():
        members = [items[index] for index in indices]
        answers.update(zip(indices, answer(group, members), strict=True))
    return [answers[index] for index in range(len(items))]
