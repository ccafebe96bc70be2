"""Field types and validation for the file formats.

Schemas are frozen dataclasses, which pydantic validates strictly. Building a pydantic validator
takes longer than the whole of `hwperf peak`, so shipped files skip it: `build_trusted` runs the
same field parsers, and a test holds the two results equal.
"""

import dataclasses
import types
from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from hwperf.basics.dtypes import parse_dtype
from hwperf.basics.errors import InputError, quoted, suggestion
from hwperf.basics.limits import MAX_DIMENSION
from hwperf.basics.numerals import parse_count, parse_number
from hwperf.basics.units import parse_quantity
from hwperf.basics.words import parse_choice

T = TypeVar("T")
SCHEMA_VERSION = 1


class Strict:
    """Base of every schema: unknown keys are errors."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012


class Parsed:
    """Marks a field with the function that reads it."""

    def __init__(self, parse: Callable[[Any], Any]) -> None:
        self.parse = parse

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(self._checked)

    def _checked(self, value: Any) -> Any:
        if value is None or isinstance(value, dict | list):
            raise InputError("needs a value" if value is None else "expected a single value")
        return self.parse(value)


def _text(value: object) -> str:
    text = " ".join(str(value).split())
    if not text or not text.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise InputError(f"{quoted(value)} is empty or holds control characters")
    return text


def _positive(value: object) -> float:
    number = parse_number(value)
    if not 1e-18 <= number <= 1e24:
        raise InputError(f"must be above zero and below 1e24, not {value}")
    return number


def quantity(unit: str, least: float = 0, *, bare: bool = False) -> Parsed:
    def parse(value: object) -> float:
        number = parse_quantity(value, unit, bare=bare)
        if number < least:
            raise InputError(f"{quoted(value)} is too small")
        return number

    return Parsed(parse)


def choice(what: str, choices: Collection[str]) -> Parsed:
    return Parsed(lambda value: parse_choice(value, what, choices))


def count(most: int, least: int = 1) -> Parsed:
    return Parsed(lambda value: parse_count(value, "", most, least))


Text = Annotated[str, Parsed(_text)]
Flag = Annotated[
    bool,
    Parsed(lambda v: parse_choice(v, "flag", ("true", "yes", "false", "no")) in ("true", "yes")),
]
Count = Annotated[int, count(MAX_DIMENSION)]
Number = Annotated[float, Parsed(parse_number)]
Positive = Annotated[float, Parsed(_positive)]
Dtype = Annotated[str, Parsed(parse_dtype)]
Bytes = Annotated[int, Parsed(lambda v: max(1, round(parse_quantity(v, "B"))))]
Hertz = Annotated[float, quantity("Hz", 1e3)]
BytesPerSecond = Annotated[float, quantity("B/s", 1e3)]
FlopsPerSecond = Annotated[float, quantity("FLOP/s")]
Watts = Annotated[float, quantity("W", 1e-3)]
Joules = Annotated[float, quantity("J")]


def check_version(data: Mapping[str, Any], source: object) -> None:
    """Refuse a file from a later release. A file without a version is version 1."""
    version = parse_count(data.get("schema_version", 1), f"{source}: schema_version", MAX_DIMENSION)
    if version > SCHEMA_VERSION:
        raise InputError(
            f"{source}: schema_version {version} is newer than this hwperf reads "
            f"({SCHEMA_VERSION}); upgrade hwperf"
        )


def validate(schema: type[T], data: Mapping[str, Any], source: object) -> T:
    """`data` as an instance of `schema`, or an error that names the file and the fields."""
    from pydantic import TypeAdapter, ValidationError

    check_version(data, source)
    try:
        return TypeAdapter(schema).validate_python(data)
    except ValidationError as error:
        # An unknown key usually explains a missing one, so it comes first.
        found = sorted(error.errors(), key=lambda problem: problem["type"] == "missing")
        problems = [_describe(schema, problem) for problem in found[:3]]
        more = f"\n  and {len(found) - 3} more" if len(found) > 3 else ""
        raise InputError(f"{source}: " + "\n  ".join(problems) + more) from None


def _describe(schema: type, problem: Mapping[str, Any]) -> str:
    place = [part for part in problem["loc"] if part != "[key]"]
    field = ".".join(str(part + 1 if isinstance(part, int) else part)[:60] for part in place)
    if problem["type"] == "unexpected_keyword_argument":
        return f"{field}: unknown key. {suggestion(str(place[-1]), _keys(schema, place[:-1]))}"
    cause = {
        "missing": "missing",
        "dataclass_type": "expected keys with values under it",
        "dict_type": "expected keys with values under it",
        "tuple_type": "expected a list, like [a, b]",
    }.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    return f"{field}: {cause}" if field else str(cause)


def _required(hint: Any) -> Any:
    """X, of `X | None`."""
    return get_args(hint)[0] if get_origin(hint) in (Union, types.UnionType) else hint


def _keys(hint: Any, place: list[Any]) -> list[str]:
    for part in place:
        if dataclasses.is_dataclass(hint):
            hint = _required({field.name: field.type for field in dataclasses.fields(hint)}[part])
        else:
            hint = get_args(hint)[get_origin(hint) is dict]
    return [field.name for field in dataclasses.fields(hint)]


def build_trusted(hint: Any, value: Any) -> Any:
    """Build a shipped file's value without pydantic."""
    if value is None:
        return None
    hint = _required(hint)
    origin, args = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return args[1].parse(value)
    if origin is tuple:
        return tuple(build_trusted(args[0], item) for item in value)
    if origin is dict:
        return {build_trusted(args[0], k): build_trusted(args[1], v) for k, v in value.items()}
    hints = {field.name: field.type for field in dataclasses.fields(hint)}
    return hint(**{key: build_trusted(hints[key], item) for key, item in value.items()})
