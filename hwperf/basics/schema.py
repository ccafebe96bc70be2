"""The base class and the field types of the pydantic models that describe every file format.

A file's scalars reach a model as text, and each field type parses its own. So `3,35 TB/s` and
`2^24` work in every file, and a mistake gets the same message in every file.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationError

from hwperf.basics.dtypes import parse_dtype
from hwperf.basics.errors import InputError, errors_at, quoted, unknown_key
from hwperf.basics.keywords import parse_choice
from hwperf.basics.limits import MAX_DIMENSION, MAX_ELEMENTS
from hwperf.basics.messages import N_, _
from hwperf.basics.numbers import parse_count, parse_number
from hwperf.basics.units import parse_quantity

SCHEMA_VERSION = 1  # the version of every format that has no version number of its own
_MOST_PROBLEMS = 3  # the most validation errors that one message lists
# These messages replace pydantic's own, by its type of error.
_CAUSES = {
    "missing": N_("missing"),
    "model_type": N_("expected keys with values under it"),
    "dict_type": N_("expected keys with values under it"),
    "tuple_type": N_("expected a list, like [a, b]"),
}


class Schema(BaseModel):
    """A frozen model that rejects unknown keys. Its validator is built on first use."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def as_dict(self) -> dict[str, Any]:
        """Returns the fields by name, without converting nested models."""
        return {name: getattr(self, name) for name in type(self).model_fields}


class IdentitySchema(Schema):
    """A model that is equal only to itself, so that caches can cheaply use it as a key."""

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)


S = TypeVar("S", bound=Schema)


def parsed(parse: Callable[[Any], object]) -> PlainValidator:
    """Declares a field that holds a single value, which `parse` reads."""

    def read(value: object) -> object:
        if value is None:
            raise InputError(_("needs a value"))
        if isinstance(value, dict | list):
            raise InputError(_("expected a single value"))
        return parse(value)

    return PlainValidator(read)


def _text(value: object) -> str:
    text = " ".join(str(value).split())
    if not text or not text.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise InputError(_("{value} is empty or holds control characters", value=quoted(value)))
    return text


def _flag(value: object) -> bool:
    yes, no = ("true", "yes", "1"), ("false", "no", "0")
    return parse_choice(str(value).removesuffix(".0"), "flag", yes + no) in yes


def _positive(value: object) -> float:
    number = value if isinstance(value, float) else parse_number(value)
    if not 1e-18 <= number <= 1e24:
        raise InputError(_("must be above zero and below 1e24, not {value}", value=value))
    return number


def quantity(unit: str, least: float = 0) -> PlainValidator:
    def parse(value: object) -> float:
        number = parse_quantity(value, unit, bare=False)
        if number < least:
            raise InputError(_("{value} is too small", value=quoted(value)))
        return number

    return parsed(parse)


def choice(key: str, choices: Iterable[str]) -> BeforeValidator:
    """Declares a field that holds one of `choices`, in any spelling that `parse_choice` accepts."""
    known = list(choices)
    return BeforeValidator(lambda value: parse_choice(value, key, known))


def count(most: int, least: int = 1) -> PlainValidator:
    return parsed(lambda value: parse_count(value, "", most, least))


Text = Annotated[str, parsed(_text)]
Flag = Annotated[bool, parsed(_flag)]
Count = Annotated[int, count(MAX_DIMENSION)]
Elements = Annotated[int, count(MAX_ELEMENTS)]
Number = Annotated[float, parsed(parse_number)]
Positive = Annotated[float, parsed(_positive)]
Dtype = Annotated[str, parsed(parse_dtype)]
Bytes = Annotated[int, parsed(lambda value: max(1, round(parse_quantity(value, "B"))))]
Hertz = Annotated[float, quantity("Hz", 1e3)]
BytesPerSecond = Annotated[float, quantity("B/s", 1e3)]
FlopsPerSecond = Annotated[float, quantity("FLOP/s")]
Watts = Annotated[float, quantity("W", 1e-3)]
Joules = Annotated[float, quantity("J")]


def check_version(data: Mapping[str, Any], source: object, newest: int = SCHEMA_VERSION) -> None:
    """Refuses a file from a later release of hwperf. A file without a version is version 1."""
    with errors_at(source):
        version = parse_count(data.get("schema_version", 1), "schema_version", MAX_DIMENSION)
    if version > newest:
        message = _(
            "schema_version {version} is newer than this hwperf reads ({newest}); upgrade hwperf",
            version=version,
            newest=newest,
        )
        raise InputError(message).at(source)


def validate(schema: type[S], data: Mapping[str, Any]) -> S:
    """Converts `data` to an instance of `schema`, or raises an error that names the bad fields."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        # An unknown key usually explains a missing one, so it comes first.
        found = sorted(error.errors(), key=lambda problem: problem["type"] == "missing")
        lines = [_describe(schema, problem) for problem in found[:_MOST_PROBLEMS]]
        if len(found) > _MOST_PROBLEMS:
            lines.append(_("and {count} more", count=len(found) - _MOST_PROBLEMS))
        raise InputError("\n  ".join(lines)) from None


def validate_file(
    schema: type[S], data: Mapping[str, Any], source: object, newest: int = SCHEMA_VERSION
) -> S:
    check_version(data, source, newest)
    with errors_at(source):
        return validate(schema, data)


def _describe(schema: type[Schema], problem: Mapping[str, Any]) -> str:
    place = [part for part in problem["loc"] if part != "[key]"]
    if problem["type"] == "extra_forbidden":
        cause = str(unknown_key(str(place[-1]), _allowed_keys(schema, place[:-1])))
    elif problem["type"] in _CAUSES:
        cause = _(_CAUSES[problem["type"]])
    else:
        cause = str(problem.get("ctx", {}).get("error", problem["msg"]))
    path = ".".join(str(part + 1 if isinstance(part, int) else part)[:60] for part in place)
    return str(InputError(cause).at(path))


def core_type(hint: Any) -> Any:
    """Unwraps X from `X | None`, `Annotated[X, ...]`, `tuple[X, ...]` or `dict[str, X]`."""
    while arguments := get_args(hint):
        hint = arguments[1] if get_origin(hint) is dict else arguments[0]
    return hint


def _allowed_keys(schema: Any, place: list[Any]) -> list[str]:
    """Lists the keys allowed at a place in a file, skipping list indices and dictionary keys."""
    for part in place:
        if part in schema.model_fields:
            schema = core_type(schema.model_fields[part].annotation)
    return list(schema.model_fields)
