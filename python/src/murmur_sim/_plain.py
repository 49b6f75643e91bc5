"""Python's, NumPy's and pandas's values as JSON, with none changed in silence."""

from __future__ import annotations

import datetime
import enum
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from .errors import InputError, Problem

Place = tuple[str | int, ...]

_LARGEST_EXACT = 2**53 - 1
_DEEPEST = 64
_SETTINGS = ("params", "grid", "protocol", "set")


def plain(value: object, path: Place = (), *, is_data: bool = False) -> object:
    """Convert a setting, or with `is_data` rows, in which NaN and its like are missing values."""
    if len(path) > _DEEPEST:
        raise _refusal(path[:3], "holds itself, or is nested too deeply")

    if isinstance(value, pd.DataFrame):
        rows = plain(_rows(value, path), path, is_data=True)
        # Among settings None is a value, so the bridge is told that these are rows, with gaps.
        return {"$rows": rows} if path and path[0] in _SETTINGS else rows
    # Whoever has a graph has imported networkx, so Murmur need not depend on it.
    if "networkx" in sys.modules and isinstance(value, sys.modules["networkx"].Graph):
        return _links(value, path)
    if isinstance(value, Mapping):
        keys = _names(value, path)
        return {
            key: plain(entry, (*path, key), is_data=is_data)
            for key, entry in zip(keys, value.values(), strict=True)
        }
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return plain(value[()], path, is_data=is_data)
    if isinstance(value, pd.Series | pd.Index):
        return plain(value.array, path, is_data=is_data)
    if isinstance(value, list | tuple | range | np.ndarray | pd.api.extensions.ExtensionArray):
        return [plain(entry, (*path, at), is_data=is_data) for at, entry in enumerate(value)]
    return _scalar(value, path, is_data)


def _scalar(value: object, path: Place, is_data: bool) -> object:
    if isinstance(value, enum.Enum):
        return plain(value.value, path, is_data=is_data)
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)

    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, float | np.floating | Decimal | Fraction):
        # By its digits, so that a float32 of 0.1 does not become 0.10000000149.
        value = float(str(value) if isinstance(value, np.floating) else value)

    if value is pd.NA or value is pd.NaT or (isinstance(value, float) and math.isnan(value)):
        if is_data:
            return None
        raise _refusal(path, f"is {value}; give a value, or None")
    if isinstance(value, float):
        if math.isinf(value):
            raise _refusal(path, "is infinite; give a finite number")
        return value
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        if abs(int(value)) <= _LARGEST_EXACT:
            return int(value)
        if is_data:
            return str(value)
        raise _refusal(path, f"{value} is too large to be held exactly; give it as text")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()

    is_set = isinstance(value, set | frozenset)
    cure = "it has no order, so give a list" if is_set else "give a number, text, list or dict"
    raise _refusal(path, f"a {type(value).__name__} cannot be used; {cure}")


def _rows(frame: pd.DataFrame, path: Place) -> list[dict[str, object]]:
    """List a frame's rows. Its index is among the columns where it has a name."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)

    names = _names(frame.columns, path)
    # Column by column, since a row of mixed types would turn its integers into floats.
    columns = [column.array for _, column in frame.items()]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _links(graph: Any, path: Place) -> list[list[int]]:
    """List who observes whom. Nodes from 0 are seats, and any others take them in order."""
    nodes = list(graph.nodes)
    if set(nodes) == set(range(len(nodes))):
        nodes.sort()
    seats = {node: seat for seat, node in enumerate(nodes)}

    for node in nodes:
        if graph.has_edge(node, node):
            raise _refusal(path, f"the node {node!r} is linked to itself; remove that edge")
    return sorted([seats[node], seats[other]] for node in nodes for other in graph.adj[node])


def _names(keys: Iterable[object], path: Place) -> Sequence[str]:
    names: dict[str, None] = {}
    for key in keys:
        name = key if isinstance(key, str) else _scalar(key, path, is_data=False)
        if isinstance(name, bool) or not isinstance(name, str | int | float):
            raise _refusal(path, f"{key!r} cannot be a name; give a text")
        text = name if isinstance(name, str) else str(name)
        if text in names:
            raise _refusal(path, f'"{text}" is given twice; keep one')
        names[text] = None
    return list(names)


def _refusal(path: Place, message: str) -> InputError:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    text = f"{place.lstrip('.')}: {message}" if path else message
    return InputError(text, [Problem(path=list(path), message=message)])
