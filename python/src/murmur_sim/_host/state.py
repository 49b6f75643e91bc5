"""What an object holds, and which of that only saves it work."""

from __future__ import annotations

import functools
import inspect
from typing import Any

from .values import Json


def parts_of(value: Any) -> tuple[Json, list[object]]:
    """Give all that pickle would keep: its attributes by name, in slots or not, and the rest."""
    _, arguments, *later = value.__reduce_ex__(4)
    held, *entries = [*later, None, None, None][:3]
    rest = [arguments, *(list(part or ()) for part in entries)]

    layers: Any = held if isinstance(held, tuple) and len(held) == 2 else (held,)
    if not all(layer is None or _is_attributes(layer) for layer in layers):
        return {}, [held, *rest]
    attributes = {name: it for layer in layers for name, it in (layer or {}).items()}
    return dict(sorted(attributes.items())), rest


@functools.lru_cache(4096)
def is_lazy(kind: type, name: str) -> bool:
    """Whether the class works it out when it is first read, as a `cached_property` does."""
    member = inspect.getattr_static(kind, name, None)
    is_computed = hasattr(type(member), "__get__") and hasattr(member, "func")
    return is_computed or "cache" in type(member).__name__.lower()


def is_cache(name: str, value: object) -> bool:
    """Tell a cache from a setting such as `cache_size`."""
    return "cache" in name.lower() and not isinstance(value, str | int | float)


def _is_attributes(layer: object) -> bool:
    return isinstance(layer, dict) and all(isinstance(name, str) for name in layer)
