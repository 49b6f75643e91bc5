"""A Python function as a tool that a model can call."""

from __future__ import annotations

import functools
import inspect
import re
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import pydantic
from pydantic.fields import FieldInfo

from ..errors import EpisodeError, ToolError
from .forms import cached, schema_of
from .values import Json, json_of, text_of

_EMPTY = inspect.Parameter.empty

_Argument = tuple[str, Any, Any]
"""A name, a type and a default."""


@dataclass(frozen=True)
class Tool:
    function: Callable[..., object]
    arguments: type[pydantic.BaseModel]
    description: Json

    async def call(self, written: str) -> str:
        """Return the result as the model reads it, or raise a ToolError."""
        name, fields = self.description["name"], self.arguments.model_fields
        try:
            given = self.arguments.model_validate_json(written or "{}")
        except pydantic.ValidationError as error:
            faults = [
                f"{'.'.join(map(str, fault['loc'])) or 'arguments'}: {fault['msg']}"
                for fault in error.errors()[:5]
            ]
            # Given pydantic's words alone, a small model takes them for the tool's result.
            takes = ", ".join(str(field.alias) for field in fields.values()) or "no arguments"
            raise ToolError(
                f"{name} did not run, since your call was wrong ({'; '.join(faults)}). "
                f"Call it again. It takes {takes}."
            ) from None

        result = self.function(**{str(fields[key].alias): value for key, value in given})
        if inspect.isawaitable(result):
            result = await result

        what = f"the result of the tool {name}"
        if result is None:
            return "done"
        return text_of(result if isinstance(result, str) else json_of(result, what), what)


def tools_of(functions: Iterable[Callable[..., object]]) -> dict[str, Tool]:
    if callable(functions):
        raise EpisodeError("tools takes a list of functions; write tools=[…]")

    tools: dict[str, Tool] = {}
    for tool in map(_tool, functions):
        if tools.setdefault(name := tool.description["name"], tool) is not tool:
            raise EpisodeError(f"two tools are named {name}; rename one")
    return tools


def _tool(function: Callable[..., object]) -> Tool:
    if not callable(function):
        raise EpisodeError(f"a tool is a function, not {function!r}; give it without calling it")

    is_partial = isinstance(function, functools.partial)
    inner, bound = (function.func, function.keywords) if is_partial else (function, {})  # type: ignore[attr-defined]
    name = getattr(inner, "__name__", "")
    if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII):
        raise EpisodeError(f"the tool {function!r} has no name that a model can call; use def")

    arguments = [it for it in _arguments(name, function, inner) if it[0] not in bound]
    model, schema = cached(("tool", arguments), lambda: _model(name, arguments))
    description = {"name": name, "description": inspect.getdoc(inner) or "", "parameters": schema}
    return Tool(function, model, description)


def _arguments(name: str, function: Callable[..., object], inner: Any) -> Iterable[_Argument]:
    try:
        hints = typing.get_type_hints(inner, include_extras=True)
    except NameError as error:
        raise EpisodeError(
            f"an annotation of the tool {name} cannot be read ({error}); define that type at the "
            'top of the file, or remove "from __future__ import annotations"'
        ) from None

    for key, parameter in inspect.signature(function).parameters.items():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise EpisodeError(f"the tool {name} must take each argument by name, but has {key}")
        if key in hints:
            yield key, hints[key], parameter.default
        # One with a default and no type is the function's own, as in `me=me`.
        elif parameter.default is _EMPTY:
            raise EpisodeError(
                f"the tool {name} does not say what {key} is; annotate it, as in {key}: str"
            )


def _model(name: str, arguments: list[_Argument]) -> tuple[type[pydantic.BaseModel], Json]:
    # Under aliases, since an argument may have the name of one of a model's own members.
    fields: Json = {}
    for at, (key, kind, default) in enumerate(arguments):
        if isinstance(default, FieldInfo):
            kind, default = Annotated[kind, default], _EMPTY
        own: Json = {} if default is _EMPTY else {"default": default}
        fields[f"field_{at}"] = (kind, pydantic.Field(alias=key, **own))

    try:
        model = pydantic.create_model(name, __config__={"extra": "forbid"}, **fields)
        return model, schema_of(pydantic.TypeAdapter(model))
    except pydantic.PydanticUserError as error:
        raise EpisodeError(
            f"an argument of the tool {name} has a type that no model can give; "
            "use str, int, Literal, a list or a dataclass"
        ) from error
