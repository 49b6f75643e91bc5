"""How a type is asked for: its JSON Schema, its words in the prompt, and its check.

The words and schemas enter the hashes of requests, so they cannot change.
"""

from __future__ import annotations

import json
import typing
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import pydantic
from pydantic.fields import FieldInfo

from ..errors import EpisodeError
from .values import Json

T = TypeVar("T")

_LONE = "answer"
_DEEPEST = 12
_MOST_CACHED = 512

_cache: dict[Hashable, Any] = {}


@dataclass(frozen=True)
class Form:
    adapter: pydantic.TypeAdapter[Any]
    schema: Json
    instruction: str
    is_lone: bool
    """The type is no object, so it is the one field of the object that is asked for."""

    def read(self, given: Json) -> Any:
        """Raise a ValueError or KeyError unless this is a value of the type."""
        _expect_fields(self.schema, given)
        return self.adapter.validate_json(json.dumps(given[_LONE] if self.is_lone else given))


def _expect_fields(schema: Json, given: Any) -> None:
    """Let no default stand in for an answer that the model did not give."""
    if isinstance(given, dict):
        for name, part in schema.get("properties", {}).items():
            _expect_fields(part, given[name])
    elif isinstance(given, list):
        for entry in given:
            _expect_fields(schema.get("items", {}), entry)


def forget_types() -> None:
    """Empty typing's caches, which would give `Literal["b", "a"] | None` an earlier one's order."""
    for clear in vars(typing)["_cleanups"]:
        clear()


def form_of(kind: object) -> Form:
    return cached(("form", kind), lambda: _form(kind))


def cached(parts: tuple[object, ...], make: Callable[[], T]) -> T:
    """Make what follows from some types once, since pydantic takes far longer than a call does."""
    key = _key(parts)
    try:
        made: T | None = _cache.get(key)
    except TypeError:
        return make()

    if made is None:
        if len(_cache) >= _MOST_CACHED:
            _cache.clear()
        made = _cache[key] = make()
    return made


def _key(kind: object) -> Hashable:
    """Unlike a type's equality, this minds the order of a Literal, and not a Field's address."""
    if isinstance(kind, tuple | list):
        return tuple(map(_key, kind))
    if origin := typing.get_origin(kind):
        return origin, _key(typing.get_args(kind))
    return repr(kind) if isinstance(kind, FieldInfo) else (type(kind), kind)


def schema_of(adapter: pydantic.TypeAdapter[Any]) -> Json:
    """Give a type's schema in one piece and without titles, which is how most servers take it."""
    whole = adapter.json_schema()

    def plain(schema: Any, depth: int) -> Any:
        if not isinstance(schema, dict):
            return [plain(part, depth) for part in schema] if isinstance(schema, list) else schema
        if depth > _DEEPEST:
            raise EpisodeError("a type that holds itself cannot be asked for; flatten it")

        own = dict(schema)
        if reference := own.pop("$ref", None):
            own = {**whole["$defs"][reference.rsplit("/", 1)[1]], **own}
        for key in ("$defs", "title", "discriminator"):
            own.pop(key, None)
        if "const" in own:
            own["enum"] = [own.pop("const")]

        for key in ("items", "prefixItems", "anyOf", "oneOf", "additionalProperties"):
            if key in own:
                own[key] = plain(own[key], depth + 1)
        if fields := own.get("properties"):
            own["properties"] = {name: plain(part, depth + 1) for name, part in fields.items()}
        return own

    schema: Json = plain(whole, 0)
    return schema


def _form(kind: Any) -> Form:
    try:
        if isinstance(kind, str | list | tuple | set | dict | range) or kind is None:
            raise TypeError("it is a value")
        adapter: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(kind)
        own = schema_of(adapter)
    except (TypeError, pydantic.PydanticUserError, pydantic.PydanticUndefinedAnnotation) as error:
        raise EpisodeError(
            f"reply={kind!r} is no type that pydantic can describe; give one such as int, "
            'Literal["a", "b"] or a dataclass'
        ) from error

    is_lone = "properties" not in own
    schema = _closed({"type": "object", "properties": {_LONE: own}} if is_lone else own)
    return Form(adapter, schema, f"Reply with one JSON object: {_wanted(schema)}", is_lone)


def _closed(schema: Any) -> Any:
    """Require every field and allow no other, as strict servers demand."""
    if not isinstance(schema, dict):
        return [_closed(part) for part in schema] if isinstance(schema, list) else schema

    parts = {key: _closed(schema[key]) for key in ("items", "anyOf", "oneOf") if key in schema}
    if fields := schema.get("properties"):
        parts["properties"] = {name: _closed(part) for name, part in fields.items()}
        parts.update(required=list(fields), additionalProperties=False)
    return {key: value for key, value in {**schema, **parts}.items() if key != "default"}


def _wanted(schema: Json) -> str:
    if fields := schema.get("properties"):
        parts = [f"{_quoted(name)}: {_slot(part)}" for name, part in fields.items()]
        return f"{{{', '.join(parts)}}}"
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(map(_wanted, options))
    if "enum" in schema:
        return " or ".join(map(_quoted, schema["enum"]))
    if parts := schema.get("prefixItems", []):
        return f"[{', '.join(map(_slot, parts))}]"

    match schema.get("type"):
        case "array":
            count = _range(schema.get("minItems"), schema.get("maxItems"))
            return f"a list{count and f'{count} entries'}, each {_wanted(schema.get('items', {}))}"
        case "object":
            values = schema.get("additionalProperties")
            each = _wanted(values if isinstance(values, dict) else {})
            return f"an object whose values are each {each}"
        case "string":
            length = _range(schema.get("minLength"), schema.get("maxLength"))
            return f"text{length and f'{length} characters'}"
        case "integer" | "number" as kind:
            open_ends = {"above": "exclusiveMinimum", "below": "exclusiveMaximum"}
            limits = [f" {word} {schema[key]}" for word, key in open_ends.items() if key in schema]
            noun = "a whole number" if kind == "integer" else "a number"
            return noun + _range(schema.get("minimum"), schema.get("maximum")) + "".join(limits)
        case kind:
            return {"boolean": "true or false", "null": "null"}.get(str(kind), "any value")


def _slot(schema: Json) -> str:
    if "properties" in schema:
        return _wanted(schema)
    meaning = f": {schema['description']}" if "description" in schema else ""
    return f"<{_wanted(schema)}{meaning}>"


def _range(low: object, high: object) -> str:
    if low is not None and high is not None:
        return f" from {low} to {high}"
    if low is not None:
        return f" of at least {low}"
    return "" if high is None else f" of at most {high}"


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
