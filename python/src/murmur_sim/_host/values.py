"""An episode's values as the log holds them, with none changed in silence."""

from __future__ import annotations

import enum
import inspect
import json
import math
import numbers
import re
from decimal import Decimal
from typing import Any

import numpy as np
import pydantic_core

from ..errors import EpisodeError

Json = dict[str, Any]

LONGEST_TEXT = 4_000_000
"""Characters in a prompt, a message, a tool's result or a recorded function's."""

_LARGEST_TEXT_BYTES = 7_000_000
"""Of the same as JSON. A prompt's event also holds the reply, and must fit in a Kafka message."""
_MOST_BYTES_PER_CHARACTER = 6

_LARGEST_EXACT = 2**53 - 1
_NAME = re.compile(r"[^\W\d][\w .-]{0,62}")
_UNAWAITED = 'has not been awaited; write "await" before the call that gave it'


def name_of(name: object, what: str) -> str:
    if isinstance(name, str) and _NAME.fullmatch(name):
        return name
    raise EpisodeError(
        f"{name!r} cannot be the name of {what}; start with a letter, and use up to 63 letters, "
        "digits, spaces, - . and _"
    )


def text_of(text: object, what: str) -> str:
    if inspect.isawaitable(text) or (isinstance(text, str) and "<coroutine object " in text):
        raise EpisodeError(f"{what} holds something that {_UNAWAITED}")
    if not isinstance(text, str):
        raise EpisodeError(f"{what} must be a str, not {type(text).__name__}")
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"{what} has {len(text):,} characters, and may have {LONGEST_TEXT:,}")
    if _MOST_BYTES_PER_CHARACTER * len(text) > _LARGEST_TEXT_BYTES:
        size = len(json.dumps(text, ensure_ascii=False).encode(errors="backslashreplace"))
        if size > _LARGEST_TEXT_BYTES:
            most = _LARGEST_TEXT_BYTES // 10**6
            raise ValueError(f"{what} takes {size / 1e6:.1f} MB, and may take {most} MB")
    return text


def figure_of(value: object, what: str) -> bool | int | float | None:
    """Convert a number or a boolean. NaN is missing, as it is in pandas."""
    if inspect.isawaitable(value):
        raise EpisodeError(f"{what} {_UNAWAITED}")
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        # By its digits, so that a float32 of 0.1 does not become 0.10000000149.
        value = float(str(value)) if value.dtype.kind == "f" else value.item()

    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int) and abs(value) <= _LARGEST_EXACT:
        return int(value)
    if not isinstance(value, numbers.Real | Decimal):
        raise EpisodeError(
            f"{what} must be a number, a boolean or None, not {type(value).__name__}; "
            "ep.log keeps other values"
        )
    if math.isinf(value):
        raise ValueError(f"{what} is infinite; give a finite number, or None for missing")
    return None if math.isnan(value) else float(value)


def cell_of(value: object, what: str) -> object:
    """Convert a value of a table's row. What is no text, number or boolean is kept as JSON."""
    if isinstance(value, enum.Enum):
        return cell_of(value.value, what)
    if isinstance(value, int) and abs(value) > _LARGEST_EXACT:
        return str(value)
    if value is None or isinstance(value, numbers.Real | Decimal | np.bool_):
        return figure_of(value, what)

    plain = jsonable(value, what)
    return text_of(plain if isinstance(plain, str) else json_of(plain, what), what)


def jsonable(value: object, what: str) -> Any:
    def other(part: object) -> object:
        if isinstance(part, np.generic | np.ndarray):
            return part.tolist()
        if hasattr(part, "__murmur_label__"):
            return part.__murmur_label__
        if inspect.isawaitable(part):
            raise EpisodeError(f"{what} {_UNAWAITED}")
        raise EpisodeError(f"{what} holds a {type(part).__name__}, which JSON cannot hold")

    return pydantic_core.to_jsonable_python(value, fallback=other, inf_nan_mode="null")


def json_of(value: object, what: str) -> str:
    return pydantic_core.to_json(jsonable(value, what), inf_nan_mode="null").decode()


class Model(str):
    """The parameter `model`: a model's name, which brings its settings along."""

    settings: Json


def model_of(given: Any) -> Any:
    if isinstance(given, list):
        return [model_of(entry) for entry in given]
    model = Model(given["name"])
    model.settings = given
    return model


def settings_of(model: object) -> Any:
    return model.settings if isinstance(model, Model) else model
